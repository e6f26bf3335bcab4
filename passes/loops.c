#include "passes/loops.h"

#include "base/arena.h"
#include "emit/print_loop.h"

// What a loop's fast paths come to in bytes of C, and their share of the input.
enum { BYTES_A_LOOP = 1500, BYTES_AN_OPERATION = 80, ALLOWED_PERCENT = 12 };

typedef struct {
  LoopPlan** plans;     // by Definition.index
  bool* indexes_arrays; // itself or through helpers that don't loop
} Loops;

static void* make_loops(Job* job) {
  Definitions all = job->program->definitions, found = {0};
  Loops* loops = NEW(Loops);
  loops->plans = NEW_ARRAY(LoopPlan*, all.count);
  loops->indexes_arrays = NEW_ARRAY(bool, all.count);
  FOR_EACH(definition, all) {
    loops->indexes_arrays[definition->index] = definition_mentions(definition, "blk_at");
    if (loops->indexes_arrays[definition->index]) LIST_PUSH(&found, definition);
  }
  for (int i = 0; i < found.count; i++) {
    if (found.items[i]->loops || found.items[i]->kind != DEFINITION_SPIN) continue;
    FOR_EACH(caller, found.items[i]->callers) {
      if (!loops->indexes_arrays[caller->index]) LIST_PUSH(&found, caller);
      loops->indexes_arrays[caller->index] = true;
    }
  }
  return loops;
}

static void print_loops(Job* job, void* state) {
  const Loops* loops = state;
  FOR_EACH(definition, job->program->definitions) {
    LoopPlan* plan = loops->plans[definition->index];
    if (plan && plan->head) print_loop_plan(&job->edits, job->program, plan);
  }
}

static void prefetch(Program* program, Definitions definitions) {
  Definitions needed = {0};
  FOR_EACH(definition, definitions) {
    LIST_PUSH(&needed, definition);
    // The callers show which parameters are addresses.
    if (!program->shares_arrays || definition->kind != DEFINITION_SPIN) continue;
    FOR_EACH(caller, definition->callers) LIST_PUSH(&needed, caller);
  }
  program_prefetch(program, needed);
}

static LoopPlans plans_of(Job* job, bool over_arrays) {
  Loops* loops = job_shared(job, "loops", make_loops, print_loops);
  Definitions chosen = {0};
  FOR_EACH(definition, job->program->definitions) {
    bool is_wanted = over_arrays ? loops->indexes_arrays[definition->index] : definition->on_device;
    if (definition->loops && is_wanted && job_may_change(job, definition))
      LIST_PUSH(&chosen, definition);
  }
  prefetch(job->program, chosen);
  LoopPlans understood = {0};
  FOR_EACH(definition, chosen) {
    LoopPlan** plan = &loops->plans[definition->index];
    if (!*plan) *plan = loop_plan_of(job->program, definition);
    // A def that calls itself under a frame jumps to its head too, but that is no loop.
    if ((*plan)->head)
      LIST_PUSH(&understood, *plan);
    else if (!definition_mentions(definition, "WL_PUSHN"))
      remark_missed(job, definition, 1, "loop left alone: %s", (*plan)->why_not);
  }
  return understood;
}

static void find_inner_loop(Statement* statement, void* found) {
  *(bool*)found |= statement->kind == STATEMENT_SPIN && statement->callee->loops;
}

// Innermost loops have the first claim on the allowance.
LoopPlans loops_over_arrays(Job* job) {
  LoopPlans all = plans_of(job, true), chosen = {0};
  int allowance = job_allowance(job, ALLOWED_PERCENT);
  for (int outer = 0; outer < 2; outer++) {
    FOR_EACH(plan, all) {
      bool is_outer = false;
      block_walk(plan->step, find_inner_loop, &is_outer);
      if (is_outer != outer) continue;
      int bytes = BYTES_A_LOOP + BYTES_AN_OPERATION * plan->operations;
      plan->is_too_dear = bytes > allowance;
      if (!plan->is_too_dear) allowance -= bytes;
    }
  }
  FOR_EACH(plan, all) {
    if (!plan->is_too_dear)
      LIST_PUSH(&chosen, plan);
    else
      remark_missed(job, plan->definition, plan->wraps.count,
                    "loop left alone: more fast paths would slow this program's build too much");
  }
  return chosen;
}

LoopPlans loops_on_device(Job* job) { return plans_of(job, false); }
