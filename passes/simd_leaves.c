#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass simd_leaves_pass = {
    .name = "simd-leaves",
    .summary = "run neighbouring leaves of a fork tree in vector lanes",
    .default_for = TARGET_ALL,
    .needs = "",
    .run = run,
};
