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

// Completes a snapshot of `program`. `source` is the file as it came, with an earlier run's
// additions; NVRTC compiles it for `gpu_arch`, which may be NULL. Returns an error or NULL.
const char* costs_measure(Snapshot* snapshot, Program* program, const char* source,
                          const char* gpu_arch);
