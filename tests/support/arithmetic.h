// Seeded numbers, and a plain evaluator of values that shares no code with the folding.
#pragma once

#include "ir/value.h"

uint64_t test_random(uint64_t* seed);
uint64_t test_random_below(uint64_t* seed, uint64_t bound);

// Mostly near zero, a power of two or the sort's maximum, where reasoning goes wrong.
uint64_t test_random_edge(uint64_t* seed, Sort sort);

// What the integer operation gives for operands of `sort`.
uint64_t test_compute(Op op, Sort sort, uint64_t left, uint64_t right);

// `value` where each of `variables` has the number in the same place of `numbers`.
uint64_t test_evaluate(const Value* value, Values variables, const uint64_t* numbers);
