// Makes vector code of the stretches that strip-masks leaves.
//
// On the host, accumulators that don't depend on each other become lanes (pack.c), and any other
// loop over dense arrays is left to clang's vectorizer, with the arrays shown to be apart
// (unalias.c). On the device, loads are made early and wide (widen.c). Each form runs under a check
// made in front of the stretch, with the scalar stretch behind it, and none reorders a float.
#include "passes/loops.h"
#include "passes/vectorize/pack.h"
#include "passes/vectorize/unalias.h"
#include "passes/vectorize/widen.h"

// Vectors gain so much a step that they pay for their set-up sooner than scalar code does.
enum { LEAST_VECTOR_STEPS = 32 };

static const char ONLY_LEFTOVERS[] = "#pragma clang loop vectorize(disable) unroll(disable)";

static const char* why_scalar(const Stretch* stretch, const Carried* carried) {
  if (!carried->only_reduces)
    return "each step needs the result of the one before; keep several sums that don't depend on "
           "each other";
  if (stretch->loads_last_store) return "each step reads a cell that the one before wrote";
  return stretch->is_dense ? NULL : "its cells are not side by side; index them in order";
}

static const char* vectorize_host(LoopPlan* plan, Strings* done) {
  LoopVersion* version = loop_plan_unmasked(plan, SIDE_HOST);
  Stretch stretch;
  const char* why_not = stretch_read(&stretch, version);
  if (why_not) return why_not;
  Carried carried = carried_of(&stretch);
  why_not = why_scalar(&stretch, &carried);
  int packed = why_not ? pack_accumulators(&stretch, &carried) : 0;
  if (packed) LIST_PUSH(done, string_format("%s in vectors", plural(packed, "accumulator")));
  if (!why_not) LIST_PUSH(done, "steps open to vectors");
  bool may_overlap = stretch.written.count && stretch.blocks.count > 1;
  if (may_overlap) {
    unalias_stretch(&stretch, string_format("bendopt_apart_%s", plan->definition->name));
    LIST_PUSH(done, string_format("%s checked for overlap", plural(stretch.blocks.count, "array")));
  }
  if (stretch.loads_last_store)
    LIST_PUSH(done, "a stored value left in a register for the next step");
  if (packed || may_overlap) stretch.loop->pragma = ONLY_LEFTOVERS;
  version->uses_vectors = packed || !why_not;
  if (version->uses_vectors && version->least_steps > LEAST_VECTOR_STEPS)
    version->least_steps = LEAST_VECTOR_STEPS;
  flow_prune(version->flow);
  return version->uses_vectors ? NULL : why_not;
}

static void vectorize_device(LoopPlan* plan, Strings* done) {
  LoopVersion* version = loop_plan_unmasked(plan, SIDE_DEVICE);
  Stretch stretch;
  if (stretch_read(&stretch, version) || !widen_loads(&stretch)) return;
  flow_prune(version->flow);
  LIST_PUSH(done, "loads ahead of their use on the GPU");
}

static void run(Job* job) {
  LoopPlans plans = loops_over_arrays(job);
  FOR_EACH(plan, plans) {
    if (!plan->streams.count) {
      const char* why_not = strings_have(job->passes, "strip-masks")
                                ? "all its indices keep their masks"
                                : "its indices have masks; add strip-masks to the passes";
      if (plan->wraps.count) remark_missed(job, plan->definition, 1, "no vectors: %s", why_not);
      continue;
    }
    Strings done = {0};
    const char* why_not = vectorize_host(plan, &done);
    if (plan->definition->on_device) vectorize_device(plan, &done);
    if (done.count) remark_applied(job, plan->definition, 1, "%s", strings_join(done, ", "));
    if (why_not) remark_missed(job, plan->definition, 1, "no vectors: %s", why_not);
  }
}

const Pass vectorize_pass = {
    .name = "vectorize",
    .summary = "run array loops in vectors, chosen for the running CPU",
    .default_for = TARGET_ALL,
    .needs = "words arrays loops",
    .run = run,
};
