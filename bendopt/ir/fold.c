// Integer values are kept in one form, so that equal indices are the same pointer: arithmetic is
// as narrow as its operands, a constant is the last operand, and a constant addend is outermost.
#include "ir/fold.h"

#include <stddef.h>

static bool is_constant(const Value* value) { return value->op == OP_CONSTANT; }

static bool has_addend(const Value* value) {
  return value->op == OP_ADD && is_constant(value->args[1]);
}

static bool is_widened(const Value* value) {
  return value->op == OP_CONVERT && value->sort != SORT_F32 && value->args[0]->sort < value->sort;
}

static Value* truth(bool holds) { return value_constant(SORT_BOOL, holds); }

static unsigned shift_count(const Value* count) {
  return (unsigned)count->constant & (count->sort == SORT_U64 ? 63 : 31);
}

// The narrower sort that both values were widened from, or fit in if constant; else their own.
static Sort shared_narrow_sort(const Value* a, const Value* b) {
  const Value* widened = is_widened(a) ? a : b;
  const Value* other = widened == a ? b : a;
  if (!is_widened(widened)) return a->sort;
  Sort sort = widened->args[0]->sort;
  if (is_widened(other)) return other->args[0]->sort > sort ? other->args[0]->sort : sort;
  return is_constant(other) && other->constant <= sort_maximum(sort) ? sort : a->sort;
}

static uint64_t compute(Op op, const Value* left, const Value* right) {
  uint64_t a = left->constant, b = right->constant;
  switch (op) {
  case OP_ADD: return a + b;
  case OP_SUBTRACT: return a - b;
  case OP_MULTIPLY: return a * b;
  case OP_DIVIDE: return b ? a / b : 0;
  case OP_REMAINDER: return b ? a % b : 0;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_SHIFT_LEFT: return a << shift_count(right);
  case OP_SHIFT_RIGHT: return a >> shift_count(right);
  case OP_EQUAL: return a == b;
  case OP_LESS: return a < b;
  case OP_LESS_EQUAL: return a <= b;
  default: return a & b;
  }
}

static Value* fold_add(Value* a, Value* b) {
  if (value_is(b, 0)) return a;
  if (has_addend(a) && is_constant(b))
    return value_with_constant(OP_ADD, a->args[0], a->args[1]->constant + b->constant);
  if (has_addend(a)) return value_binary(OP_ADD, value_binary(OP_ADD, a->args[0], b), a->args[1]);
  if (has_addend(b)) return value_binary(OP_ADD, value_binary(OP_ADD, a, b->args[0]), b->args[1]);
  return NULL;
}

static Value* fold_subtract(Value* a, Value* b) {
  if (a == b) return value_constant(a->sort, 0);
  if (is_constant(b)) return value_with_constant(OP_ADD, a, -b->constant);
  if (has_addend(a))
    return value_binary(OP_ADD, value_binary(OP_SUBTRACT, a->args[0], b), a->args[1]);
  if (has_addend(b))
    return value_binary(OP_SUBTRACT, value_binary(OP_SUBTRACT, a, b->args[0]), b->args[1]);
  if (a->op == OP_ADD && (a->args[0] == b || a->args[1] == b)) return a->args[a->args[0] == b];
  return NULL;
}

// A product or a left shift.
static Value* fold_scale(Op op, Value* a, Value* b) {
  if (value_is(a, 0)) return a;
  if (!is_constant(b)) return NULL;
  if (op == OP_MULTIPLY && b->constant == 0) return b;
  if (op == OP_MULTIPLY ? b->constant == 1 : shift_count(b) == 0) return a;
  if (!has_addend(a)) return NULL;
  return value_binary(OP_ADD, value_binary(op, a->args[0], b), value_binary(op, a->args[1], b));
}

static bool is_low_mask(uint64_t bits) { return (bits & (bits + 1)) == 0; }

static Value* fold_bitwise(Op op, Value* a, Value* b) {
  if (a == b) return op == OP_XOR ? value_constant(a->sort, 0) : a;
  if (value_is(b, 0)) return op == OP_AND ? b : a;
  if (op == OP_AND && is_constant(b) && is_low_mask(b->constant) && a->limit <= b->constant)
    return a;
  if (a->sort == SORT_BOOL && is_constant(b)) return op == OP_OR ? b : value_not(a);
  Sort narrow = shared_narrow_sort(a, b);
  if (narrow == a->sort) return NULL;
  return value_convert(value_binary(op, value_convert(a, narrow), value_convert(b, narrow)),
                       a->sort);
}

static Value* fold_comparison(Op op, Value* a, Value* b) {
  if (op == OP_LESS_EQUAL) return value_not(value_binary(OP_LESS, b, a));
  if (a == b) return truth(op == OP_EQUAL);
  if (is_constant(b) && a->limit < b->constant) return truth(op == OP_LESS);
  if (op == OP_LESS && (value_is(b, 0) || (is_constant(a) && b->limit <= a->constant)))
    return truth(false);
  if (op == OP_EQUAL && a->sort == SORT_BOOL && is_constant(b))
    return b->constant ? a : value_not(a);
  if (op == OP_EQUAL && has_addend(a) && is_constant(b))
    return value_with_constant(OP_EQUAL, a->args[0], b->constant - a->args[1]->constant);
  Sort narrow = shared_narrow_sort(a, b);
  if (narrow == a->sort) return NULL;
  return value_binary(op, value_convert(a, narrow), value_convert(b, narrow));
}

