# make check-baselines     fails if a pass stops applying to a workload, or a count gets worse
# make baselines           writes fixtures/baselines anew, after a change that was meant
.PHONY: baselines check-baselines
baselines: $(BUILD)/bendopt
	@sh fixtures/baselines.sh $< write

check-baselines: $(BUILD)/bendopt
	@sh fixtures/baselines.sh $< check
