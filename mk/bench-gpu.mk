# make bench-gpu          builds, then runs: it needs Bend, clang, the CUDA toolkit, slangc and a GPU
# make bench-gpu-build    needs no GPU; GPU_BUILD_FLAGS='--arch sm_90' goes to bench/gpu_build.py
# make bench-gpu-run      needs only bench/, the built folder and a GPU; ONLY=rounds picks parts
.PHONY: bench-gpu bench-gpu-build bench-gpu-run
bench-gpu: bench-gpu-build
	@$(MAKE) --no-print-directory bench-gpu-run

bench-gpu-build: $(BUILD)/bendopt
	@python3 bench/gpu_build.py --bendopt $< --folder $(BUILD)/bench-gpu $(GPU_BUILD_FLAGS)

bench-gpu-run:
	@python3 bench/gpu_run.py --folder $(BUILD)/bench-gpu/programs $(BENCH_FLAGS) $(ONLY)
