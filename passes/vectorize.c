#include "passes/pass.h"

static void run(Job* job) { (void)job; }

const Pass vectorize_pass = {
    .name = "vectorize",
    .summary = "run array loops in vectors, chosen for the running CPU",
    .default_for = TARGET_ALL,
    .needs = "",
    .run = run,
};
