# make bench                       every group in bench/cases_*.py, on each compiler in BEND
# make bench ONLY='arrays cost'    these groups; BENCH_FLAGS='--rounds 3 --clock cpu' goes to run.py
# make bench RECORD=yes            also updates the committed figures, which `make chart` draws
RECORDED_FIGURES := docs/benchmarks.json

.PHONY: bench chart
bench: $(BUILD)/bendopt
	@python3 bench/run.py --bendopt $< --folder $(BUILD)/bench \
	  $(if $(RECORD),--json $(RECORDED_FIGURES)) $(BENCH_FLAGS) $(ONLY)

chart:
	python3 bench/chart.py $(RECORDED_FIGURES) docs/speed.svg $(CHART_FLAGS)
