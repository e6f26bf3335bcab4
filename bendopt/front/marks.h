// Finds what an earlier run of bendopt inserted (emit/edits.h) and takes it out.
#pragma once

#include "ir/program.h"

// Sets the program's text and earlier passes. Returns the cause if the markers don't pair up.
const char* marks_remove(Program* program, const char* text, int length);
