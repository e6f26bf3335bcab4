// A snapshot as JSON: what `inspect --json` writes and `diff` takes in place of a C file.
// docs/diff.md gives the schema.
#pragma once

#include "compare/snapshot.h"
#include "passes/pipeline.h"

// `outcome` is what the passes would do; diff doesn't read that part.
const char* baseline_format(const Snapshot* snapshot, const Outcome* outcome, const char* target);

bool baseline_is_likely(Text text); // whether it starts as JSON does, and no C file can

// NULL, with the cause in `error`, unless every field that diff uses is there and in range.
Snapshot* baseline_read(const char* title, Text text, const char** error);

enum { BASELINE_SCHEMA = 1 };
