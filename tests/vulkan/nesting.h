// Follows an emitted file and a definition of PROBE_MATCH, an `else if` chain over x that sets *y.
// Prints on how many inputs the device and the host differ.

// Each case stores, or the driver would turn the branches into selections.
INLINE void probe_match(u32 x, u32* y) { PROBE_MATCH }

#if DEVICE

extern "C" __global__ void bendopt_probe(u64* H, u64 cells) {
  probe_match(threadIdx.x, (u32*)cells + threadIdx.x);
}

#elif BENDOPT_GPU_VULKAN

__attribute__((constructor)) static void probe_main(void) {
  static bendopt_Kernel kernel = {"bendopt_probe"};
  enum { INPUTS = 128 };
  const char* failure = gpu_probe();
  if (failure != NULL) err_fail(failure);
  u64 address;
  u32 *cells = bendopt_gpu_share(INPUTS * sizeof *cells, &address), differences = 0;
  bendopt_gpu_launch(&kernel, 1, INPUTS, &address, 1);
  bendopt_gpu_wait();
  for (u32 x = 0, y; x < INPUTS; x++) {
    probe_match(x, &y);
    differences += cells[x] != y;
  }
  printf("%u differ\n", differences);
  exit(0);
}

#endif
