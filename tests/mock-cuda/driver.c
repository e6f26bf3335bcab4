// The mock's CUDA driver. Device memory is apart from the host's, and a launch runs only when
// something waits for it, so a missing copy or wait gives a wrong result here as it would on a
// card. docs/cuda.md lists the MOCK_CUDA_* settings.

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda.h"
#include "fibers.h"

enum {
  MOST_BLOCKS = 256,
  MOST_QUEUED = 64,
  ARGUMENT_BYTES = 4096,
  GUARD_BYTES = 1 << 16,
  POISONED_BYTES = 16 << 20,
};

struct MockContext {
  size_t used_bytes;
  long launches;
  CUresult fault; // sticks, as on a card
};

struct MockFunction {
  MockMachine* machine;
  const MockKernel* kernel;
  char name[];
};

typedef struct {
  CUfunction function;
  MockIndex grid_size, block_size;
  void* arguments[MOCK_MOST_ARGUMENTS];
  _Alignas(16) char values[ARGUMENT_BYTES];
} Launch;

typedef struct {
  CUdeviceptr address;
  size_t bytes;
} Block;

static struct MockContext card;
static _Thread_local CUcontext current;
static Block blocks[MOST_BLOCKS];
static int block_count;
static Launch queue[MOST_QUEUED];
static int queued;

static long setting(const char* name, long otherwise) {
  const char* text = getenv(name);
  return text != NULL ? strtol(text, NULL, 10) : otherwise;
}

static size_t total_bytes(void) { return (size_t)setting("MOCK_CUDA_MEGABYTES", 2048) << 20; }

static void* pointer(CUdeviceptr address) { return (void*)(uintptr_t)address; }

__attribute__((format(printf, 1, 2))) static void record(const char* pattern, ...) {
  static int log = -1;
  const char* path = getenv("MOCK_CUDA_LOG");
  if (path == NULL) return;
  if (log < 0) log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  va_list arguments;
  va_start(arguments, pattern);
  (void)vdprintf(log, pattern, arguments);
  va_end(arguments);
}

static CUresult drain(void) {
  if (current == NULL) return CUDA_ERROR_INVALID_CONTEXT;
  for (Launch* launch = queue; launch < queue + queued && card.fault == CUDA_SUCCESS; launch++) {
    if (++card.launches == setting("MOCK_CUDA_FAULT_AT", 0))
      card.fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    MockMachine* machine = launch->function->machine;
    machine->grid_size = launch->grid_size;
    machine->block_size = launch->block_size;
    fibers_run(machine, launch->function->kernel, launch->arguments,
               setting("MOCK_CUDA_REVERSE", 0) != 0);
  }
  queued = 0;
  return card.fault;
}

static CUresult block_add(CUdeviceptr address, size_t bytes) {
  for (int i = 0; i < block_count; i++)
    if (blocks[i].address == address && blocks[i].bytes != 0) return CUDA_SUCCESS;
  if (block_count == MOST_BLOCKS) return CUDA_ERROR_OUT_OF_MEMORY;
  blocks[block_count++] = (Block){address, bytes};
  return CUDA_SUCCESS;
}

// Waits, and checks that the bytes lie in one allocation.
static CUresult block_reach(CUdeviceptr address, size_t bytes) {
  for (const Block* block = blocks; block < blocks + block_count; block++)
    if (address >= block->address && address + bytes <= block->address + block->bytes)
      return drain();
  return CUDA_ERROR_INVALID_VALUE;
}

// New memory is not zero on a card. Poisoning all of a large block would take too long.
static CUresult block_map(CUdeviceptr* address, size_t bytes) {
  if (current == NULL) return CUDA_ERROR_INVALID_CONTEXT;
  char* memory = mmap(NULL, bytes + ((size_t)2 * GUARD_BYTES), PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED || mprotect(memory + GUARD_BYTES, bytes, PROT_READ | PROT_WRITE) != 0)
    return CUDA_ERROR_OUT_OF_MEMORY;
  if (bytes <= POISONED_BYTES || setting("MOCK_CUDA_POISON", 0))
    memset(memory + GUARD_BYTES, 0xA5, bytes);
  *address = (uintptr_t)(memory + GUARD_BYTES);
  return block_add(*address, bytes);
}

CUresult cuInit(unsigned flags) {
  (void)flags;
  return setting("MOCK_CUDA_DEVICES", 1) > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult result, const char** name) {
  *name = result == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_UNKNOWN";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return CUDA_SUCCESS;
}

