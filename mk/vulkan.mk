# make vulkan-tools      slangc, and a lavapipe newer than Debian 12's, under build/tools
# make vulkan-floats     how each F32 operation on this machine's Vulkan device differs from the CPU's
#
# SLANGC or a slangc on PATH, and LAVAPIPE (its driver's .json file), stand in for these.
VULKAN_TOOLS   := build/tools
SLANG_VERSION  := 1.3.22
OWN_SLANGC     := $(VULKAN_TOOLS)/slang/slangtorch/bin/slangc
OWN_LAVAPIPE   := $(VULKAN_TOOLS)/lavapipe/conda-meta/history
FOUND_SLANGC   := $(or $(SLANGC),$(shell command -v slangc))
FAULTY_LOADER  := $(BUILD)/faulty-vulkan/libvulkan.so.1
VULKAN_FETCHES := $(if $(FOUND_SLANGC),,$(OWN_SLANGC)) \
                  $(if $(LAVAPIPE),,$(if $(shell command -v micromamba),$(OWN_LAVAPIPE)))

ifneq ($(filter all vulkan% slang,$(or $(SUITE),all)),)
TEST_NEEDS += $(FAULTY_LOADER) $(if $(filter yes,$(INSTALL_PACKAGES)),$(VULKAN_FETCHES))
endif

.PHONY: vulkan-tools vulkan-floats
vulkan-tools: $(VULKAN_FETCHES)

# Slang's makers ship slangc in this wheel. The rest of it, and its need of PyTorch, are unused.
$(OWN_SLANGC):
	python3 -m venv $(VULKAN_TOOLS)/venv
	$(VULKAN_TOOLS)/venv/bin/pip install --quiet --no-deps --upgrade \
	  --target $(VULKAN_TOOLS)/slang slangtorch==$(SLANG_VERSION)

# If this fails the tests use the system's lavapipe, or say that it is too old.
$(OWN_LAVAPIPE):
	-micromamba create --yes --quiet --prefix $(abspath $(VULKAN_TOOLS))/lavapipe \
	  --channel conda-forge mesa-lavapipe

$(FAULTY_LOADER): tests/vulkan/faulty_loader.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -O1 -shared -fPIC $< -ldl -o $@

vulkan-floats: $(BUILD)/bendopt $(if $(FOUND_SLANGC),,$(OWN_SLANGC))
	sh fixtures/assemble.sh fixtures/emitted/empty_bang.named | \
	  cat - tests/vulkan/floats.h >$(BUILD)/vulkan-floats.c
	SLANGC=$(or $(FOUND_SLANGC),$(OWN_SLANGC)) $(BUILD)/bendopt $(BUILD)/vulkan-floats.c \
	  --target=vulkan --passes=device-heap,vulkan -o $(BUILD)/vulkan-floats
	$(BUILD)/vulkan-floats
