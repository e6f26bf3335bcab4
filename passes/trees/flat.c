#include "passes/trees/flat.h"

#include "emit/print_c.h"
#include "passes/trees/compose.h"

enum { MOST_UNROLLED_SIZE = 200, FUNCTIONS_SIZE = 60 };

// Bend's own stack is far deeper than C's, so a def that it runs has to stay on it.
const char* flat_obstacle(const ForkTree* tree) {
  if (!tree->segments.count) return NULL;
  const Definition* callee = tree->segments.items[0];
  return string_format("its leaves or joins call %s, which needs Bend's stack; only loops and "
                       "defs that call nothing but loops can run without it",
                       callee->is_runtime ? "a closure" : callee->title);
}

static bool is_short(const Flow* part) {
  return !block_has(part->body, STATEMENT_LOOP) && !block_has(part->body, STATEMENT_SPIN) &&
         block_size(part->body) <= MOST_UNROLLED_SIZE;
}

static int unrolled_levels(const ForkTree* tree) {
  bool unrolls = is_short(tree->leaf) && is_short(tree->join) && is_short(tree->descend);
  return unrolls ? compose_levels_within(tree, MOST_UNROLLED_SIZE) : 0;
}

// The segment's own leaf is dead code once this one stands in front of it.
int flat_size(const ForkTree* tree) {
  return FUNCTIONS_SIZE + block_size(tree->join->body) +
         (unrolled_levels(tree) ? MOST_UNROLLED_SIZE : 0);
}

const char* flat_print(Text* text, const ForkTree* tree, const char* prefix) {
  ForkTree parts = *tree;
  // A long leaf would make every node save the registers that it uses.
  if (!is_short(tree->leaf)) {
    const char* leaf = string_format("%sleaf", prefix);
    text_add(text, print_function(tree->leaf, "static __attribute__((noinline))", leaf));
    parts.leaf = compose_call(tree->leaf, leaf);
  }
  const char* name = string_format("%sflat", prefix);
  const Flow* flow = compose_subtree(&parts, tree->parameters, unrolled_levels(tree), name);
  text_add(text, print_function(flow, "static", name));
  return name;
}

void flat_print_root(Text* text, const ForkTree* tree, const char* prefix, const char* run) {
  text_add(text, print_function(fork_tree_root(tree, run), "static __attribute__((noinline))",
                                string_format("%sroot", prefix)));
}