static Value* fold_integers(const Value* model, Value* a, Value* b) {
  Op op = model->op;
  if (is_constant(a) && is_constant(b)) return value_constant(model->sort, compute(op, a, b));
  bool commutes = op == OP_ADD || op == OP_MULTIPLY || op == OP_AND || op == OP_OR ||
                  op == OP_XOR || op == OP_EQUAL;
  // The order must not depend on what was built before, so it goes by the newest variable.
  if (commutes && (is_constant(a) || (!is_constant(b) && a->newest > b->newest)))
    return value_binary(op, b, a);
  switch (op) {
  case OP_ADD: return fold_add(a, b);
  case OP_SUBTRACT: return fold_subtract(a, b);
  case OP_MULTIPLY:
  case OP_SHIFT_LEFT: return fold_scale(op, a, b);
  case OP_SHIFT_RIGHT: return is_constant(b) && shift_count(b) == 0 ? a : NULL;
  case OP_DIVIDE: return value_is(b, 1) ? a : value_is(b, 0) ? b : NULL;
  case OP_REMAINDER: return value_is(b, 1) || value_is(b, 0) ? value_constant(a->sort, 0) : NULL;
  case OP_AND:
  case OP_OR:
  case OP_XOR: return fold_bitwise(op, a, b);
  case OP_WRAP: return value_is(a, 0) ? a : NULL;
  default: return fold_comparison(op, a, b);
  }
}

// `a == h ? <where h is> : <where a is>`, as Bend picks an address once arrays are shared.
static bool picks_same_location(const Value* condition, const Value* then, const Value* otherwise) {
  if (condition->op != OP_EQUAL || then->op != OP_LOCATION || otherwise->op != OP_LOCATION)
    return false;
  Value* const* sides = condition->args;
  return (sides[0] == then->args[0] && sides[1] == otherwise->args[0]) ||
         (sides[1] == then->args[0] && sides[0] == otherwise->args[0]);
}

static bool is_float_bits(const Value* value) {
  return value->op == OP_BITS && value->sort == SORT_U32;
}

static Value* fold_select(Value* condition, Value* a, Value* b) {
  if (is_constant(condition)) return condition->constant ? a : b;
  if (a == b || picks_same_location(condition, a, b)) return b;
  if (condition->op == OP_NOT) return value_select(condition->args[0], b, a);
  if (a->sort > SORT_U64) return NULL;
  if (is_constant(a) && is_constant(b) && (a->constant ^ b->constant) == 1 && a->constant < 2)
    return value_convert(a->constant ? condition : value_not(condition), a->sort);
  if ((is_float_bits(a) && (is_float_bits(b) || is_constant(b))) ||
      (is_float_bits(b) && is_constant(a)))
    return value_bits(value_select(condition, value_bits(a, SORT_F32), value_bits(b, SORT_F32)),
                      SORT_U32);
  Sort narrow = shared_narrow_sort(a, b);
  if (narrow == a->sort) return NULL;
  return value_convert(value_select(condition, value_convert(a, narrow), value_convert(b, narrow)),
                       a->sort);
}

static Value* fold_narrowing(Value* value) {
  bool keeps_low_bits = value->op == OP_ADD || value->op == OP_SUBTRACT ||
                        value->op == OP_MULTIPLY || value->op == OP_AND ||
                        (value->op == OP_SHIFT_LEFT && is_constant(value->args[1]) &&
                         shift_count(value->args[1]) < 32);
  if (value->op == OP_SIGN_EXTEND) return value->args[0];
  if (!keeps_low_bits) return NULL;
  Value *a = value->args[0], *b = value->args[1];
  // Going down one side only keeps this linear in a graph with sharing.
  if (!is_widened(a) && !is_widened(b) && !is_constant(b)) return NULL;
  return value_binary(value->op, value_convert(a, SORT_U32), value_convert(b, SORT_U32));
}

// Brings the widening of a cell's index down to its OP_WRAP, where nothing on the way overflows.
static Value* fold_widening(Value* value) {
  if ((value->op != OP_ADD && value->op != OP_SHIFT_LEFT) || !is_constant(value->args[1]))
    return NULL;
  const Value* inner = value->args[0];
  if (inner->op == OP_SHIFT_LEFT) inner = inner->args[0];
  if (inner->op != OP_WRAP) return NULL;
  uint64_t amount = value->op == OP_ADD ? value->args[1]->constant : shift_count(value->args[1]);
  uint64_t limit = value->args[0]->limit;
  if ((value->op == OP_ADD ? limit + amount : limit << amount) > UINT32_MAX) return NULL;
  return value_with_constant(value->op, value_convert(value->args[0], SORT_U64), amount);
}

