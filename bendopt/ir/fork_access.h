// The loads and stores of a fork tree's leaf, with their indices as sums.
#pragma once

#include "ir/fork_tree.h"

typedef struct {
  Value *part, *factor;
} Summand;

// constant + factor * part + ..., modulo 2^32. The constant and the factors are U32 values that are
// the same in every node; the parts are not.
typedef struct {
  Value* constant;
  LIST(Summand) summands;
} Sum;

// `is_factor` says which values may stand in the constant and the factors.
typedef bool FactorTest(const ForkTree* tree, Value* value);
Sum sum_of(const ForkTree* tree, Value* value, FactorTest* is_factor);
Value* sum_factor(Sum sum, const Value* part); // 0 if it has no such part
Sum sum_difference(Sum left, Sum right);

// A loop that counts a variable down to zero and ends in no other way, seen at any one step.
typedef struct {
  Value* count; // U64
  Value* step;  // U32, from 0; newer than every variable outside the loop
  Block body;   // of that step, without its yield; indices are written in terms of `step`
  Block exit;   // what runs when the count is zero
  Values rest;  // the carried variables that don't advance by a fixed stride
} SteppedLoop;

SteppedLoop* stepped_loop_of(const Statement* loop); // NULL for any other loop

typedef struct {
  Value* handle; // a parameter that is the same throughout
  Value* mask;   // NULL if the cell is not known
  Sum index;
  bool writes;
} Access;

typedef struct {
  LIST(Access) all;
  LIST(SteppedLoop*) loops;
  const char* why; // set if some effect on memory is not in the list
} Accesses;

Accesses accesses_of(const ForkTree* tree, Block block);
