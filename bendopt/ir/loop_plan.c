#include "ir/loop_plan.h"

#include "base/arena.h"
#include "base/text.h"

enum {
  LONGEST_STRETCH = 1 << 30, // its counter is an int
  // Setting up a stretch is worth a few dozen operations, which a short loop must not notice.
  LEAST_OPERATIONS = 2048,
  FEWEST_STEPS = 16,
  MOST_LEAST_STEPS = 128,
  MOST_COPIES = 32,
  MOST_UNROLLED_OPERATIONS = 192,
};

static void collect_wrap(Value* value, void* wraps) {
  if (value->op == OP_WRAP) LIST_PUSH((Values*)wraps, value);
}

// The statements of a step, less the arms that leave the loop.
static Block staying_part(Block block) {
  Block staying = {0};
  FOR_EACH(statement, block) {
    Statement* copy = NEW(Statement);
    *copy = *statement;
    copy->body = block_falls_through(copy->body) ? staying_part(copy->body) : (Block){0};
    copy->otherwise = staying_part(copy->otherwise);
    LIST_PUSH(&staying, copy);
  }
  return staying;
}

static bool is_counted(const LoopPlan* plan, const Statement* statement) {
  FOR_EACH(exit, plan->exits) {
    if (statement_is_guard(statement) && statement->args.items[0] == exit.condition) return true;
  }
  return false;
}

static void find_return(Statement* statement, void* found) {
  *(bool*)found |= statement->kind == STATEMENT_RETURN;
}

LoopPlan* loop_plan_of(Program* program, Definition* definition) {
  LoopPlan* plan = NEW(LoopPlan);
  plan->definition = definition;
  plan->head = flow_of_loop(program, definition, &plan->why_not);
  if (!plan->head) return plan;
  plan->loop = plan->head->flow->body.items[0];
  plan->induction = induction_of(plan->loop);
  plan->exits = induction_exits(&plan->induction);
  FOR_EACH(statement, plan->loop->body) {
    if (!is_counted(plan, statement))
      block_walk((Block){.items = &statement, .count = 1}, find_return, &plan->exits_early);
  }
  plan->step = staying_part(plan->loop->body);
  plan->operations = block_operations(plan->step);
  block_walk_values(plan->step, collect_wrap, &plan->wraps);
  return plan;
}

// The replacements that turn the original step into one that starts from `carried`.
static Map starting_from(const LoopPlan* plan, Values carried) {
  Map replacements = {0};
  for (int i = 0; i < carried.count; i++)
    map_put_at(&replacements, plan->loop->carried.items[i], carried.items[i]);
  return replacements;
}

static Value* stretch_length(const LoopPlan* plan, Streams streams, Map* now, int longest) {
  Value* length = value_constant(SORT_U64, (uint64_t)longest);
  FOR_EACH(exit, plan->exits) length = value_minimum(length, value_substitute(exit.steps, now));
  FOR_EACH(stream, streams) {
    Value* room = value_substitute(stream_room(&stream), now);
    length = value_minimum(length, value_convert(room, SORT_U64));
  }
  return length;
}

// The carried values `steps` steps on: inductions follow from the count, the rest are `others`.
static Values carried_after(LoopPlan* plan, Values from, Value* steps, Values others) {
  Values carried = {0};
  for (int i = 0, other = 0; i < from.count; i++) {
    Value* stride = induction_stride(&plan->induction, plan->loop->carried.items[i]);
    Value* moved =
        stride ? value_binary(OP_MULTIPLY, value_convert(steps, stride->sort), stride) : NULL;
    LIST_PUSH(&carried,
              stride ? value_binary(OP_ADD, from.items[i], moved) : others.items[other++]);
  }
  return carried;
}

static Values without_inductions(LoopPlan* plan, Values carried) {
  Values others = {0};
  for (int i = 0; i < carried.count; i++)
    if (!induction_stride(&plan->induction, plan->loop->carried.items[i]))
      LIST_PUSH(&others, carried.items[i]);
  return others;
}

static Statement* add_stretch(LoopPlan* plan, Streams streams, Statement* outer, int longest) {
  Map now = starting_from(plan, outer->carried);
  Value* length = stretch_length(plan, streams, &now, longest);
  Values starts = {0};
  FOR_EACH(stream, streams) LIST_PUSH(&starts, value_substitute(stream_start(&stream), &now));
  block_add(&outer->body, STATEMENT_LET, starts);

  Statement* stretch =
      block_add(&outer->body, STATEMENT_LOOP, without_inductions(plan, outer->carried));
  stretch->first_id = value_next_id();
  stretch->counter = value_bounded_variable(SORT_U64, LONGEST_STRETCH);
  stretch->start = value_constant(SORT_U64, 0);
  stretch->end = length;
  stretch->stride = 1;
  stretch->carried = values_like(stretch->args);

  Map step =
      starting_from(plan, carried_after(plan, outer->carried, stretch->counter, stretch->carried));
  FOR_EACH(exit, plan->exits) map_put_at(&step, exit.condition, value_constant(SORT_BOOL, false));
  for (int i = 0; i < streams.count; i++) {
    FOR_EACH(wrap, streams.items[i].wraps) {
      Value* cell = stream_cell(&streams.items[i], wrap, starts.items[i], stretch->counter);
      map_put_at(&step, value_convert(wrap, SORT_U64), cell);
      map_put_at(&step, wrap, value_convert(cell, SORT_U32));
    }
  }
  Values next = {0};
  if (block_copy(&stretch->body, plan->loop->body, &step, &next))
    block_add(&stretch->body, STATEMENT_YIELD, without_inductions(plan, next));
  stretch->results = values_like(stretch->carried);
  LIST_PUSH(&stretch->results, value_like(stretch->counter));
  return stretch;
}

