# make test                      every suite
# make test SUITE=masks          only tests/masks_test.c; FILTER='masks/wrap*' picks tests
# make test-sanitized            the same, with bendopt and the tests under ASan and UBSan
#
# Another mk file may add to TEST_NEEDS what its tests need built first.
SUITE      ?=
FILTER     ?=
TEST_JOBS  ?= $(if $(SUITE),1,$(shell nproc))
TEST_CACHE ?= build/cache

TEST_SUITES  := $(if $(SUITE),$(SUITE:%=tests/%_test.c),$(sort $(wildcard tests/*_test.c)))
TEST_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(TEST_SUITES) $(wildcard tests/support/*.c))
TEST_NAME    := $(if $(SUITE),$(subst $() ,+,$(SUITE)),all)
TEST_RUNNER  := $(BUILD)/tests/$(TEST_NAME)
TEST_SCRATCH := $(BUILD)/scratch/$(TEST_NAME)
SANITIZERS   := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: test run-tests test-sanitized
test: test-packages
	@$(MAKE) --no-print-directory run-tests

test-sanitized:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)'

.SECONDEXPANSION:
run-tests: $(BUILD)/bendopt $(TEST_RUNNER) $$(TEST_NEEDS)
	@rm -rf $(TEST_SCRATCH) && mkdir -p $(TEST_SCRATCH) $(TEST_CACHE)
	@BENDOPT=$(BUILD)/bendopt BUILD=$(BUILD) TEST_SCRATCH=$(TEST_SCRATCH) TEST_CACHE=$(TEST_CACHE) \
	  $(TEST_RUNNER) --jobs $(TEST_JOBS) $(if $(FILTER),--filter '$(FILTER)') $(TEST_FLAGS)

$(BUILD)/libbendopt.a: $(LIBRARY)
	@rm -f $@ && $(AR) qcs $@ $^

$(TEST_RUNNER): $(TEST_OBJECTS) $(BUILD)/libbendopt.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcriterion -o $@

$(BUILD)/obj/tests/%.o: CPPFLAGS += -Itests

-include $(TEST_OBJECTS:.o=.d)
