// simd-leaves: runs neighbouring leaves of a thread's subtree in the lanes of AVX2 vectors, as a
// gang. Where the leaves all take one path, each lane runs a whole subtree, joins included.
//
// It is safe because forked calls are independent, and each lane does its leaf's operations in
// their order, rounded as they were. A lane that is off loads, stores and fails nothing. Leaves
// that write an array run together only behind a guard that their cells are apart. Joins keep
// their operands.
#include "passes/trees/flat.h"
#include "passes/trees/gang.h"
#include "passes/trees/plan.h"

enum { LEAST_SHARE = 2 * GANG_LEAST_SIZE };

// The gang and the scalar code behind it must take the same arguments and give the same words.
static bool is_interchangeable(const ForkTree* tree, const ForkTree* other) {
  if (tree->word_count != other->word_count) return false;
  for (int i = 0; i < tree->parameters.count; i++)
    if (tree->roles[i] != other->roles[i]) return false;
  for (int k = 0; k < tree->result_count; k++)
    if (!tree->fixed_results.items[k] != !other->fixed_results.items[k]) return false;
  return true;
}

static const char* plan_gang(Job* job, TreePlans* plans, TreePlan* plan, int share) {
  if (!tree_plan_open(job, plans, plan, LEAST_SHARE) || plans->allowance < LEAST_SHARE)
    return tree_plan_obstacle(plan);
  const char* why = NULL;
  FlowOptions options = {.inlines_loops = true};
  const ForkTree* tree = fork_tree_of(job->program, plan->definition, options, &why);
  if (!tree) return why;
  int scalar_size = plan->is_flattened ? 0 : flat_size(plan->tree);
  Gang* gang = gang_of(tree, plan->prefix, share - scalar_size, &why);
  if (!gang) return why;
  if (!tree_plans_afford(plans, gang->size + scalar_size, 0)) return TREES_TOO_MANY;
  if (!is_interchangeable(tree, plan->tree)) plan->tree = tree;
  plan->gang = gang;
  return NULL;
}

static void run(Job* job) {
  TreePlans* plans = tree_plans(job);
  int waiting = 0;
  FOR_EACH(plan, plans->plans) waiting += !plan->obstacle;
  FOR_EACH(plan, plans->plans) {
    // Narrower gangs for all are better than wide ones for the first few.
    int share = waiting ? plans->allowance / waiting : 0;
    waiting -= !plan->obstacle;
    const char* why = plan_gang(job, plans, plan, share > LEAST_SHARE ? share : LEAST_SHARE);
    const Gang* gang = plan->gang;
    if (why)
      remark_missed(job, plan->definition, 1, "leaves stay scalar: %s", why);
    else
      remark_applied(job, plan->definition, 1, "%d %s at a time, in %s%s", gang->members,
                     gang->runs_subtrees ? "subtrees" : "leaves",
                     plural(gang->code.registers, "vector"),
                     value_is(gang->guard, true) ? "" : ", where their cells are apart");
  }
}

const Pass simd_leaves_pass = {
    .name = "simd-leaves",
    .summary = "run neighbouring leaves of a fork tree in SIMD lanes",
    .default_for = TARGET_ALL,
    .needs = TREES_NEED,
    .run = run,
};
