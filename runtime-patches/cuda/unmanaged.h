// Stands between Bend's runtime and the CUDA driver, and gives the runtime the mirror where it
// asks for managed memory. How a release steers its launches doesn't matter here: a turn begins at
// the first launch that is given the heap, and ends when the runtime waits.

#if BENDOPT_GPU_CUDA

#define BENDOPT_SPARE_BYTES (512ull << 20) // for kernels' code, stacks and scratch memory
#define BENDOPT_LEAST_HEAP_WORDS (4ull << 20)

static inline CUresult bendopt_cuDeviceGetAttribute(int* value, CUdevice_attribute attribute,
                                                    CUdevice device) {
  if (attribute != CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)
    return cuDeviceGetAttribute(value, attribute, device);
  *value = 1;
  return CUDA_SUCCESS;
}

// The default span. Managed memory may exceed what is free; plain memory can't.
static inline CUresult bendopt_cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  size_t available = 0, total = 0;
  CUresult result = cuMemGetInfo(&available, &total);
  available -= available > bendopt_heap_margin ? bendopt_heap_margin : available;
  size_t spare = BENDOPT_SPARE_BYTES + available / 16;
  *bytes = available > 2 * spare ? available - spare : available - available / 4;
  return result;
}

// Bend's probe ends with this call. A card too full for the least span is not a usable one.
static inline CUresult bendopt_cuCtxSetCurrent(CUcontext context) {
  size_t span = 0;
  CUresult result = cuCtxSetCurrent(context);
  if (result != CUDA_SUCCESS || bendopt_mirror.bytes != 0) return result;
  result = bendopt_cuDeviceTotalMem(&span, 0);
  bool is_full = span / sizeof(u64) < HEAP_OFF + BENDOPT_LEAST_HEAP_WORDS;
  return result == CUDA_SUCCESS && is_full ? CUDA_ERROR_OUT_OF_MEMORY : result;
}

static inline CUresult bendopt_cuMemAllocManaged(CUdeviceptr* address, size_t bytes,
                                                 unsigned flags) {
  if (bendopt_mirror.bytes != 0) return cuMemAllocManaged(address, bytes, flags); // an effect's own
  *address = (uintptr_t)bendopt_heap_open(bytes);
  return CUDA_SUCCESS;
}

static inline CUresult bendopt_cuMemsetD8(CUdeviceptr address, unsigned char value, size_t bytes) {
  char* start = (char*)(uintptr_t)address;
  if (!bendopt_mirror_holds(start)) return cuMemsetD8(address, value, bytes);
  bendopt_turn_end();
  bool is_zero_already = bendopt_traffic.turns + bendopt_traffic.faults == 0 && value == 0 &&
                         start + bytes <= bendopt_mirror.view + STAK_OFF * sizeof(u64);
  if (!is_zero_already) memset(start, value, bytes);
  return CUDA_SUCCESS;
}

// The driver is never given the mirror's addresses: a fault inside it would call it again.
static inline CUresult bendopt_cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  if (bendopt_mirror_holds(from) || bendopt_mirror_holds((void*)(uintptr_t)to)) bendopt_turn_end();
  if (bendopt_mirror_holds((void*)(uintptr_t)to)) {
    memmove((void*)(uintptr_t)to, from, bytes);
    return CUDA_SUCCESS;
  }
  void* buffer = bendopt_buffer_of(from, bytes);
  CUresult result = cuMemcpyHtoD(to, buffer, bytes);
  bendopt_buffer_close(buffer, from, 0);
  return result;
}

// It waits for the device, so it ends the turn.
static inline CUresult bendopt_cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  bendopt_turn_end();
  if (bendopt_mirror_holds((void*)(uintptr_t)from)) {
    memmove(to, (void*)(uintptr_t)from, bytes);
    return CUDA_SUCCESS;
  }
  void* buffer = bendopt_buffer_for(to, bytes);
  CUresult result = cuMemcpyDtoH(buffer, from, bytes);
  bendopt_buffer_close(buffer, to, bytes);
  return result;
}

static inline CUresult bendopt_cuModuleGetFunction(CUfunction* function, CUmodule module,
                                                   const char* name) {
  if (bendopt_cuda.module == NULL) bendopt_cuda.module = module;
  return cuModuleGetFunction(function, module, name);
}

// Bend's kernels take the heap first.
static inline CUresult bendopt_cuLaunchKernel(CUfunction function, unsigned groups_x,
                                              unsigned groups_y, unsigned groups_z,
                                              unsigned threads_x, unsigned threads_y,
                                              unsigned threads_z, unsigned shared_bytes,
                                              CUstream stream, void** arguments, void** extra) {
  void* first = arguments != NULL ? arguments[0] : NULL;
  bool takes_heap = first != NULL && bendopt_mirror.bytes != 0 &&
                    memcmp(first, &bendopt_mirror.view, sizeof bendopt_mirror.view) == 0;
  if (takes_heap) {
    bendopt_turn_begin();
    arguments[0] = &bendopt_gpu_heap;
  }
  CUresult result = cuLaunchKernel(function, groups_x, groups_y, groups_z, threads_x, threads_y,
                                   threads_z, shared_bytes, stream, arguments, extra);
  if (takes_heap) arguments[0] = first;
  return result;
}

static inline CUresult bendopt_cuCtxSynchronize(void) {
  if (!bendopt_has_turn) return cuCtxSynchronize();
  bendopt_turn_end();
  return CUDA_SUCCESS;
}

// cuda.h defines some of these as macros already.
#undef cuCtxSetCurrent
#undef cuCtxSynchronize
#undef cuDeviceGetAttribute
#undef cuDeviceTotalMem
#undef cuLaunchKernel
#undef cuMemAdvise
#undef cuMemAllocManaged
#undef cuMemcpyDtoH
#undef cuMemcpyHtoD
#undef cuMemPrefetchAsync
#undef cuMemsetD8
#undef cuModuleGetFunction
#define cuCtxSetCurrent bendopt_cuCtxSetCurrent
#define cuCtxSynchronize bendopt_cuCtxSynchronize
#define cuDeviceGetAttribute bendopt_cuDeviceGetAttribute
#define cuDeviceTotalMem bendopt_cuDeviceTotalMem
#define cuLaunchKernel bendopt_cuLaunchKernel
#define cuMemAdvise(...) bendopt_hint_taken()
#define cuMemAllocManaged bendopt_cuMemAllocManaged
#define cuMemcpyDtoH bendopt_cuMemcpyDtoH
#define cuMemcpyHtoD bendopt_cuMemcpyHtoD
#define cuMemPrefetchAsync(...) bendopt_hint_taken()
#define cuMemsetD8 bendopt_cuMemsetD8
#define cuModuleGetFunction bendopt_cuModuleGetFunction

static inline CUresult bendopt_hint_taken(void) { return CUDA_SUCCESS; }

#endif
