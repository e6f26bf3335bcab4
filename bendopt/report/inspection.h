// The one screen of `inspect`: what a file is, which contract entries hold, and what the passes
// would do.
#pragma once

#include "compare/snapshot.h"
#include "passes/pipeline.h"

const char* inspection_format(const Program* program, const Snapshot* snapshot,
                              const Outcome* outcome, const char* target);
