#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass device_heap_pass = {
    .name = "device-heap",
    .summary = "keep the heap in plain device memory, with a host mirror",
    .default_for = TARGET_CUDA | TARGET_VULKAN,
    .needs = "",
    .run = run,
};
