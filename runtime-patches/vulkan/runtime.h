// Puts Vulkan behind the runtime's gpu_* names, which in a build without CUDA are stubs.
//
// How a turn's launches are steered changes from release to release, so that is not rewritten
// here. The pass follows this file with a copy of the input's own gpu_pass for CUDA, and the few
// driver calls in it mean what is below.

#if BENDOPT_GPU_VULKAN

static bendopt_Kernel bendopt_bend_kernel = {"bend_dev"};

static void bendopt_vulkan_print_traffic(void) {
  fprintf(stderr, "bendopt: %llu dispatches in %llu submissions on %s\n",
          (unsigned long long)bendopt_commands.dispatches,
          (unsigned long long)bendopt_commands.submissions, bendopt_device.properties.deviceName);
}

static const char* bendopt_vulkan_probe(void) {
  const char* failure = bendopt_device_open();
  if (failure != NULL) return failure;
  CUBE_LOG = BENDOPT_VULKAN_CUBE_LOG;
  bendopt_commands_open();
  bendopt_pipelines_open();
  bendopt_pipelines.subnormals = bendopt_subnormals_choose();
  bendopt_tables_upload();
  if (getenv("BENDOPT_GPU_TRAFFIC") != NULL) atexit(bendopt_vulkan_print_traffic);
  return NULL;
}

static bool bendopt_vulkan_make(void) {
  bendopt_pipeline_for(bendopt_entry_of(&bendopt_bend_kernel), CUBE_T);
  return bendopt_cache_save();
}

static u64* bendopt_vulkan_map(u64 bytes) {
  if (bytes > bendopt_largest_buffer())
    err_fail(bendopt_vulkan_say("--gpu %lluMB is over the %lluMB that %s can allocate at once",
                                (unsigned long long)(bytes >> 20),
                                (unsigned long long)(bendopt_largest_buffer() >> 20),
                                bendopt_device.properties.deviceName));
  u64* mirror = bendopt_heap_open(bytes);
  bendopt_gpu_upload(bendopt_pipelines.tables + sizeof(u64), &bendopt_gpu_heap, sizeof(u64));
  return mirror;
}

#undef gpu_probe
#undef gpu_make
#undef gpu_span
#undef gpu_map
#undef gpu_load
#define gpu_probe() bendopt_vulkan_probe()
#define gpu_make(path) bendopt_vulkan_make()
#define gpu_span() bendopt_vulkan_span()
#define gpu_map(bytes) bendopt_vulkan_map(bytes)
#define gpu_load(bytes) ((void)(bytes))

static inline int bendopt_vulkan_launch(bendopt_Kernel* kernel, u32 groups, u32 threads,
                                        void* const* arguments) {
  bendopt_turn_begin();
  bendopt_dispatch(kernel, groups, threads, arguments + 1);
  return 0;
}

static inline int bendopt_vulkan_synchronize(void) {
  bendopt_turn_end();
  bendopt_gpu_wait();
  return 0;
}

// Each copy passes through the stack: touching the heap can fault, which calls the back end.
static inline int bendopt_vulkan_set_global(u64 offset, const void* from, size_t bytes) {
  char value[bytes];
  memcpy(value, from, bytes);
  bendopt_gpu_upload(bendopt_pipelines.tables + offset, value, bytes);
  return 0;
}

static inline int bendopt_vulkan_get_global(void* to, u64 offset, size_t bytes) {
  char value[bytes];
  bendopt_turn_end();
  bendopt_gpu_download(value, bendopt_pipelines.tables + offset, bytes);
  memcpy(to, value, bytes);
  return 0;
}

#define CUDA_SUCCESS 0
#define CUresult int
#define cuCtxSynchronize bendopt_vulkan_synchronize
#define cuMemcpyHtoD bendopt_vulkan_set_global
#define cuMemcpyDtoH bendopt_vulkan_get_global
#define cuLaunchKernel(kernel, groups, rows, layers, threads, height, depth, shared_bytes, stream, \
                       arguments, extra)                                                           \
  bendopt_vulkan_launch(kernel, groups, threads, arguments)

#endif
