// What the passes did and what they left, as lines for people.
#pragma once

#include "passes/pipeline.h"

typedef enum { REMARKS_APPLIED = 1, REMARKS_MISSED = 2, REMARKS_ALL = 3 } RemarkKinds;

// One line each: "in.c:412:3: remark: dot: 2 masks stripped [strip-masks]".
// Without `has_lines`, Program.path is not the C file, and no line or column is given.
const char* remarks_format(Program* program, const Outcome* outcome, RemarkKinds kinds,
                           bool has_lines);

// The table of --time-passes. `seconds` is the whole of the pipeline's time.
const char* remarks_format_times(const Outcome* outcome, double read_seconds, double seconds);
