# make differential                     generated programs, before and after, on each compiler in BEND
# make differential TARGET=cuda         on the mock driver, unless CUDA_HOME is set; or TARGET=vulkan
# make differential DIFFERENTIAL_FLAGS='trees --first 1000 --count 200'      see compare.py --help
DIFFERENTIAL_TARGET := $(or $(TARGET),cpu)

.PHONY: differential
differential: $(BUILD)/bendopt $(if $(filter cuda,$(DIFFERENTIAL_TARGET)),mock-cuda)
	@CUDA_HOME=$${CUDA_HOME:-$(abspath $(MOCK_CUDA))} python3 differential/compare.py --bendopt $< \
	  --folder $(BUILD)/differential --target $(DIFFERENTIAL_TARGET) $(DIFFERENTIAL_FLAGS)
