#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass strip_masks_pass = {
    .name = "strip-masks",
    .summary = "run the steps that don't wrap as counted loops over plain pointers",
    .default_for = TARGET_ALL,
    .needs = "",
    .run = run,
};
