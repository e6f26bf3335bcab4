// flatten-forks: where one thread has a subtree to itself, runs it as plain C recursion, with the
// lowest levels written out. Bend's frames, its jumps through a table and the counting of shared
// arrays are gone.
//
// It is safe because the leaves and joins are the def's own and run in the def's own order. The C
// stack grows by one frame a level, and a tree too deep ever to finish goes to the original code.
#include "passes/trees/flat.h"
#include "passes/trees/plan.h"

static void run(Job* job) {
  TreePlans* plans = tree_plans(job);
  int spared = plans->allowance / 2; // for gangs, which gain more
  FOR_EACH(plan, plans->plans) {
    const ForkTree* tree = tree_plan_open(job, plans, plan, spared + FLAT_LEAST_SIZE);
    plan->is_flattened = tree && tree_plans_afford(plans, flat_size(tree), spared);
    if (plan->is_flattened)
      remark_applied(job, plan->definition, 1, "a thread runs its subtrees as plain C");
    else
      remark_missed(job, plan->definition, 1, "not flattened: %s", tree_plan_obstacle(plan));
  }
}

const Pass flatten_forks_pass = {
    .name = "flatten-forks",
    .summary = "run a thread's share of a fork tree as plain C",
    .default_for = TARGET_ALL,
    .needs = TREES_NEED,
    .run = run,
};
