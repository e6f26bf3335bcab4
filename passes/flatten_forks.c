#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass flatten_forks_pass = {
    .name = "flatten-forks",
    .summary = "run a thread's share of a fork tree as plain C",
    .default_for = TARGET_ALL,
    .needs = "",
    .run = run,
};
