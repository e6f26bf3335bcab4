// Turns the pipeline's output into a program for the request's target.
#pragma once

#include "cli/optimizer.h"

// Why the `!` calls of this output would not run as the target promises, or NULL.
const char* builder_target_failure(const Input* input, const Outcome* outcome,
                                   const Request* request);

// Writes `binary`, and for CUDA `binary`.gpu. `title` names it for people.
// NULL, or why there is no program.
const char* builder_build(const Input* input, const Text* code, const Request* request,
                          const char* binary, const char* title);
