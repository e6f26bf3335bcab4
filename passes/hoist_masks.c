// Computes an array's address and mask once, in front of the loop that uses it.
//
// Both follow from the handle alone: a block never moves or changes size, and a shared handle's
// count cell keeps its target for as long as the handle lives. So they are invariant wherever the
// handle is, which the flow shows through any helpers and address chains.
#include "passes/loops.h"

typedef struct {
  LoopPlan* plan;
  Values locations;
} Hoisting;

static void find_location(Value* value, void* context) {
  Hoisting* hoisting = context;
  if (value->op != OP_CELLS || !loop_is_invariant(hoisting->plan->loop, value)) return;
  // Only the arrays that the steps index: an exit's own accesses run once anyway.
  FOR_EACH(hoisted, hoisting->plan->hoisted) {
    if (value->args[0] != value_location(hoisted->args[0])) continue;
    LIST_PUSH(&hoisting->locations, value);
    return;
  }
}

static void hoist(Job* job, LoopPlan* plan) {
  int varying = 0;
  FOR_EACH(wrap, plan->wraps) {
    Value* mask = wrap->args[1];
    if (!loop_is_invariant(plan->loop, mask))
      varying++;
    else if (values_find(plan->hoisted, mask) < 0)
      LIST_PUSH(&plan->hoisted, mask);
  }
  if (plan->hoisted.count) {
    remark_applied(job, plan->definition, plan->wraps.count - varying,
                   "address and mask of %s computed once", plural(plan->hoisted.count, "array"));
  }
  if (varying) {
    remark_missed(job, plan->definition, varying,
                  "%s of an array that changes from step to step; pass each array round the loop "
                  "in the same place, and swap arrays outside it",
                  plural(varying, "mask"));
  }
  Hoisting hoisting = {.plan = plan};
  block_walk_values(plan->loop->body, find_location, &hoisting);
  FOR_EACH(location, hoisting.locations) LIST_PUSH(&plan->hoisted, location);
}

static void run(Job* job) {
  LoopPlans plans = loops_over_arrays(job);
  FOR_EACH(plan, plans) hoist(job, plan);
}

const Pass hoist_masks_pass = {
    .name = "hoist-masks",
    .summary = "compute each array's address and mask once per loop",
    .default_for = TARGET_ALL,
    .needs = "words arrays loops",
    .run = run,
};
