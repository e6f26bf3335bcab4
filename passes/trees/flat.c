#include "passes/trees/flat.h"

#include "emit/print_c.h"
#include "passes/trees/compose.h"

enum { MOST_UNROLLED_SIZE = 200, MOST_CALLING_SIZE = 64 };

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

// A long leaf is called: it would make every node save the registers that it uses.
static ForkTree parts_of(const ForkTree* tree, const char* leaf) {
  ForkTree parts = *tree;
  if (!is_short(tree->leaf)) parts.leaf = compose_call(tree->leaf, leaf);
  return parts;
}

static Flow* flat_flow(const ForkTree* parts, const char* name) {
  bool unrolls = is_short(parts->join) && is_short(parts->descend);
  int most =
      block_has(parts->leaf->body, STATEMENT_SEGMENT) ? MOST_CALLING_SIZE : MOST_UNROLLED_SIZE;
  return compose_subtree(parts, parts->parameters, unrolls ? compose_levels_within(parts, most) : 0,
                         name);
}

// The segment's own leaf is dead code once this one stands in front of it.
int flat_size(const ForkTree* tree) {
  ForkTree parts = parts_of(tree, "");
  return FLAT_LEAST_SIZE + block_size(flat_flow(&parts, "")->body);
}

const char* flat_print(Text* text, const ForkTree* tree, const char* prefix) {
  const char *leaf = string_format("%sleaf", prefix), *name = string_format("%sflat", prefix);
  ForkTree parts = parts_of(tree, leaf);
  if (parts.leaf != tree->leaf)
    text_add(text, print_function(tree->leaf, "static __attribute__((noinline))", leaf));
  text_add(text, print_function(flat_flow(&parts, name), "static", name));
  return name;
}

void flat_print_root(Text* text, const ForkTree* tree, const char* prefix, const char* run) {
  text_add(text, print_function(fork_tree_root(tree, run), "static __attribute__((noinline))",
                                string_format("%sroot", prefix)));
}
