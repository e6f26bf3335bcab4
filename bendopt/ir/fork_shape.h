// The first half of taking a fork tree apart: where its leaf, its children and its join are.
#pragma once

#include "ir/flow.h"

typedef struct {
  Flow* flow;
  int depth;   // the parameter that counts down
  Block leaf;  // the def at depth 0
  Block fork;  // what computes the children's arguments, without the keeps of parameters
  Block calls; // the children, left to right
  Block join;  // what follows them
  int* kept;   // for each parameter, the references that the fork adds

  // The def's parameters, and the root's in terms of those. They differ where trees are nested.
  Values entry_parameters, entry;
  Definitions nested;
} ForkShape;

// The calls of task_node in a segment, which say what `seq` can't: which calls run in parallel.
typedef struct {
  Definitions joins;    // those of its forks
  Definitions children; // likewise, once for each task
  Definitions sequels;  // what it calls or returns to outside a fork
} ForkTasks;

ForkTasks fork_tasks_of(Program* program, Definition* segment);

// NULL, with the cause in `why`, unless it is a leaf at depth 0 and a fork at every other depth.
ForkShape* fork_shape_of(Program* program, Definition* segment, FlowOptions options,
                         const char** why);

// Where the leaves only call another tree, of one depth and the same fanout: both as one tree.
// Otherwise `shape` itself.
ForkShape* fork_shape_flattened(Program* program, ForkShape* shape, FlowOptions options);

// Whether every child gets the parameter as it is. False if `parameter` is -1.
bool fork_shape_passes_on(const ForkShape* shape, int parameter);
