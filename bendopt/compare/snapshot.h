// All that `diff` compares of one file. It is made from the C, or read from a baseline.
#pragma once

#include "compare/listing.h"
#include "ir/program.h"
#include "toolchain/cuda.h"

typedef struct {
  const char* name;
  int places; // where it applied
} AppliedPass;

typedef struct {
  const char* title;        // of the file
  LIST(AppliedPass) passes; // that it was optimized with
  Listings program;
  Listings runtime; // empty in a baseline, which has only the hash
  uint64_t runtime_hash;
  int costs[COSTS];
  CudaKernels kernels;
  const char* gpu_arch;       // that they were compiled for
  const char* why_no_kernels; // NULL if there are some, or if the program has no `!`
} Snapshot;

// It has no totals or kernels yet: see costs.h and registers.h.
Snapshot* snapshot_of(const Program* program);
