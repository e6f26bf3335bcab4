// Runs passes over a program: check the contract, run each in the table's order, print.
#pragma once

#include "passes/pass.h"

typedef struct {
  Text output;
  LIST(PassResult) results; // of the requested passes, in the table's order
  Contract* contract;
  const char* error; // if set, there is no output
} Outcome;

Strings pipeline_default_passes(Target target);

// Passes of an earlier run (Program.earlier_passes) run again, so their work is kept. Their
// results are reported only if they are requested too.
Outcome pipeline_run(Program* program, const Request* request);
