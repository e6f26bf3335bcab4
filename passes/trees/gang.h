// A gang: the nodes some levels below one node, each run by one lane.
#pragma once

#include "base/text.h"
#include "ir/fork_tree.h"
#include "passes/trees/cost.h"

enum { GANG_LEAST_SIZE = 300 }; // operations, for the scalar code around the lanes

typedef struct Gang {
  const ForkTree* tree;
  LaneCode code; // (parameters) -> what `tail` needs
  Flow* tail;    // (parameters, those results) -> words; scalar, and run in the leaves' order
  Value* guard;  // of the root's parameters

  int levels, members;
  int least_depth; // a smaller subtree leaves too many lanes empty to gain
  int size;        // roughly, the operations that are printed

  bool runs_subtrees;   // a member is a subtree of any depth, and not just a leaf
  bool has_long_leaves; // long enough that even a small tree should be run in gangs
  bool is_impatient;    // a lane may be about to fail while it waits for others
} Gang;

// NULL, with the cause in `why`, if lanes can't run the leaves or wouldn't gain. The gang is no
// larger than `most_size` if it can be.
Gang* gang_of(const ForkTree* tree, const char* prefix, int most_size, const char** why);

// Prints (parameters, lent) -> words, which falls back on the function `flat`, and gives its name.
const char* gang_print(Text* text, const Gang* gang, const char* prefix, const char* flat);
