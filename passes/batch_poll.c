#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass batch_poll_pass = {
    .name = "batch-poll",
    .summary = "poll for errors between blocks of steps on the GPU, not in each step",
    .default_for = TARGET_ALL,
    .needs = "",
    .run = run,
};
