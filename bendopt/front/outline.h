// Finds a file's macros, spins, segments and tables from its tokens, without parsing it.
#pragma once

#include "ir/program.h"

// Returns the cause if this is not a whole file that Bend emitted.
const char* outline_read(Program* program);
