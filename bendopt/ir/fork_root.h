// The counts of what a fork tree shares. fork_tree_root, which settles them, is in fork_tree.h.
#pragma once

#include "ir/flow.h"

Value* fork_add_keep(Block* block, Value* term, int times); // returns the kept term
