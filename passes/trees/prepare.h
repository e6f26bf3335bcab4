// Gets a leaf ready for vectors, and cuts off the end of it that can't run in them.
#pragma once

#include "ir/fork_tree.h"
#include "passes/trees/shapes.h"

// Drops the counting of lent arrays, keeps Nats in 32 bits where they fit, and moves what a loop
// does on its way out to after it. The flow's parameters stand for the tree's. If it `may_give_up`,
// which only lanes can, it fails without an error where it would count anything else.
void prepare_for_lanes(Flow* flow, const ForkTree* tree, bool may_give_up);

// NULL if lanes can run the statement and all within it; otherwise what it does that they can't.
const char* lanes_obstacle(Statement* statement);

// Leaves the first `count` statements in `flow`, which then returns what the others need. Gives
// those others as a flow from its parameters and these results.
Flow* split_off_tail(Flow* flow, int count, Shapes* shapes);
