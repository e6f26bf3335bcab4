#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass spread_pass = {
    .name = "spread",
    .summary = "run a leaf's independent steps on separate GPU threads",
    .default_for = TARGET_CUDA | TARGET_VULKAN,
    .needs = "",
    .run = run,
};
