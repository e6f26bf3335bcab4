// What a stretch carries from step to step, which decides how its steps can run side by side.
#pragma once

#include "passes/vectorize/stretch.h"

typedef struct {
  bool* accumulates; // for each carried value: it depends on an earlier value of its own
  int accumulator_count;
  // The others, such as a cell fetched one step ahead, follow from this many earlier steps alone.
  // -1 if some depend on an accumulator.
  int memory;
  int period;        // after this many steps each accumulator is back in its place; 0 if they mix
  bool only_reduces; // each accumulator is an integer sum, product or the like, in any order
} Carried;

Carried carried_of(const Stretch* stretch);