// The step after a stretch. Where only the one counted exit can have ended that, it is that exit.
static bool add_single_step(LoopPlan* plan, Block* block, Values carried, bool may_wrap,
                            Values* next) {
  Map step = starting_from(plan, carried);
  if (!may_wrap && plan->exits.count == 1 && plan->exits.items[0].condition->op == OP_EQUAL)
    map_put_at(&step, plan->exits.items[0].condition, value_constant(SORT_BOOL, true));
  return block_copy(block, plan->loop->body, &step, next);
}

static void add_block_end(LoopPlan* plan, Statement* outer, const Statement* stretch,
                          Values carried, bool may_wrap) {
  Values next = carried;
  Value* is_short = value_with_constant(OP_LESS, stretch->end, (uint64_t)plan->block_steps);
  if (!value_is(is_short, false)) {
    Statement* branch = block_add(&outer->body, STATEMENT_IF, VALUES(is_short));
    if (add_single_step(plan, &branch->body, carried, may_wrap, &next))
      block_add(&branch->body, STATEMENT_YIELD, next);
    block_add(&branch->otherwise, STATEMENT_YIELD, carried);
    next = branch->results = values_like(outer->carried);
  }
  block_add(&outer->body, STATEMENT_POLL, (Values){0});
  block_add(&outer->body, STATEMENT_YIELD, next);
}

static int least_steps(const LoopPlan* plan, Side side) {
  int steps = side == SIDE_DEVICE ? FEWEST_STEPS : LEAST_OPERATIONS / (plan->operations + 1);
  return steps < FEWEST_STEPS ? FEWEST_STEPS : steps > MOST_LEAST_STEPS ? MOST_LEAST_STEPS : steps;
}

// A GPU lane pays for a branch in full, so a small step is repeated.
static const char* device_unrolling(const Statement* stretch) {
  if (block_effects(stretch->body) & ~(unsigned)(EFFECT_READS | EFFECT_WRITES)) return NULL;
  FOR_EACH(statement, stretch->body) {
    if (statement->kind == STATEMENT_SPIN || statement->kind == STATEMENT_IF) return NULL;
  }
  int copies = MOST_COPIES, operations = block_operations(stretch->body);
  while (copies > 1 && copies * operations > MOST_UNROLLED_OPERATIONS) copies /= 2;
  return copies > 4 ? string_format("#pragma unroll %d", copies) : NULL;
}

static LoopVersion* lower(LoopPlan* plan, Side side, Streams streams) {
  bool has_blocks = side == SIDE_DEVICE && plan->block_steps;
  LoopVersion* version = NEW(LoopVersion);
  version->least_steps = least_steps(plan, side);
  Flow* flow = version->flow = NEW(Flow);
  *flow = *plan->head->flow;
  flow->body = (Block){0};
  block_add(&flow->body, STATEMENT_LET, plan->hoisted);
  Statement* outer = block_add(&flow->body, STATEMENT_LOOP, plan->loop->args);
  outer->first_id = value_next_id();
  outer->carried = values_like(plan->loop->carried);
  outer->polls = side == SIDE_DEVICE && !has_blocks;

  Values carried = outer->carried, next = {0};
  if (streams.count || has_blocks) {
    Statement* stretch =
        add_stretch(plan, streams, outer, has_blocks ? plan->block_steps : LONGEST_STRETCH);
    stretch->polls = outer->polls;
    if (has_blocks) stretch->pragma = device_unrolling(stretch);
    version->stretch = stretch;
    version->stretch_block = &outer->body;
    carried = carried_after(plan, carried, stretch->end, stretch->results);
  }
  if (has_blocks)
    add_block_end(plan, outer, version->stretch, carried, streams.count > 0);
  else if (add_single_step(plan, &outer->body, carried, true, &next))
    block_add(&outer->body, STATEMENT_YIELD, next);
  flow_prune(flow);
  return version;
}

LoopVersion* loop_plan_unmasked(LoopPlan* plan, Side side) {
  if (plan->streams.count && !plan->unmasked[side])
    plan->unmasked[side] = lower(plan, side, plan->streams);
  return plan->unmasked[side];
}

LoopVersion* loop_plan_masked(LoopPlan* plan, Side side) {
  bool differs = plan->hoisted.count || (side == SIDE_DEVICE && plan->block_steps);
  return differs ? lower(plan, side, (Streams){0}) : NULL;
}

static void require(Flow* guard, Value* condition) {
  if (value_is(condition, true)) return;
  block_add(&block_add_guard(&guard->body, value_not(condition))->body, STATEMENT_FAIL,
            (Values){0});
}

Flow* loop_plan_guard(LoopPlan* plan, Side side) {
  int steps = loop_plan_unmasked(plan, side)->least_steps;
  Flow* guard = NEW(Flow);
  guard->definition = plan->definition;
  guard->parameters = plan->head->flow->parameters;
  Map entry = starting_from(plan, plan->loop->args);
  FOR_EACH(exit, plan->exits) {
    require(guard, value_binary(OP_LESS_EQUAL, value_constant(SORT_U64, (uint64_t)steps),
                                value_substitute(exit.steps, &entry)));
  }
  Values required = {0};
  FOR_EACH(stream, plan->streams) {
    Value* is_long = stream_is_long(&stream, steps);
    if (values_find(required, is_long) < 0) LIST_PUSH(&required, is_long);
  }
  FOR_EACH(condition, required) require(guard, condition);
  block_add(&guard->body, STATEMENT_RETURN, (Values){0});
  return guard;
}
