// Runs the pipeline on an input, and tells the user what came of it.
#pragma once

#include "cli/input.h"
#include "cli/messages.h"
#include "passes/pipeline.h"

// If no pass is asked for, or none can run, the output is the input as it came.
Outcome optimizer_run(const Input* input, const Request* request);

// Prints remarks and warnings. EXIT_FINDING if a required pass applied nowhere.
ExitCode optimizer_explain(const Input* input, const Outcome* outcome, const Options* options);

const PassResult* optimizer_result(const Outcome* outcome, const char* pass); // NULL if not run

// Why a pass that ran changed nothing, or NULL if it did change something.
const char* optimizer_why_idle(const Outcome* outcome, const PassResult* result);
