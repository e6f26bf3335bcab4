// What the tree's segment calls while the host steers: the count of results, or -1 to decline.

#if BENDOPT_GPU_HOST
FAR int BENDOPT_TREE(call)(Env e) {
  Term root[BENDOPT_TREE_PARAMETERS];
  BENDOPT_TREE(enter)(e, root, BENDOPT_TREE_ARGUMENTS);
  if (!BENDOPT_TREE(fits)(e, root)) return -1;
  BENDOPT_TREE(root)(e, bendopt_results, BENDOPT_TREE_ROOT(root));
  return BENDOPT_TREE_RESULTS;
}
#endif
