// The algebra behind value_make.
#pragma once

#include "ir/value.h"

// An equal value in a simpler or more usual form, or NULL if `model` over `args` is that already.
// Floats are never rearranged.
Value* fold(const Value* model, Value* const* args);

uint64_t fold_limit(const Value* value); // from its arguments' limits
