// gpu/backend.h on the CUDA driver. Everything goes to the default stream, as Bend's launches do.

#if BENDOPT_GPU_CUDA

static struct {
  CUcontext context; // Bend makes it current in the main thread only
  CUmodule module;
} bendopt_cuda;

static void bendopt_cuda_check(CUresult result, const char* message) {
  if (result != CUDA_SUCCESS) err_fail(message);
}

static void bendopt_cuda_enter(void) {
  static _Thread_local bool is_current;
  if (is_current) return;
  is_current = true;
  bendopt_cuda_check(bendopt_cuda.context == NULL ? cuCtxGetCurrent(&bendopt_cuda.context)
                                                  : cuCtxSetCurrent(bendopt_cuda.context),
                     "cannot use the GPU from this thread");
}

static u64 bendopt_gpu_allocate(u64 bytes) {
  CUdeviceptr address = 0;
  bendopt_cuda_enter();
  return cuMemAlloc(&address, bytes) == CUDA_SUCCESS ? address : 0;
}

static void* bendopt_gpu_share(u64 bytes, u64* address) {
  void* memory = NULL;
  CUdeviceptr mapped = 0;
  bendopt_cuda_enter();
  bendopt_cuda_check(cuMemHostAlloc(&memory, bytes, CU_MEMHOSTALLOC_DEVICEMAP),
                     "cannot pin host memory for the GPU");
  bendopt_cuda_check(cuMemHostGetDevicePointer(&mapped, memory, 0),
                     "cannot map host memory on the GPU");
  *address = mapped;
  return memory;
}

static void bendopt_gpu_upload(u64 address, const void* from, u64 bytes) {
  bendopt_cuda_enter();
  bendopt_cuda_check(cuMemcpyHtoD(address, from, bytes), "device fault");
}

static void bendopt_gpu_download(void* to, u64 address, u64 bytes) {
  bendopt_cuda_enter();
  bendopt_cuda_check(cuMemcpyDtoH(to, address, bytes), "device fault");
}

static void bendopt_gpu_zero(u64 address, u64 bytes) {
  bendopt_cuda_enter();
  bendopt_cuda_check(cuMemsetD8(address, 0, bytes), "device fault");
}

// A fault in an earlier kernel makes this launch fail too; waiting tells the two apart.
static void bendopt_gpu_launch(bendopt_Kernel* kernel, u32 groups, u32 threads, const u64* words,
                               u32 word_count) {
  bendopt_cuda_enter();
  if (kernel->handle == NULL) {
    CUfunction function = NULL;
    bendopt_cuda_check(cuModuleGetFunction(&function, bendopt_cuda.module, kernel->name),
                       "cannot load the GPU program");
    kernel->handle = function;
  }
  void* arguments[1 + BENDOPT_GPU_MOST_WORDS] = {&bendopt_gpu_heap};
  for (u32 i = 0; i < word_count; i++) arguments[1 + i] = (void*)&words[i];
  if (cuLaunchKernel(kernel->handle, groups, 1, 1, threads, 1, 1, 0, NULL, arguments, NULL) !=
      CUDA_SUCCESS) {
    bendopt_gpu_wait();
    err_fail("device launch failed");
  }
}

static void bendopt_gpu_wait(void) {
  bendopt_cuda_enter();
  bendopt_cuda_check(cuCtxSynchronize(), "device fault");
}

static u32 bendopt_gpu_multiprocessors(void) {
  static int count;
  CUdevice device;
  if (count == 0 && cuCtxGetDevice(&device) == CUDA_SUCCESS)
    cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
  return count > 0 ? (u32)count : 1;
}

#endif
