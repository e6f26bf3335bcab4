// Prints flow as C that is right in every view. Vectors need runtime-patches/vectors.h.
#pragma once

#include "base/text.h"
#include "ir/flow.h"

// `<prefix> Term <name>(Env e, THR Term* o, <parameters>) {...}`, called as a spin is: results
// leave through o[k], and it returns 0 on failure.
// A STATEMENT_SEGMENT calls the function of that form that the statement's `name` gives.
const char* print_function(const Flow* flow, const char* prefix, const char* name);
const char* print_function_head(const Flow* flow, const char* prefix, const char* name);

const char* print_sort(Sort sort, int lanes); // the C type
