#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass lanes_pass = {
    .name = "lanes",
    .summary = "size Bend's GPU grid by the card's multiprocessors",
    .default_for = TARGET_CUDA,
    .needs = "",
    .run = run,
};
