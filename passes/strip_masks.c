// Takes the masks off the indices that move by a fixed stride.
//
// In front of each stretch of steps, the program works out how many it can take before any such
// index wraps (ir/stream.h), and takes that many without masks. The step that wraps runs as Bend
// wrote it, so every index still names the cell that it did.
#include "passes/loops.h"

static void strip(Job* job, LoopPlan* plan) {
  int stripped = 0, on_varying_array = 0, irregular = 0;
  FOR_EACH(wrap, plan->wraps) {
    Value* stride = induction_stride(&plan->induction, wrap->args[0]);
    if (!loop_is_invariant(plan->loop, wrap->args[1])) {
      on_varying_array++;
    } else if (!stride || stride_scatters(stride)) {
      irregular++;
    } else {
      stripped++;
      if (loop_is_invariant(plan->loop, wrap))
        LIST_PUSH(&plan->hoisted, wrap);
      else
        streams_add(&plan->streams, wrap, stride);
    }
  }
  if (stripped)
    remark_applied(job, plan->definition, stripped, "%s stripped", plural(stripped, "mask"));
  if (on_varying_array) {
    remark_missed(job, plan->definition, on_varying_array,
                  "%s kept: the array changes from step to step; pass it round the loop in the "
                  "same place",
                  plural(on_varying_array, "mask"));
  }
  if (irregular) {
    remark_missed(job, plan->definition, irregular,
                  "%s kept: the index doesn't move by a small, fixed stride; where it could, carry "
                  "it as a parameter and add the stride to it in every step",
                  plural(irregular, "mask"));
  }
}

static void run(Job* job) {
  LoopPlans plans = loops_over_arrays(job);
  FOR_EACH(plan, plans) strip(job, plan);
}

const Pass strip_masks_pass = {
    .name = "strip-masks",
    .summary = "run the steps that don't wrap as counted loops over plain pointers",
    .default_for = TARGET_ALL,
    .needs = "words arrays loops",
    .run = run,
};
