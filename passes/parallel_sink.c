#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass parallel_sink_pass = {
    .name = "parallel-sink",
    .summary = "free large values on all lanes after a fork",
    .default_for = TARGET_ALL,
    .needs = "",
    .run = run,
};
