# A stand-in CUDA toolkit and driver that run device programs on the CPU: CUDA_HOME=$(MOCK_CUDA).
MOCK_CUDA     := $(BUILD)/mock-cuda
MOCK_CXX      ?= clang++-19
MOCK_HEADERS  := $(wildcard tests/mock-cuda/include/*)
MOCK_DIALECT  := -Itests/mock-cuda/include -DMOCK_CXX='"$(MOCK_CXX)"'
MOCK_FILES    := $(MOCK_HEADERS:tests/%=$(BUILD)/%) $(MOCK_CUDA)/lib64/libcuda.so.1 \
                 $(MOCK_CUDA)/lib64/libnvrtc.so.13

TEST_NEEDS += $(MOCK_FILES)
TIDY_FLAGS += $(MOCK_DIALECT)

.PHONY: mock-cuda
mock-cuda: $(MOCK_FILES)

$(MOCK_CUDA)/include/%: tests/mock-cuda/include/%
	@mkdir -p $(@D)
	cp $< $@

$(MOCK_CUDA)/lib64/libcuda.so.1: $(addprefix tests/mock-cuda/,driver.c fibers.c fibers.h)
$(MOCK_CUDA)/lib64/libnvrtc.so.13: tests/mock-cuda/nvrtc.c

# Never with the sanitizers: the programs that load these are built without them.
$(filter $(MOCK_CUDA)/lib64/%,$(MOCK_FILES)): $(MOCK_HEADERS)
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(MOCK_DIALECT) $(WARNINGS) -O2 -g -shared -fPIC \
	  -Wl,-soname,$(@F) $(filter %.c,$^) -ldl -o $@
	ln -sf $(@F) $(basename $@)