// The default card is small, because each of its lanes costs time here.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  (void)device;
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    *value = (int)setting("MOCK_CUDA_MULTIPROCESSORS", 4);
    return CUDA_SUCCESS;
  case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 1 << 20; return CUDA_SUCCESS;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = 9; return CUDA_SUCCESS;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; return CUDA_SUCCESS;
  case CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS:
    *value = (int)setting("MOCK_CUDA_MANAGED", 1);
    return CUDA_SUCCESS;
  }
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  (void)device;
  *context = &card;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  (void)device;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device = 0;
  return current != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxSynchronize(void) {
  record("wait\n");
  return drain();
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  (void)device;
  *bytes = total_bytes();
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  *total = total_bytes();
  *available = *total - card.used_bytes - ((size_t)setting("MOCK_CUDA_TAKEN_MEGABYTES", 0) << 20);
  return current != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  size_t available = 0;
  size_t total = 0;
  cuMemGetInfo(&available, &total);
  if (bytes > available) return CUDA_ERROR_OUT_OF_MEMORY;
  record("allocate %zu\n", bytes);
  card.used_bytes += bytes;
  return block_map(address, bytes);
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  (void)flags;
  record("managed %zu\n", bytes);
  return block_map(address, bytes);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, int advice, CUmemLocation location) {
  (void)advice, (void)location;
  return block_reach(address, bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  CUresult result = drain();
  for (Block* block = blocks; block < blocks + block_count; block++) {
    if (block->address != address) continue;
    munmap(pointer(address), block->bytes);
    card.used_bytes -= block->bytes < card.used_bytes ? block->bytes : card.used_bytes;
    *block = blocks[--block_count];
    return result;
  }
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void** memory, size_t bytes, unsigned flags) {
  (void)flags;
  CUdeviceptr address = 0;
  CUresult result = block_map(&address, bytes);
  *memory = pointer(address);
  return result;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* memory, unsigned flags) {
  (void)flags;
  *address = (uintptr_t)memory;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  record("upload %zu\n", bytes);
  CUresult result = block_reach(to, bytes);
  if (result == CUDA_SUCCESS) memcpy(pointer(to), from, bytes);
  return result;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  record("download %zu\n", bytes);
  CUresult result = block_reach(from, bytes);
  if (result == CUDA_SUCCESS) memcpy(to, pointer(from), bytes);
  return result;
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t bytes) {
  CUresult result = block_reach(address, bytes);
  if (result != CUDA_SUCCESS) return result;
  size_t dropped =
      value == 0 && address % (size_t)getpagesize() == 0 ? bytes - (bytes % GUARD_BYTES) : 0;
  madvise(pointer(address), dropped, MADV_DONTNEED); // zeroes whole pages without touching them
  memset(pointer(address + dropped), value, bytes - dropped);
  return CUDA_SUCCESS;
}

// The file stays open: dlopen would take a later file under the same number for this one.
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  MockImage header;
  memcpy(&header, image, sizeof header);
  if (header.magic != MOCK_IMAGE_MAGIC) return CUDA_ERROR_INVALID_IMAGE;
  int file = memfd_create("module", MFD_CLOEXEC);
  if (write(file, (const char*)image + sizeof header, header.size) != (ssize_t)header.size)
    return CUDA_ERROR_OUT_OF_MEMORY;
  char path[64];
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  *module = dlopen(path, RTLD_NOW);
  if (*module == NULL) (void)fprintf(stderr, "mock CUDA: %s\n", dlerror());
  return *module != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  char symbol[1024];
  (void)snprintf(symbol, sizeof symbol, "mock_kernel_%s", name);
  const MockKernel* kernel = module != NULL ? dlsym(module, symbol) : NULL;
  if (kernel == NULL) return CUDA_ERROR_NOT_FOUND;
  *function = malloc(sizeof **function + strlen(name) + 1);
  if (*function == NULL) return CUDA_ERROR_OUT_OF_MEMORY;
  (*function)->machine = dlsym(module, "mock_machine");
  (*function)->kernel = kernel;
  memcpy((*function)->name, name, strlen(name) + 1);
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  Dl_info found;
  const Elf64_Sym* symbol = NULL;
  void* global = dlsym(module, name);
  if (global == NULL || !dladdr1(global, &found, (void**)&symbol, RTLD_DL_SYMENT))
    return CUDA_ERROR_NOT_FOUND;
  *address = (uintptr_t)global;
  if (bytes != NULL) *bytes = symbol->st_size;
  return block_add(*address, symbol->st_size);
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups_x, unsigned groups_y,
                        unsigned groups_z, unsigned threads_x, unsigned threads_y,
                        unsigned threads_z, unsigned shared_bytes, CUstream stream,
                        void** arguments, void** extra) {
  (void)stream, (void)extra;
  unsigned groups = groups_x * groups_y * groups_z;
  unsigned threads = threads_x * threads_y * threads_z;
  if (groups == 0 || threads == 0 || threads > FIBERS_MOST || shared_bytes > MOCK_SHARED_BYTES)
    return CUDA_ERROR_INVALID_VALUE;
  record("launch %s %u %u\n", function->name, groups, threads);
  CUresult result = queued == MOST_QUEUED || current == NULL ? drain() : card.fault;
  if (result != CUDA_SUCCESS) return result;
  Launch* launch = &queue[queued++];
  launch->function = function;
  launch->grid_size = (MockIndex){groups_x, groups_y, groups_z};
  launch->block_size = (MockIndex){threads_x, threads_y, threads_z};
  char* value = launch->values;
  for (int i = 0; i < function->kernel->argument_count; i++) {
    unsigned size = function->kernel->argument_sizes[i];
    launch->arguments[i] = memcpy(value, arguments[i], size);
    value += (size + 15) & ~15U;
  }
  return CUDA_SUCCESS;
}
