// The host code that steers a GPU turn: gpu_pass as a CUDA build has it, and what it calls. A
// Vulkan build gets a copy of it, so the launches are the ones that this release's kernel expects.
#pragma once

#include "emit/slang.h"
#include "passes/pass.h"

// A host variable that the CUDA build looks up in the device's module.
typedef struct {
  const char* variable;    // "gpu_pso"
  const char* device_name; // "bend_dev"
  bool is_kernel;          // or else a global variable
} Handle;

typedef struct {
  LIST(const Symbol*) functions; // callees first
  LIST(Handle) handles;
  int offset; // in the input: after the runtime's stubs, and before their first use
  const char* error;
} Steering;

Steering steering_find(Job* job);

Strings steering_kernels(const Steering* steering); // by their names on the device
Strings steering_globals(const Steering* steering);

// The copy, for after runtime-patches/vulkan/runtime.h.
const char* steering_text(const Steering* steering, const Program* program,
                          const SlangProgram* device);
