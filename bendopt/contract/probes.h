// Parses entries inside the input, where its macros mean what they mean to the program.
#pragma once

#include "contract/entries.h"

typedef struct {
  View* view;
  const char* error; // the first, up to the end of the code at the spins
} Probes;

// The runtime in one view, with those of `entries` that apply to it.
Probes probes_parse(Program* program, ViewKind kind, Entries entries);
