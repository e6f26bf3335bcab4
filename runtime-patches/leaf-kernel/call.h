// What the tree's segment calls while the host steers: the count of results, or -1 to decline.

#if BENDOPT_GPU_HOST
static int BENDOPT_TREE(call)(Env e, const Term* root, Term* results) {
  if (!BENDOPT_TREE(fits)(e, root)) return -1;
  BENDOPT_TREE(root)(e, results, BENDOPT_TREE_ROOT(root));
  return BENDOPT_TREE_RESULTS;
}
#endif
