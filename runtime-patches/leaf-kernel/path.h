// Finds a node's arguments from its path. Included once for each tree, with:
//   BENDOPT_TREE(name)        this tree's own `name`; `descend` is printed from the program
//   BENDOPT_TREE_FANOUT       children of a node, and BENDOPT_TREE_FANOUT_BITS its log, or 0
//   BENDOPT_TREE_PARAMETERS   their count; BENDOPT_TREE_NODE(node) spells them as arguments

#if DEVICE

INLINE bool BENDOPT_TREE(to_child)(Env e, Term* node, u32 child) {
  Term next[BENDOPT_TREE_PARAMETERS];
  if (BENDOPT_TREE(descend)(e, next, BENDOPT_TREE_NODE(node), child) == 0) return false;
  BENDOPT_FOR(i, BENDOPT_TREE_PARAMETERS)
  node[i] = next[i];
  return true;
}

// From the root to node number `path` of those `levels` below it.
INLINE bool BENDOPT_TREE(to_node)(Env e, Term* node, u32 levels, u32 path) {
#if BENDOPT_TREE_FANOUT_BITS
  for (u32 level = levels; level > 0; level--) {
    u32 child = (path >> (level - 1) * BENDOPT_TREE_FANOUT_BITS) % BENDOPT_TREE_FANOUT;
    if (!BENDOPT_TREE(to_child)(e, node, child)) return false;
  }
#else
  u32 reversed = 0;
  for (u32 level = 0; level < levels; level++, path /= BENDOPT_TREE_FANOUT)
    reversed = reversed * BENDOPT_TREE_FANOUT + path % BENDOPT_TREE_FANOUT;
  for (u32 level = 0; level < levels; level++, reversed /= BENDOPT_TREE_FANOUT)
    if (!BENDOPT_TREE(to_child)(e, node, reversed % BENDOPT_TREE_FANOUT)) return false;
#endif
  return true;
}

#endif
