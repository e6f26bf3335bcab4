// Proofs that the leaves of a fork tree, or the steps of a leaf's loop, touch separate cells.
// Each gives a guard: a BOOL of the root's parameters under which no cell that one of them writes
// is read or written by another. It is NULL, with the cause in `why`, where there is no proof.
// Build the tree with `inlines_loops`.
#pragma once

#include "ir/fork_tree.h"

// Indices must be affine in the leaf's number and in the steps of the loops that they stand in.
Value* fork_leaves_apart(const ForkTree* tree, const char** why);

// A leaf that is one loop whose steps may run in any order.
typedef struct {
  Value* guard;  // it implies that `count` is at most 2^31
  Value* count;  // U64: the steps of each leaf, from parameters that are the same throughout
  Value* stride; // U32, likewise: how many cells apart the first stores of two steps in a row are
  Flow* step;    // (the tree's parameters, U32 step) -> nothing
} LeafSteps;

LeafSteps* fork_steps_apart(const ForkTree* tree, const char** why);
