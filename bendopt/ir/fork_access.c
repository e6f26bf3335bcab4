#include "ir/fork_access.h"

#include "base/arena.h"
#include "ir/induction.h"

static Value* u32_constant(uint64_t bits) { return value_constant(SORT_U32, bits & UINT32_MAX); }

static void add_summand(Sum* sum, Value* part, Value* factor) {
  for (int i = 0; i < sum->summands.count; i++) {
    Summand* summand = &sum->summands.items[i];
    if (summand->part != part) continue;
    summand->factor = value_binary(OP_ADD, summand->factor, factor);
    return;
  }
  LIST_PUSH(&sum->summands, (Summand){part, factor});
}

typedef struct {
  const ForkTree* tree;
  FactorTest* is_factor;
  int budget; // values are a graph, which this walks as a tree
  Sum sum;
} Summing;

static Value* times(Value* factor, Value* other) {
  return value_binary(OP_MULTIPLY, factor, value_convert(other, SORT_U32));
}

static void add_value(Summing* summing, Value* value, Value* factor);

// False if `value` is no sum or multiple of its arguments.
static bool add_arguments(Summing* summing, Value* value, Value* factor) {
  Value *left = value->args[0], *right = value->args[value->arg_count - 1];
  Value* zero = u32_constant(0);
  bool is_scaled = value->arg_count == 2 && summing->is_factor(summing->tree, right);
  if (value->op == OP_ADD || value->op == OP_SUBTRACT) {
    add_value(summing, left, factor);
    add_value(summing, right,
              value->op == OP_ADD ? factor : value_binary(OP_SUBTRACT, zero, factor));
  } else if (value->op == OP_MULTIPLY && is_scaled) {
    add_value(summing, left, times(factor, right));
  } else if (value->op == OP_MULTIPLY && summing->is_factor(summing->tree, left)) {
    add_value(summing, right, times(factor, left));
  } else if (value->op == OP_SHIFT_LEFT && is_scaled) {
    Value* power = value_binary(OP_SHIFT_LEFT, value_constant(value->sort, 1), right);
    add_value(summing, left, times(factor, power));
  } else if (value->op == OP_CONVERT && (left->sort == SORT_U32 || left->sort == SORT_U64)) {
    add_value(summing, left, factor);
  } else if (value->op == OP_SELECT && summing->is_factor(summing->tree, left)) {
    add_value(summing, value->args[1], value_select(left, factor, zero));
    add_value(summing, right, value_select(left, zero, factor));
  } else {
    return false;
  }
  return true;
}

static void add_value(Summing* summing, Value* value, Value* factor) {
  Sum* sum = &summing->sum;
  bool is_integer = value->sort == SORT_U32 || value->sort == SORT_U64;
  if (summing->is_factor(summing->tree, value))
    sum->constant = value_binary(OP_ADD, sum->constant, times(factor, value));
  else if (!is_integer || value->arg_count == 0 || --summing->budget < 0 ||
           !add_arguments(summing, value, factor))
    add_summand(sum, value, factor);
}

Sum sum_of(const ForkTree* tree, Value* value, FactorTest* is_factor) {
  Summing summing = {tree, is_factor, 200, {.constant = u32_constant(0)}};
  add_value(&summing, value, u32_constant(1));
  return summing.sum;
}

Value* sum_factor(Sum sum, const Value* part) {
  FOR_EACH(summand, sum.summands)
  if (summand.part == part) return summand.factor;
  return u32_constant(0);
}

Sum sum_difference(Sum left, Sum right) {
  Sum difference = {.constant = value_binary(OP_SUBTRACT, left.constant, right.constant)};
  FOR_EACH(summand, left.summands)
  if (summand.factor != sum_factor(right, summand.part))
    add_summand(&difference, summand.part, summand.factor);
  FOR_EACH(summand, right.summands)
  if (summand.factor != sum_factor(left, summand.part))
    add_summand(&difference, summand.part,
                value_binary(OP_SUBTRACT, u32_constant(0), summand.factor));
  return difference;
}

static bool block_leaves(Block block, bool counts_breaks) {
  FOR_EACH(statement, block) {
    bool inside = counts_breaks && statement->kind != STATEMENT_LOOP;
    if (statement->kind == STATEMENT_RETURN ||
        (statement->kind == STATEMENT_BREAK && counts_breaks) ||
        block_leaves(statement->body, inside) || block_leaves(statement->otherwise, inside))
      return true;
  }
  return false;
}

