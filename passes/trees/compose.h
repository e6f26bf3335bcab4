// Puts the parts of a fork tree back together as flows.
#pragma once

#include "ir/fork_tree.h"

Flow* compose_new(Definition* definition, Values parameters, int result_count); // with no body

// Appends what `flow` does with `arguments`, and gives its results.
Values compose_inline(Block* to, const Flow* flow, Values arguments);

// A flow with the parameters and results of `model` that only calls the function `name`.
Flow* compose_call(const Flow* model, const char* name);

// (parameters) -> words for a subtree of any depth, which calls itself as `name`. Subtrees of depth
// `unrolled` are written out in full.
Flow* compose_subtree(const ForkTree* tree, Values parameters, int unrolled, const char* name);

// How many levels can be written out in at most `most` operations.
int compose_levels_within(const ForkTree* tree, int most);

int block_size(Block block); // in statements and operations
bool block_has(Block block, StatementKind kind);
int block_count_breaks(Block block); // but for those of the loops in it

// A word as U32 if it always fits and as U64 otherwise; a float's bits.
Value* word_of(Value* value);
