// Linked in place of -lcuda and -lnvrtc. It opens each library at its first use, so the program
// starts on a machine with no driver, where cuInit fails and Bend runs on the CPU.
//
// One BENDOPT_FORWARD line for each function that the program names follows this text.

#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Every parameter of both libraries travels as an integer, and no function has more than these.
// A call with fewer passes on values that are never read.
#define BENDOPT_PARAMETERS                                                                         \
  long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
typedef long (*bendopt_Function)(BENDOPT_PARAMETERS);

static char bendopt_cause[160];

static int bendopt_fail(void) { return CUDA_ERROR_NO_DEVICE; }
static int bendopt_succeed(void) { return CUDA_SUCCESS; }

static int bendopt_name_cause(int result, const char** name) {
  *name = bendopt_cause;
  return CUDA_SUCCESS;
}

// With this set, `--gpu-build` sees a large card of that architecture, and needs no driver.
static const char* bendopt_pretended_arch(void) { return getenv("BENDOPT_AHEAD_OF_TIME"); }

static int bendopt_pretend_attribute(int* value, CUdevice_attribute attribute) {
  int arch = atoi(bendopt_pretended_arch() + strcspn(bendopt_pretended_arch(), "0123456789"));
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = arch / 10; break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = arch % 10; break;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 128; break;
  case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 32 << 20; break;
  default: *value = 1;
  }
  return CUDA_SUCCESS;
}

static int bendopt_pretend_memory(size_t* available, size_t* total) {
  *available = *total = (size_t)64 << 30;
  return CUDA_SUCCESS;
}

static void* bendopt_pretend(const char* name) {
  if (strcmp(name, "cuDeviceGetAttribute") == 0) return (void*)bendopt_pretend_attribute;
  if (strncmp(name, "cuMemGetInfo", strlen("cuMemGetInfo")) == 0)
    return (void*)bendopt_pretend_memory;
  return (void*)bendopt_succeed;
}

static void* bendopt_find_in_driver(const char* name) {
  if (bendopt_pretended_arch() != NULL) return bendopt_pretend(name);
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = library != NULL ? dlsym(library, name) : NULL;
  if (function != NULL) return function;
  if (strcmp(name, "cuGetErrorName") == 0) return (void*)bendopt_name_cause;
  snprintf(bendopt_cause, sizeof bendopt_cause, "no NVIDIA driver (%s)", dlerror());
  return (void*)bendopt_fail;
}

static void* bendopt_find_in_nvrtc(const char* name) {
  char file[32];
  snprintf(file, sizeof file, "libnvrtc.so.%d", CUDA_VERSION / 1000);
  void* library = dlopen(file, RTLD_NOW);
  if (library == NULL) library = dlopen("libnvrtc.so", RTLD_NOW);
  void* function = library != NULL ? dlsym(library, name) : NULL;
  if (function != NULL) return function;
  fprintf(stderr, "bend: the GPU program needs the CUDA toolkit's NVRTC: %s\n", dlerror());
  return (void*)bendopt_fail;
}

static bendopt_Function bendopt_find(const char* name) {
  return (bendopt_Function)(name[0] == 'c' ? bendopt_find_in_driver(name)
                                           : bendopt_find_in_nvrtc(name));
}

// The symbol is the name after cuda.h's macros. It is weak, in case the program defines it.
#define BENDOPT_TEXT(symbol) #symbol
#define BENDOPT_FORWARD(name) BENDOPT_FORWARD_AS(bendopt_forward_##name, BENDOPT_EXPANDED(name))
#define BENDOPT_EXPANDED(symbol) BENDOPT_TEXT(symbol)
#define BENDOPT_FORWARD_AS(forward, symbol)                                                        \
  __attribute__((weak, visibility("hidden"))) long forward(BENDOPT_PARAMETERS) __asm__(symbol);    \
  long forward(BENDOPT_PARAMETERS) {                                                               \
    static _Atomic(bendopt_Function) function;                                                     \
    if (function == NULL) function = bendopt_find(symbol);                                         \
    return function(a, b, c, d, e, f, g, h, i, j, k, l);                                           \
  }