static SteppedLoop* step_by(const Statement* loop, int counter) {
  Value* count = loop->carried.items[counter];
  Value* is_done = value_binary(OP_EQUAL, count, value_constant(count->sort, 0));
  Map going = {0}, ending = {0}, at_step = {0};
  map_put_at(&going, is_done, value_constant(SORT_BOOL, 0));
  map_put_at(&ending, is_done, value_constant(SORT_BOOL, 1));
  SteppedLoop* stepped = NEW(SteppedLoop);
  Block body = {0};
  if (!block_copy(&body, loop->body, &going, NULL) || block_leaves(body, true) ||
      block_copy(&stepped->exit, loop->body, &ending, NULL))
    return NULL;
  Induction induction = induction_of(loop);
  Value* down = induction_stride(&induction, count);
  if (!down || !value_is(down, sort_maximum(count->sort))) return NULL;

  stepped->count = value_convert(loop->args.items[counter], SORT_U64);
  stepped->step = value_variable(SORT_U32);
  for (int i = 0; i < loop->carried.count; i++) {
    Value* carried = loop->carried.items[i];
    Value* stride = carried->sort == SORT_U32 || carried->sort == SORT_U64
                        ? induction_stride(&induction, carried)
                        : NULL;
    Value* way =
        stride ? value_binary(OP_MULTIPLY, value_convert(stepped->step, carried->sort), stride)
               : NULL;
    Value* now = way ? value_binary(OP_ADD, loop->args.items[i], way) : value_like(carried);
    map_put_at(&at_step, carried, now);
    if (!way) LIST_PUSH(&stepped->rest, now);
  }
  block_copy(&stepped->body, body, &at_step, NULL);
  return stepped;
}

SteppedLoop* stepped_loop_of(const Statement* loop) {
  FOR_EACH(test, loop->body) {
    if (test->kind != STATEMENT_IF || loop->counter) continue;
    const Value* condition = test->args.items[0];
    if (condition->op == OP_NOT) condition = condition->args[0];
    int counter = condition->op == OP_EQUAL ? values_find(loop->carried, condition->args[0]) : -1;
    return counter >= 0 && condition->args[0]->sort != SORT_F32 ? step_by(loop, counter) : NULL;
  }
  return NULL;
}

static bool is_constant(const ForkTree* tree, Value* value) {
  (void)tree;
  return value->op == OP_CONSTANT;
}

// A cell of 2^k words starts at `(index & mask) << k`.
static void find_cell(const ForkTree* tree, Access* access, Value* offset) {
  Sum sum = sum_of(tree, offset, is_constant);
  const Value* wrap = sum.summands.count == 1 ? sum.summands.items[0].part : NULL;
  if (!wrap || wrap->op != OP_WRAP) return;
  Value* mask = wrap->args[1];
  if (mask->op != OP_MASK || mask->args[0] != access->handle) return;
  uint64_t words = UINT64_C(1) << mask->constant;
  if (!value_is(sum.summands.items[0].factor, words) || sum.constant->constant >= words) return;
  access->mask = mask;
  access->index = sum_of(tree, wrap->args[0], fork_tree_is_uniform);
}

static void add_access(const ForkTree* tree, Accesses* accesses, Value* place, bool writes) {
  Value* offset = value_constant(SORT_U64, 0);
  for (; place->op == OP_ADVANCE; place = place->args[0])
    offset = value_binary(OP_ADD, offset, place->args[1]);
  if (place->op == OP_CELLS) place = place->args[0];
  Access access = {.handle = place->op == OP_LOCATION ? place->args[0] : NULL, .writes = writes};
  if (!access.handle || !fork_tree_is_uniform(tree, access.handle)) {
    accesses->why = "a leaf reaches memory other than the arrays that all leaves share";
    return;
  }
  find_cell(tree, &access, offset);
  LIST_PUSH(&accesses->all, access);
}

static void add_accesses(const ForkTree* tree, Accesses* accesses, Block block) {
  FOR_EACH(statement, block) {
    SteppedLoop* loop = statement->kind == STATEMENT_LOOP ? stepped_loop_of(statement) : NULL;
    if (loop) {
      LIST_PUSH(&accesses->loops, loop);
      add_accesses(tree, accesses, loop->body);
      add_accesses(tree, accesses, loop->exit);
    } else if (statement->kind == STATEMENT_IF || statement->kind == STATEMENT_LOOP) {
      add_accesses(tree, accesses, statement->body);
      add_accesses(tree, accesses, statement->otherwise);
    } else if (statement->kind == STATEMENT_LOAD || statement->kind == STATEMENT_STORE) {
      add_access(tree, accesses, statement->args.items[0], statement->kind == STATEMENT_STORE);
    } else if (statement_effects(statement) & ~EFFECT_FAILS) {
      accesses->why = "a leaf allocates, frees or uses an atomic";
    }
  }
}

Accesses accesses_of(const ForkTree* tree, Block block) {
  Accesses accesses = {0};
  add_accesses(tree, &accesses, block);
  return accesses;
}
