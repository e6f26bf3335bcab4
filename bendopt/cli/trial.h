// One build of the program under `verify`, and its runs.
#pragma once

#include "cli/optimizer.h"
#include "toolchain/process.h"

// What all trials of one `verify` have in common.
typedef struct {
  const Input* input;
  Target target;
  const char* folder; // each build gets a folder in it
  const char* name;   // every build is called this, and is told so in argv[0]
  Strings arguments;
  const char* input_path; // standard input, or NULL
  double time_limit;
  bool is_verbose;
} Bench;

typedef struct {
  const char* label; // "before", "after"
  Target target;
  const char* binary;
  bool may_fall_back; // to the CPU; otherwise a GPU build must find its device
} Trial;

// NULL, or why there is no program.
const char* trial_build(Trial* trial, const Bench* bench, const char* label, const Text* code,
                        Request request);
ProcessResult trial_run(const Trial* trial, const Bench* bench);

bool trial_runs_agree(const ProcessResult* before, const ProcessResult* after);
const char* trial_ending(const ProcessResult* run); // "exited with code 0", "ran out of time"

// Indented lines that show how two runs differ.
const char* trial_difference(const ProcessResult* before, const ProcessResult* after);
