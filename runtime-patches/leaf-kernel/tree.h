// One fork tree's kernels. Included once for each tree, after path.h, with:
//   BENDOPT_TREE(leaf), BENDOPT_TREE(join)   printed from the program
//   BENDOPT_TREE_WORDS           what a node returns; BENDOPT_TREE_CHILDREN(words) spells a join's
//   BENDOPT_TREE_EACH_MOVING(X)  X(slot, parameter) for each of BENDOPT_TREE_MOVING that varies
//   BENDOPT_TREE_THREADS         the most in a group: a power of the fanout
//   BENDOPT_TREE_BOUNDS          the leaves' launch bounds
//   BENDOPT_TREE_STACK           the deepest subtree that a thread can run
//   BENDOPT_TREE_TOUCHES_HEAP, _ALLOCATES, _FAILS, _JOINS,
//   _JOIN_TOUCHES_HEAP, _JOIN_USES_POSITION   0 or 1

#if DEVICE

// Room for one word more, as C has no empty arrays.
#define BENDOPT_TREE_HELD ((BENDOPT_TREE_FANOUT - 1) * BENDOPT_TREE_WORDS)
#define BENDOPT_TREE_SAVE(slot, parameter)                                                         \
  parents[level * BENDOPT_TREE_MOVING + (slot)] = node[parameter];
#define BENDOPT_TREE_RESTORE(slot, parameter)                                                      \
  node[parameter] = parents[level * BENDOPT_TREE_MOVING + (slot)];

// After an error, words may be anything, and so may the heap. No join may follow them into it.
INLINE bool BENDOPT_TREE(join_children)(Env e, Term* node, Term* children, Term* words) {
  if (BENDOPT_TREE_FAILS && BENDOPT_TREE_JOIN_TOUCHES_HEAP && err_seen(e.mem)) return false;
  return BENDOPT_TREE(join)(e, words, BENDOPT_TREE_NODE(node) BENDOPT_TREE_CHILDREN(children)) != 0;
}

// Runs the `levels` below `node` in this thread, depth first. `path` leads to the current node.
INLINE void BENDOPT_TREE(subtree)(Env e, Term* node, u32 levels, Term* words) {
  Term parents[BENDOPT_TREE_STACK * BENDOPT_TREE_MOVING];
  Term held[BENDOPT_TREE_STACK * BENDOPT_TREE_HELD + 1];
  u32 level = 0, path = 0, child = 0, polls = 0;
  for (;;) {
    for (; level < levels; level++, child = 0) {
      BENDOPT_TREE_EACH_MOVING(BENDOPT_TREE_SAVE)
      if (!BENDOPT_TREE(to_child)(e, node, child)) return;
      path = path * BENDOPT_TREE_FANOUT + child;
    }
    if (BENDOPT_TREE(leaf)(e, words, BENDOPT_TREE_NODE(node)) == 0) return;
    for (;;) {
      if (level == 0) return;
      level--;
      child = path % BENDOPT_TREE_FANOUT;
      path /= BENDOPT_TREE_FANOUT;
      BENDOPT_TREE_EACH_MOVING(BENDOPT_TREE_RESTORE)
      if (child + 1 < BENDOPT_TREE_FANOUT) break;
      Term children[BENDOPT_TREE_HELD + BENDOPT_TREE_WORDS + 1];
      BENDOPT_FOR(i, BENDOPT_TREE_HELD)
      children[i] = held[level * BENDOPT_TREE_HELD + i];
      BENDOPT_FOR(i, BENDOPT_TREE_WORDS)
      children[BENDOPT_TREE_HELD + i] = words[i];
      if (!BENDOPT_TREE(join_children)(e, node, children, words)) return;
    }
    BENDOPT_FOR(i, BENDOPT_TREE_WORDS)
    held[level * BENDOPT_TREE_HELD + child * BENDOPT_TREE_WORDS + i] = words[i];
    child++;
    if (BENDOPT_TREE_FAILS && (BENDOPT_TREE_ALLOCATES ? err_seen(e.mem) : err_spun(e.mem, &polls)))
      return;
  }
}

// The first `count` threads have the words of one node each, `level` below the root. Joins them
// level by level, as the tree does, and writes the words of their ancestor, number `group`, to
// `to`.
INLINE void BENDOPT_TREE(join_group)(Env e, Term* root, u32 level, u32 group, u32 count,
                                     Term* words, u64* to) {
  __shared__ Term slots[BENDOPT_TREE_THREADS * BENDOPT_TREE_WORDS + 1];
  u32 thread = threadIdx.x, apart = 1;
  for (u32 nodes = count; nodes > 1; apart *= BENDOPT_TREE_FANOUT) {
    if (thread < nodes) BENDOPT_FOR(i, BENDOPT_TREE_WORDS)
    slots[i * BENDOPT_TREE_THREADS + thread * apart] = words[i];
    __syncthreads();
    nodes /= BENDOPT_TREE_FANOUT;
    level--;
    if (thread < nodes) {
      Term node[BENDOPT_TREE_PARAMETERS], children[BENDOPT_TREE_HELD + BENDOPT_TREE_WORDS + 1];
      BENDOPT_FOR(i, BENDOPT_TREE_PARAMETERS)
      node[i] = root[i];
      BENDOPT_FOR(child, BENDOPT_TREE_FANOUT)
      BENDOPT_FOR(i, BENDOPT_TREE_WORDS)
      children[child * BENDOPT_TREE_WORDS + i] =
          slots[i * BENDOPT_TREE_THREADS + (thread * BENDOPT_TREE_FANOUT + child) * apart];
      if (!BENDOPT_TREE_JOIN_USES_POSITION ||
          BENDOPT_TREE(to_node)(e, node, level, group * nodes + thread))
        BENDOPT_TREE(join_children)(e, node, children, words);
    }
  }
  if (thread == 0) {
    BENDOPT_FOR(i, BENDOPT_TREE_WORDS)
    to[group * BENDOPT_TREE_WORDS + i] = words[i];
    if (level == 0)
      to[BENDOPT_TREE_WORDS] = BENDOPT_TREE_FAILS ? a32_load(a32_at(e.mem, H_ERROR_CODE)) : 0;
  }
}

