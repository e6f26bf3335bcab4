// What the tree's segment calls while the host steers: the count of results, or -1 to decline.

#if BENDOPT_GPU_HOST
FAR int BENDOPT_TREE(call)(Env e) {
  if (!BENDOPT_TREE(fits)(e, bendopt_arguments)) return -1;
  BENDOPT_TREE(root)(e, bendopt_results, BENDOPT_TREE_ROOT(bendopt_arguments));
  return BENDOPT_TREE_RESULTS;
}
#endif
