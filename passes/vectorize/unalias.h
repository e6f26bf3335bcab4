// Tells clang that a stretch's arrays are apart, once the program has checked that they are.
#pragma once

#include "passes/vectorize/stretch.h"

// Leads the stretch with a copy of itself in a function called `name`, over restrict pointers.
void unalias_stretch(Stretch* stretch, const char* name);
