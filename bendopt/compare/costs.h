// The counts that cost time, less what the file's earlier passes took out.
#pragma once

#include "compare/snapshot.h"

typedef struct {
  const char* key;   // in JSON
  const char* label; // for people
  const char* flag;  // in --fail-on
  bool more_is_better;
} CostName;

extern const CostName cost_names[COSTS];

// Fills in the counts and passes of a snapshot of `program`. Returns an error or NULL.
const char* costs_measure(Snapshot* snapshot, Program* program);
