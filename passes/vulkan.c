#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass vulkan_pass = {
    .name = "vulkan",
    .summary = "run ! calls on a Vulkan GPU",
    .default_for = TARGET_VULKAN,
    .needs = "",
    .run = run,
};
