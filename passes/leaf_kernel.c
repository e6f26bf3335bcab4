#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass leaf_kernel_pass = {
    .name = "leaf-kernel",
    .summary = "give each balanced fork tree a GPU kernel of its own",
    .default_for = TARGET_CUDA | TARGET_VULKAN,
    .needs = "",
    .run = run,
};
