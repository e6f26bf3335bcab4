// A balanced fork tree taken apart: a def that counts a depth down, forks into calls of itself
// and joins what they return. Run in any order that puts children before their join, the parts
// do what the def does.
//
// The keeps in front of a fork are gone from the parts. So whoever runs a tree
//   1. replaces each argument whose role is TREE_LENT by bendopt_lend of it, and each whose role is
//      TREE_COUNTED by bendopt_hold of it (runtime-patches/lend.h),
//   2. runs the parts,
//   3. gives up the root's references: fork_tree_root has all three steps as a flow.
#pragma once

#include "ir/flow.h"

typedef enum {
  TREE_DEPTH,   // one less in each child, and 0 in a leaf
  TREE_VARYING, // some child gets another value
  TREE_SAME,    // every node gets the root's value, and no fork keeps it
  TREE_LENT,    // the same and kept, but only read through: its keeps and sinks do nothing
  TREE_COUNTED, // the same and kept, and it may escape: a leaf or join takes its own reference
} TreeRole;

typedef struct {
  Definition* definition;
  Values parameters; // the def's; each flow below starts with these very variables
  TreeRole* roles;   // for each parameter
  int depth;         // which parameter
  int fanout;        // children of a node, 2 or more
  int result_count;

  // For each result: what every node returns there, a constant or a parameter that is the same
  // throughout; NULL if it varies. The leaf and the join return only the others, in order.
  Values fixed_results;
  int word_count; // of those others

  Flow* leaf;       // (parameters) -> words
  Flow* descend;    // (parameters, U32 child) -> all of that child's parameters; may be repeated
  Flow* join;       // (parameters, the first child's words, the second's, ...) -> words
  Values* children; // for each child, what `descend` returns for it

  bool join_is_empty;      // no words and no effects: it need not run
  bool join_uses_position; // it reads the depth or a varying parameter

  // Effect bits of each part, callees included, less the keeps and sinks of lent values.
  unsigned leaf_effects, descend_effects, join_effects;
  // For each parameter, EFFECT_READS and EFFECT_WRITES on the block that it is the handle of.
  unsigned* block_effects;
  bool touches_other_blocks; // some load or store is not through such a parameter

  Definitions segments;  // other defs that the parts call as STATEMENT_SEGMENT, and those they call
  bool segments_recurse; // one of them calls itself, other than as a loop
  bool segments_fork;

  // The def's parameters, and `parameters` at the root in terms of those. They are the same
  // variables unless other trees are nested in this one.
  Values entry_parameters, entry;
  Definitions nested;
} ForkTree;

// Whether the segment forks into two or more calls of itself. Only these deserve a remark.
bool fork_tree_is_candidate(Program* program, Definition* segment);

// NULL, with the cause in `why`, if the segment is not such a tree.
ForkTree* fork_tree_of(Program* program, Definition* segment, FlowOptions options,
                       const char** why);

// The same, but where the leaves only call another tree, both become one deeper tree.
ForkTree* fork_tree_flattened(Program* program, Definition* segment, FlowOptions options,
                              const char** why);

// The def itself, (parameters) -> all results, around one STATEMENT_SEGMENT that calls the function
// `run`: (parameters, lent) -> words. Print it with print_function, after runtime-patches/lend.h.
Flow* fork_tree_root(const ForkTree* tree, const char* run);

// Whether `value` depends on no variable but parameters that are the same throughout.
bool fork_tree_is_uniform(const ForkTree* tree, Value* value);
