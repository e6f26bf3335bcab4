// From options to what is asked of the pipeline: the target and the passes.
#pragma once

#include "cli/options.h"
#include "passes/pass.h"

// The passes that give a GPU target its heap and its host side.
#define CUDA_BASE_PASS "device-heap"
#define VULKAN_BASE_PASS "vulkan"

// NULL, or what is wrong with the options.
const char* request_check(const Options* options);

// Checks them too, and makes the folder of --keep-temps.
// `earlier_passes` are those already in the input; before it is read, give none.
const char* request_make(Request* request, const Options* options, Strings earlier_passes);

const char* request_target_name(Target target);
