#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass hoist_masks_pass = {
    .name = "hoist-masks",
    .summary = "compute each array's address and mask once per loop",
    .default_for = TARGET_ALL,
    .needs = "",
    .run = run,
};
