// The hand-off to Bend: the first compiler that $BEND lists, else the `bend` on PATH.
#pragma once

#include <stdbool.h>

// Compiles `source` to the C file `emitted`. NULL, or why it didn't.
// What Bend printed is passed on as it is.
const char* bend_emit(const char* source, const char* emitted, bool is_verbose);
