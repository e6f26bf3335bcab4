// Functions that the machine carries out itself: those that probes are written with
// (embedded/probe.h), atomics, and a few of the compiler's and of CUDA's.
#pragma once

#include "contract/arithmetic.h"

// False if `name` is none of them.
bool builtin_call(Machine* machine, const char* name, int count, const Operand* arguments,
                  Word* result);
