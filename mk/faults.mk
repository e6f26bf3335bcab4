# make fuzz FUZZ_RUNS=N     N mutated programs and 4N mutated baselines, under ASan and UBSan
# make mutants [ONLY='a b'] breaks each guard in tests/mutants/mutants.json; a test must then fail
.PHONY: fuzz mutants mutants-check
fuzz:
	@FUZZ_RUNS=$(or $(FUZZ_RUNS),1000) $(MAKE) --no-print-directory test-sanitized SUITE=fuzz

mutants:
	@TEST_CACHE=$(abspath $(TEST_CACHE)) python3 tests/mutants/mutants.py $(BUILD)/mutants $(ONLY)

lint: mutants-check
mutants-check:
	@python3 tests/mutants/mutants.py --check