// The group that finishes last joins the groups' words, which saves a launch. In front of those
// are a count of finished groups, and the address for the root's words.
INLINE void BENDOPT_TREE(join_if_last)(Env e, Term* root, u32 level, Term* words, u64* from) {
  __shared__ u32 finished;
  if (threadIdx.x == 0) {
    __threadfence();
    finished = atomicAdd((u32*)(from - 2), 1u) + 1;
    __threadfence();
  }
  __syncthreads();
  if (finished != gridDim.x) return;
  if (threadIdx.x == 0) *(from - 2) = 0;
  for (u32 nodes = blockDim.x; nodes > 1; nodes /= BENDOPT_TREE_FANOUT) level--;
  if (threadIdx.x < gridDim.x) BENDOPT_FOR(i, BENDOPT_TREE_WORDS)
  words[i] = from[threadIdx.x * BENDOPT_TREE_WORDS + i];
  BENDOPT_TREE(join_group)(e, root, level, 0, gridDim.x, words, (u64*)*(from - 1));
}

// Thread i runs node i of those `level` below the root, and the `below` levels under it.
extern "C" __global__ void __launch_bounds__(BENDOPT_TREE_BOUNDS)
    BENDOPT_TREE(leaves)(u64* H, u64 level, u64 below, u64 to, BENDOPT_ROOT_PARAMETERS) {
  u32 path = blockIdx.x * blockDim.x + threadIdx.x;
  Env e = {H, H + ALC_OFF + (BENDOPT_TREE_ALLOCATES ? path : 0)};
  Term node[BENDOPT_TREE_PARAMETERS], words[BENDOPT_TREE_WORDS + 1] = {0};
  BENDOPT_ROOT_READ(node, BENDOPT_TREE_PARAMETERS);
  if (!(BENDOPT_TREE_FAILS && err_seen(H)) && BENDOPT_TREE(to_node)(e, node, (u32)level, path))
    BENDOPT_TREE(subtree)(e, node, (u32)below, words);
#if BENDOPT_TREE_JOINS
  BENDOPT_ROOT_READ(node, BENDOPT_TREE_PARAMETERS);
  BENDOPT_TREE(join_group)(e, node, (u32)level, blockIdx.x, blockDim.x, words, (u64*)to);
  if (BENDOPT_LEAVES_JOIN_GROUPS(BENDOPT_TREE_TOUCHES_HEAP, gridDim.x, blockDim.x))
    BENDOPT_TREE(join_if_last)(e, node, (u32)level, words, (u64*)to);
#endif
#if BENDOPT_TREE_ALLOCATES
  dev_cut(e);
#endif
}

#if BENDOPT_TREE_JOINS
// Thread i takes up the words that an earlier launch left for node i of those at `level`.
extern "C" __global__ void __launch_bounds__(BENDOPT_TREE_THREADS)
    BENDOPT_TREE(joins)(u64* H, u64 level, u64 from, u64 to, BENDOPT_ROOT_PARAMETERS) {
  u32 path = blockIdx.x * blockDim.x + threadIdx.x;
  Env e = {H, H + ALC_OFF + (BENDOPT_TREE_ALLOCATES ? path : 0)};
  Term root[BENDOPT_TREE_PARAMETERS], words[BENDOPT_TREE_WORDS + 1] = {0};
  BENDOPT_ROOT_READ(root, BENDOPT_TREE_PARAMETERS);
  BENDOPT_FOR(i, BENDOPT_TREE_WORDS)
  words[i] = ((const u64*)from)[path * BENDOPT_TREE_WORDS + i];
  BENDOPT_TREE(join_group)(e, root, (u32)level, blockIdx.x, blockDim.x, words, (u64*)to);
#if BENDOPT_TREE_ALLOCATES
  dev_cut(e);
#endif
}
#endif

#undef BENDOPT_TREE_HELD
#undef BENDOPT_TREE_SAVE
#undef BENDOPT_TREE_RESTORE

#elif BENDOPT_GPU_HOST

static bendopt_Tree BENDOPT_TREE(kernels) = {
    .leaves = {BENDOPT_TREE_PREFIX "leaves"},
    .joins = {BENDOPT_TREE_JOINS ? BENDOPT_TREE_PREFIX "joins" : NULL},
    .pack = {BENDOPT_TREE_ALLOCATES ? "bendopt_pack_banks" : NULL},
    .fanout = BENDOPT_TREE_FANOUT,
    .parameters = BENDOPT_TREE_PARAMETERS,
    .depth_at = BENDOPT_TREE_DEPTH_AT,
    .words = BENDOPT_TREE_WORDS,
    .most_threads = BENDOPT_TREE_THREADS,
    .stack = BENDOPT_TREE_STACK,
    .touches_heap = BENDOPT_TREE_TOUCHES_HEAP,
};

static bool BENDOPT_TREE(fits)(Env e, const Term* root) {
  return bendopt_tree_fits(&BENDOPT_TREE(kernels), root[BENDOPT_TREE_DEPTH_AT]);
}

static Term BENDOPT_TREE(run)(Env e, Term* words, const Term* root) {
  bendopt_tree_run(&BENDOPT_TREE(kernels), e.mem, root, words);
  return 1;
}

#endif
