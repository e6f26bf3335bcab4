// What flatten-forks and simd-leaves decide about each fork tree. Both reach it through one
// shortcut at the head of the tree's segment, which is printed when they are done.
#pragma once

#include "ir/fork_tree.h"
#include "passes/pass.h"

#define TREES_NEED "words arrays loops frames heap tasks lending"

typedef struct {
  Definition* definition;
  const char* prefix;   // of the names that are made for it
  const ForkTree* tree; // loops stay calls where they can; NULL until it is opened
  const char* obstacle; // why it can't run as plain C
  bool is_flattened;
  struct Gang* gang; // how its leaves run in vectors, or NULL
} TreePlan;

typedef struct {
  LIST(TreePlan*) plans; // the trees that a `!` reaches come first
  int allowance;         // operations that may still be printed
} TreePlans;

TreePlans* tree_plans(Job* job);

// Takes the tree apart, unless fewer than `needed` operations are left for it. If there is no tree
// to give, tree_plan_obstacle says why.
const ForkTree* tree_plan_open(Job* job, const TreePlans* plans, TreePlan* plan, int needed);
const char* tree_plan_obstacle(const TreePlan* plan);

// Takes `size` operations out of the allowance, which keeps clang's time in proportion,
// if that leaves `spared`.
bool tree_plans_afford(TreePlans* plans, int size, int spared);
extern const char TREES_TOO_MANY[];
