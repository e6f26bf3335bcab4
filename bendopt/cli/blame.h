// Finds the pass and the definition behind a mismatch, by bisection.
#pragma once

#include "cli/trial.h"

typedef struct {
  const Bench* bench;
  Request request;      // that gave the wrong program
  const Outcome* wrong; // what it gave
  Strings base_passes;  // those that the target can't do without
  const Text* reference_code;
  const ProcessResult* reference_run;
} Mismatch;

// Lines for the user: what is to blame and how to do without it, or why that is not known.
const char* blame_find(const Mismatch* mismatch);