static Value* fold_convert(Sort sort, Value* value) {
  if (sort == SORT_F32 || value->sort == SORT_F32) return NULL;
  if (is_widened(value)) return value_convert(value->args[0], sort);
  if (sort == SORT_BOOL) return value_not(value_with_constant(OP_EQUAL, value, 0));
  if (is_constant(value)) return value_constant(sort, value->constant);
  if (sort == SORT_U32) return value->sort == SORT_U64 ? fold_narrowing(value) : NULL;
  if (value->op == OP_CONVERT && value->sort == SORT_U32 && value->args[0]->limit <= UINT32_MAX)
    return value->args[0];
  return value->sort == SORT_U32 ? fold_widening(value) : NULL;
}

static Value* fold_advance(Value* pointer, Value* count) {
  if (value_is(count, 0)) return pointer;
  if (pointer->op != OP_ADVANCE) return NULL;
  return value_binary(OP_ADVANCE, pointer->args[0], value_binary(OP_ADD, pointer->args[1], count));
}

// A vector put together from all the lanes of another, in order.
static Value* fold_pack(const Value* model, Value* const* args) {
  for (int i = 0; i < model->arg_count; i++)
    if (args[i]->op != OP_LANE || args[i]->constant != (uint64_t)i ||
        args[i]->args[0] != args[0]->args[0])
      return NULL;
  return args[0]->args[0]->lanes == model->lanes ? args[0]->args[0] : NULL;
}

Value* fold(const Value* model, Value* const* args) {
  Value* first = args[0];
  if (model->op == OP_PACK) return fold_pack(model, args);
  if (model->op == OP_LANE) return first->op == OP_PACK ? first->args[model->constant] : NULL;
  if (model->op == OP_BITS && first->op == OP_BITS) return first->args[0];
  if (model->lanes > 1) return NULL;
  switch (model->op) {
  case OP_NOT:
    return is_constant(first)    ? truth(!first->constant)
           : first->op == OP_NOT ? first->args[0]
                                 : NULL;
  case OP_SELECT: return fold_select(first, args[1], args[2]);
  case OP_CONVERT: return fold_convert(model->sort, first);
  case OP_BITS: return is_constant(first) ? value_constant(model->sort, first->constant) : NULL;
  case OP_SIGN_EXTEND:
    if (is_constant(first)) return value_constant(SORT_U64, (uint64_t)(int32_t)first->constant);
    return first->limit <= INT32_MAX ? value_convert(first, SORT_U64) : NULL;
  case OP_ADVANCE: return fold_advance(first, args[1]);
  default: break;
  }
  bool is_arithmetic = (model->op >= OP_ADD && model->op <= OP_LESS_EQUAL) || model->op == OP_WRAP;
  return is_arithmetic && first->sort <= SORT_U64 ? fold_integers(model, first, args[1]) : NULL;
}

static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

static uint64_t select_limit(const Value* value) {
  const Value *condition = value->args[0], *a = value->args[1], *b = value->args[2];
  if (condition->op == OP_LESS && condition->args[0] == a && condition->args[1] == b)
    return smaller(a->limit, b->limit);
  return a->limit > b->limit ? a->limit : b->limit;
}

// UINT64_MAX, or anything past the sort's maximum, stands for "it may wrap".
static uint64_t unwrapped_limit(const Value* value) {
  uint64_t a = value->arg_count > 0 ? value->args[0]->limit : 0;
  uint64_t b = value->arg_count > 1 ? value->args[1]->limit : 0, result = 0;
  bool by_constant = value->arg_count > 1 && is_constant(value->args[1]);
  switch (value->op) {
  case OP_CONSTANT: return value->constant;
  case OP_SYMBOL: return value->constant ? value->constant : UINT64_MAX;
  case OP_ADD: return __builtin_add_overflow(a, b, &result) ? UINT64_MAX : result;
  case OP_MULTIPLY: return __builtin_mul_overflow(a, b, &result) ? UINT64_MAX : result;
  case OP_DIVIDE: return by_constant && b ? a / b : a;
  case OP_REMAINDER: return b ? smaller(a, b - 1) : 0;
  case OP_WRAP:
  case OP_AND: return smaller(a, b);
  case OP_OR:
  case OP_XOR: return a | b ? UINT64_MAX >> __builtin_clzll(a | b) : 0;
  case OP_SHIFT_LEFT:
    if (!by_constant || a > UINT64_MAX >> shift_count(value->args[1])) return UINT64_MAX;
    return a << shift_count(value->args[1]);
  case OP_SHIFT_RIGHT: return by_constant ? a >> shift_count(value->args[1]) : a;
  case OP_SELECT: return select_limit(value);
  case OP_CONVERT: return a;
  case OP_MASK: return (uint64_t)INT32_MAX >> value->constant;
  default: return UINT64_MAX;
  }
}

uint64_t fold_limit(const Value* value) {
  uint64_t maximum = sort_maximum(value->sort);
  if (value->sort > SORT_U64 && value->op != OP_CONSTANT) return maximum;
  return smaller(unwrapped_limit(value), maximum);
}
