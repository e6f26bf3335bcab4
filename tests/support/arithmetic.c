#include "support/arithmetic.h"

#include <criterion/criterion.h>

// SplitMix64.
uint64_t test_random(uint64_t* seed) {
  uint64_t mixed = *seed += 0x9E3779B97F4A7C15ULL;
  mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9ULL;
  mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EBULL;
  return mixed ^ mixed >> 31;
}

uint64_t test_random_below(uint64_t* seed, uint64_t bound) { return test_random(seed) % bound; }

uint64_t test_random_edge(uint64_t* seed, Sort sort) {
  uint64_t near = test_random_below(seed, 9) - 4;
  switch (test_random_below(seed, 4)) {
  case 0: return test_random(seed) & sort_maximum(sort);
  case 1: return ((1ULL << test_random_below(seed, 64)) + near) & sort_maximum(sort);
  default: return near & sort_maximum(sort);
  }
}

static uint64_t compute_unbounded(Op op, unsigned shift, uint64_t left, uint64_t right) {
  switch (op) {
  case OP_ADD: return left + right;
  case OP_SUBTRACT: return left - right;
  case OP_MULTIPLY: return left * right;
  case OP_DIVIDE: return right ? left / right : 0;
  case OP_REMAINDER: return right ? left % right : 0;
  case OP_WRAP:
  case OP_AND: return left & right;
  case OP_OR: return left | right;
  case OP_XOR: return left ^ right;
  case OP_SHIFT_LEFT: return left << shift;
  case OP_SHIFT_RIGHT: return left >> shift;
  case OP_EQUAL: return left == right;
  case OP_LESS: return left < right;
  case OP_LESS_EQUAL: return left <= right;
  default: cr_assert_fail("operation %d is not on integers", op); return 0;
  }
}

uint64_t test_compute(Op op, Sort sort, uint64_t left, uint64_t right) {
  unsigned shift = (unsigned)(right % (sort == SORT_U64 ? 64 : 32));
  return compute_unbounded(op, shift, left, right) & sort_maximum(sort);
}

uint64_t test_evaluate(const Value* value, Values variables, const uint64_t* numbers) {
  uint64_t args[3] = {0};
  for (int i = 0; i < value->arg_count && i < 3; i++)
    args[i] = test_evaluate(value->args[i], variables, numbers);
  switch (value->op) {
  case OP_CONSTANT: return value->constant;
  case OP_VARIABLE: return numbers[values_find(variables, value)];
  case OP_NOT: return !args[0];
  case OP_SELECT: return args[0] ? args[1] : args[2];
  case OP_CONVERT:
    return value->sort == SORT_BOOL ? args[0] != 0 : args[0] & sort_maximum(value->sort);
  case OP_SIGN_EXTEND: return (uint64_t)(int32_t)args[0];
  default: return test_compute(value->op, value->args[0]->sort, args[0], args[1]);
  }
}
