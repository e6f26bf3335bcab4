// The file that --report writes. docs/command-line.md gives its schema.
#pragma once

#include "passes/pipeline.h"

// Times are left out unless asked for, so that the same input gives the same report.
const char* json_report_format(Program* program, const Outcome* outcome, const char* target,
                               bool with_times);
