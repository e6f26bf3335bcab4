// Puts a planned loop's fast paths into the file, in front of the original loop.
#pragma once

#include "emit/edits.h"
#include "ir/loop_plan.h"

void print_loop_plan(Edits* edits, const Program* program, LoopPlan* plan);
