# make demo: optimizes a sample, builds it both ways, and shows both outputs and times.
.PHONY: demo
demo: build-packages
	@$(MAKE) --no-print-directory --silent all
	@sh fixtures/demo.sh $(BUILD)/bendopt $(BUILD)/demo
