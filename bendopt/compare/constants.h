// How a listing spells the program's names and constants. Where a constant lies in the static
// image, and which number a table has, change with every edit, so both are spelled by what they
// hold.
#pragma once

#include "compare/expression.h"
#include "compare/items.h"

typedef struct Constants Constants;

Constants* constants_read(const Program* program, Items items);

// A definition or constructor as a reference, a table by its contents, anything else as it is.
const char* constants_name(Constants* constants, const char* word);

// If the call makes a term that points into the static image, its spelling; else NULL.
const char* constants_of_call(Constants* constants, const char* callee, Expressions arguments);

const Constructor* constants_constructor(const Constants* constants, const char* symbol);
const char* upper_case(const char* name);
