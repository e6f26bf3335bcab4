#include "compare/loop_costs.h"

#include "base/arena.h"

enum { CEILING = 1000000000, DEEPEST_HELPER = 1000 };

static const struct {
  const char* callee;
  Cost cost;
} PRICED_CALLS[] = {
    {"blk_at", COST_MASKS},
    {"heap_alloc", COST_ALLOCATIONS},
    {"blk_new", COST_ALLOCATIONS},
    {"blk_copy", COST_ALLOCATIONS},
    {"blk_node", COST_ALLOCATIONS},
    {"blk_half", COST_ALLOCATIONS},
    {"term_keep", COST_COUNT_OPERATIONS},
    {"blk_keep", COST_COUNT_OPERATIONS},
    {"rfc_seal", COST_COUNT_OPERATIONS},
    {"ctr_take", COST_COUNT_OPERATIONS},
    {"term_sink", COST_COUNT_OPERATIONS},
    {"term_drop", COST_COUNT_OPERATIONS},
};

typedef struct {
  Listing* listing;
  int costs[COSTS];
  Definitions helpers; // one for each call
  bool has_helpers_added;
} Tally;

struct LoopCosts {
  const Program* program;
  Tally* tallies; // by Definition.index
};

int cost_add(int count, int more) { return more > CEILING - count ? CEILING : count + more; }

LoopCosts* loop_costs_new(const Program* program) {
  LoopCosts* costs = NEW(LoopCosts);
  *costs = (LoopCosts){program, NEW_ARRAY(Tally, program->definitions.count)};
  return costs;
}

static void count_call(const Program* program, Tally* tally, const char* callee) {
  for (int i = 0; i < COUNT_OF(PRICED_CALLS); i++)
    tally->costs[PRICED_CALLS[i].cost] += string_is(callee, PRICED_CALLS[i].callee);
  Definition* helper = program_find(program, callee);
  if (helper && helper->kind == DEFINITION_SPIN && !helper->loops)
    LIST_PUSH(&tally->helpers, helper);
}

static void count_expression(const Program* program, Tally* tally, Expression* expression) {
  if (expression->is_counted) return;
  expression->is_counted = true;
  if (expression->callee) count_call(program, tally, expression->callee);
  FOR_EACH(operand, expression->operands) count_expression(program, tally, operand);
}

// Counts the steps from which the loop can go round again, and returns whether the first is one.
// A spin that doesn't loop is all part of its caller's step, so there every step counts.
static bool count_steps(const Program* program, Tally* tally, Steps steps, bool repeats,
                        bool counts_all) {
  for (int i = steps.count - 1; i >= 0; i--) {
    const Step* step = steps.items[i];
    if (step->kind == STEP_IF) {
      bool then_repeats = count_steps(program, tally, step->then, repeats, counts_all);
      repeats = count_steps(program, tally, step->otherwise, repeats, counts_all) || then_repeats;
    } else if (step->kind != STEP_PLAIN) {
      repeats = step->kind == STEP_AGAIN;
    }
    if (repeats || counts_all) count_expression(program, tally, step->expression);
  }
  return repeats;
}

void loop_costs_note(LoopCosts* costs, const Definition* definition, Listing* listing,
                     const Steps* steps) {
  Tally* tally = &costs->tallies[definition->index];
  tally->listing = listing;
  if (definition->kind == DEFINITION_SEGMENT && !definition->loops) return;
  if (steps) {
    count_steps(costs->program, tally, *steps, false, !definition->loops);
    return;
  }
  FOR_EACH(name, definition->mentions) count_call(costs->program, tally, name);
  FOR_EACH(callee, definition->callees) count_call(costs->program, tally, callee->name);
}

static const Tally* with_helpers(LoopCosts* costs, const Definition* definition, int depth) {
  Tally* tally = &costs->tallies[definition->index];
  if (tally->has_helpers_added || depth > DEEPEST_HELPER) return tally;
  tally->has_helpers_added = true;
  FOR_EACH(helper, tally->helpers) {
    const Tally* called = with_helpers(costs, helper, depth + 1);
    for (int cost = 0; cost < COSTS; cost++)
      tally->costs[cost] = cost_add(tally->costs[cost], called->costs[cost]);
  }
  return tally;
}

void loop_costs_finish(LoopCosts* costs) {
  FOR_EACH(definition, costs->program->definitions) {
    if (!definition->loops || definition->is_runtime) continue;
    const Tally* tally = with_helpers(costs, definition, 0);
    for (int cost = 0; cost < COSTS; cost++) tally->listing->costs[cost] = tally->costs[cost];
    // The host never polls, and WL_NSPIN polls between blocks of steps.
    tally->listing->costs[COST_POLLS] = costs->program->has_bangs && definition->on_device &&
                                        !definition_mentions(definition, "WL_NSPIN");
  }
}
