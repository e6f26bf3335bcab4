// The loop plans that the loop passes share. They are printed after the last pass.
#pragma once

#include "ir/loop_plan.h"
#include "passes/pass.h"

typedef LIST(LoopPlan*) LoopPlans;

// A loop that isn't understood is left out, with a remark from the running pass.
LoopPlans loops_over_arrays(Job* job);
LoopPlans loops_on_device(Job* job);
