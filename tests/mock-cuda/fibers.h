// Runs a kernel's grid on the calling thread: one block after another, each thread a fiber.
#pragma once

#include <stdbool.h>

#include "mock_module.h"

enum { FIBERS_MOST = 1024 };

// `machine` gives the grid's and the block's size.
void fibers_run(MockMachine* machine, const MockKernel* kernel, void** arguments, bool is_reversed);
