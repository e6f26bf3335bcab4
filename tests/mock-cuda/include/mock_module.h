// What the mock's driver and a module that its NVRTC compiled agree on.
#pragma once

#define MOCK_IMAGE_MAGIC 0x4e4942554b434f4dull // "MOCKUBIN"

enum { MOCK_MOST_ARGUMENTS = 32, MOCK_SHARED_BYTES = 48 << 10, MOCK_WARP = 32 };

// In front of the shared object that stands for a cubin.
typedef struct {
  unsigned long long magic, size;
} MockImage;

typedef struct {
  unsigned x, y, z;
} MockIndex;

// The module's `mock_machine`, which the driver fills in.
typedef struct {
  MockIndex thread, block, block_size, grid_size;
  unsigned rank; // of the thread in its block
  void (*wait_for_block)(void);
  void (*wait_for_warp)(void);
} MockMachine;

// The module's `mock_kernel_<name>`.
typedef struct {
  void (*run)(void** arguments);
  int argument_count;
  unsigned argument_sizes[MOCK_MOST_ARGUMENTS];
} MockKernel;
