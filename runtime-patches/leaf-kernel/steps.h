// The kernel of a tree whose leaves are loops of independent steps. Included once for each such
// tree, after path.h, with these printed from the program:
//   BENDOPT_TREE(step)    one step of a leaf
//   BENDOPT_TREE(batch)   BENDOPT_TREE_BATCH steps that are equally far apart, loads first
//   BENDOPT_TREE(plan)    whether the steps are independent, their count and their stride in cells

#if DEVICE

// `sharers` threads share each leaf, taking every sharers-th step. Neighbouring threads have
// neighbouring steps of one leaf, or else the same step of neighbouring leaves.
extern "C" __global__ void __launch_bounds__(BENDOPT_STEP_THREADS)
    BENDOPT_TREE(steps)(u64* H, u64 steps_adjoin, u64 shape, u64 steps, BENDOPT_ROOT_PARAMETERS) {
  u32 leaves = (u32)(shape >> 32), sharers = (u32)shape, count = (u32)steps;
  u32 thread = blockIdx.x * blockDim.x + threadIdx.x, row = steps_adjoin ? sharers : leaves;
  u32 across = thread % row, down = thread / row;
  u32 leaf = steps_adjoin ? down : across, step = steps_adjoin ? across : down;
  Env e = {H, H + ALC_OFF};
  Term node[BENDOPT_TREE_PARAMETERS], nothing[1];
  BENDOPT_ROOT_READ(node, BENDOPT_TREE_PARAMETERS);
  if (thread >= leaves * sharers || (BENDOPT_TREE_FAILS && err_seen(H)) ||
      !BENDOPT_TREE(to_node)(e, node, (u32)node[BENDOPT_TREE_DEPTH_AT], leaf))
    return;
#if BENDOPT_TREE_BATCH > 1
  for (; step + (BENDOPT_TREE_BATCH - 1) * sharers < count; step += BENDOPT_TREE_BATCH * sharers)
    if (BENDOPT_TREE(batch)(e, nothing, BENDOPT_TREE_NODE(node), step, sharers) == 0) return;
#endif
#pragma unroll 1
  for (; step < count; step += sharers)
    if (BENDOPT_TREE(step)(e, nothing, BENDOPT_TREE_NODE(node), step) == 0) return;
}

#elif BENDOPT_GPU_HOST

static bendopt_Spread BENDOPT_TREE(spread);

static bool BENDOPT_TREE(fits)(Env e, const Term* root) {
  Term plan[3];
  BENDOPT_TREE(plan)(e, plan, BENDOPT_TREE_ROOT(root));
  return plan[0] != 0 && bendopt_spread_plan(&BENDOPT_TREE(spread), BENDOPT_TREE_FANOUT,
                                             root[BENDOPT_TREE_DEPTH_AT], plan[1], plan[2]);
}

static Term BENDOPT_TREE(run)(Env e, Term* words, const Term* root) {
  static bendopt_Kernel kernel = {BENDOPT_TREE_PREFIX "steps"};
  bendopt_spread_run(&BENDOPT_TREE(spread), &kernel, e.mem, root, BENDOPT_TREE_PARAMETERS);
  return 1;
}

#endif
