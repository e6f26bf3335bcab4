#include "ir/induction.h"

static Value no_stride; // marks a value that is known to have none

static Value* zero_stride(const Value* value) {
  return value_constant(value->sort == SORT_U32 ? SORT_U32 : SORT_U64, 0);
}

static Value* stride_of_product(Induction* induction, Value* value) {
  int varying = loop_is_invariant(induction->loop, value->args[0]);
  if (!loop_is_invariant(induction->loop, value->args[!varying])) return NULL;
  if (value->op == OP_SHIFT_LEFT && varying) return NULL;
  Value* stride = induction_stride(induction, value->args[varying]);
  return stride ? value_binary(value->op, stride, value->args[!varying]) : NULL;
}

static Value* derive_stride(Induction* induction, Value* value) {
  if (value->op == OP_MULTIPLY || value->op == OP_SHIFT_LEFT)
    return stride_of_product(induction, value);
  bool chooses = value->op == OP_SELECT && loop_is_invariant(induction->loop, value->args[0]);
  bool narrows =
      value->op == OP_CONVERT && value->sort == SORT_U32 && value->args[0]->sort == SORT_U64;
  bool complements = value->op == OP_XOR && value_is(value->args[1], UINT64_MAX);
  bool adds = value->op == OP_ADD || value->op == OP_SUBTRACT || value->op == OP_ADVANCE;
  if (!chooses && !narrows && !complements && !adds) return NULL;

  Value* first = induction_stride(induction, value->args[chooses]);
  if (!first) return NULL;
  if (narrows) return value_convert(first, SORT_U32);
  if (complements) return value_binary(OP_SUBTRACT, zero_stride(value), first);
  Value* second = induction_stride(induction, value->args[chooses + 1]);
  if (!second) return NULL;
  if (chooses) return value_select(value->args[0], first, second);
  return value_binary(value->op == OP_SUBTRACT ? OP_SUBTRACT : OP_ADD, first, second);
}

Value* induction_stride(Induction* induction, Value* value) {
  if (value->sort == SORT_BOOL || value->sort == SORT_F32 || value->lanes > 1) return NULL;
  if (loop_is_invariant(induction->loop, value)) return zero_stride(value);
  Value* stride = map_get_at(&induction->strides, value);
  if (!stride) {
    stride = derive_stride(induction, value);
    map_put_at(&induction->strides, value, stride ? stride : &no_stride);
  }
  return stride == &no_stride ? NULL : stride;
}

// `next` is `carried` plus an invariant if it grows one for one with it and with nothing else.
static Value* stride_of_carried(const Statement* loop, Value* carried, Value* next) {
  if (carried->sort != SORT_U32 && carried->sort != SORT_U64) return NULL;
  Induction alone = {.loop = loop};
  map_put_at(&alone.strides, carried, value_constant(carried->sort, 1));
  const Value* growth = induction_stride(&alone, next);
  if (!growth || !value_is(growth, 1)) return NULL;
  Map at_zero = {0};
  map_put_at(&at_zero, carried, value_constant(carried->sort, 0));
  return value_substitute(next, &at_zero);
}

Induction induction_of(const Statement* loop) {
  Induction induction = {.loop = loop};
  if (loop->counter) map_put_at(&induction.strides, loop->counter, value_constant(SORT_U64, 1));
  if (!block_falls_through(loop->body)) return induction;
  for (int i = 0; i < loop->carried.count; i++) {
    Value* carried = loop->carried.items[i];
    Value* stride = stride_of_carried(loop, carried, LIST_LAST(loop->body)->args.items[i]);
    if (stride) map_put_at(&induction.strides, carried, stride);
  }
  return induction;
}

bool statement_is_guard(const Statement* statement) {
  return statement->kind == STATEMENT_IF && !block_falls_through(statement->body) &&
         statement->otherwise.count == 1 && block_falls_through(statement->otherwise);
}

static bool has_stride(Induction* induction, Value* value, int64_t expected) {
  const Value* stride = induction_stride(induction, value);
  return stride && value_is(stride, (uint64_t)expected);
}

// `to` less `from`, or 0 if that is negative.
static Value* distance_up(Value* from, Value* to) {
  return value_select(value_binary(OP_LESS, from, to), value_binary(OP_SUBTRACT, to, from),
                      value_constant(from->sort, 0));
}

static Value* steps_until(Induction* induction, Value* condition) {
  bool is_negated = condition->op == OP_NOT;
  const Value* test = is_negated ? condition->args[0] : condition;
  if (test->op != OP_EQUAL && test->op != OP_LESS) return NULL;
  Value *left = test->args[0], *right = test->args[1];
  if (test->op == OP_EQUAL && !is_negated && left->sort != SORT_F32 && left->sort != SORT_BOOL) {
    Value* gap = value_binary(OP_SUBTRACT, left, right);
    if (has_stride(induction, gap, -1)) return gap;
    return has_stride(induction, gap, 1) ? value_binary(OP_SUBTRACT, right, left) : NULL;
  }
  if (test->op != OP_LESS) return NULL;
  // Until a counter reaches a bound, or passes it. The second count is one short, which is safe.
  if (is_negated && has_stride(induction, left, 1) && has_stride(induction, right, 0))
    return distance_up(left, right);
  if (!is_negated && has_stride(induction, left, 0) && has_stride(induction, right, 1))
    return distance_up(right, left);
  return NULL;
}

CountedExits induction_exits(Induction* induction) {
  CountedExits exits = {0};
  FOR_EACH(statement, induction->loop->body) {
    if (!statement_is_guard(statement)) continue;
    Value* condition = statement->args.items[0];
    Value* steps = steps_until(induction, condition);
    if (steps) LIST_PUSH(&exits, (CountedExit){condition, value_convert(steps, SORT_U64)});
  }
  return exits;
}
