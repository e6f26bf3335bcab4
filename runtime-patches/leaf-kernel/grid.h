// Sizes a fork tree's grid for the card and launches its kernels.

#if DEVICE

INLINE void dev_cut(Env e);
INLINE void bank_pack(DEV u64* H, u32 lane);

#elif BENDOPT_GPU_HOST

typedef struct {
  bendopt_Kernel leaves, joins, pack; // the last two have no name where they are not needed
  u32 fanout, parameters, depth_at, words, most_threads, stack;
  bool touches_heap;
  u64 partial; // device memory for the groups' words, allocated at the first launch
} bendopt_Tree;

// A tree's levels from the root down: one node for each group, then one for each thread.
typedef struct {
  u32 group_levels, thread_levels;
} bendopt_Grid;

static u32 bendopt_least(u64 a, u64 b) { return (u32)(a < b ? a : b); }

static bendopt_Grid bendopt_grid_of(const bendopt_Tree* tree, u64 depth) {
  u32 fanout = tree->fanout, multiprocessors = bendopt_gpu_multiprocessors();
  u32 in_group = bendopt_levels_within(fanout, tree->most_threads);
  u32 most = in_group + bendopt_levels_within(fanout, BENDOPT_MOST_GROUPS);
  // Only Bend's lanes have an allocator. Leaves that read or write the heap get a thread each for
  // as long as possible, so that their loads coalesce. Others need just enough to fill the card.
  u32 filling = bendopt_levels_within(fanout, 8192ull * multiprocessors);
  if (tree->pack.name)
    most = bendopt_least(most, bendopt_levels_within(fanout, LANES));
  else if (!tree->touches_heap && depth <= filling + tree->stack)
    most = bendopt_least(most, filling);
  u32 thread_levels = bendopt_least(depth, most);
  // Few leaves go in small groups, so that every multiprocessor has some.
  u32 group_levels = bendopt_least(thread_levels, bendopt_levels_within(fanout, multiprocessors));
  if (group_levels + in_group < thread_levels) group_levels = thread_levels - in_group;
  return (bendopt_Grid){group_levels, thread_levels};
}

// Where the root's words arrive, and then the error code.
static bendopt_Shared bendopt_reply;

// 0 if there is no room. tree.h's join_if_last reads the two words in front.
static u64 bendopt_partial_open(u32 words) {
  u64 head[] = {0, bendopt_reply.address};
  u64 start = bendopt_gpu_allocate(sizeof head + 2 * 8ull * (BENDOPT_MOST_GROUPS * words + 1));
  if (start == 0) return 0;
  bendopt_gpu_upload(start, head, sizeof head);
  return start + sizeof head;
}

static bool bendopt_tree_fits(bendopt_Tree* tree, u64 depth) {
  if (!bendopt_reply.words) bendopt_reply = bendopt_shared_open(8 * (WL_RESW + 1));
  if (tree->joins.name && tree->partial == 0) tree->partial = bendopt_partial_open(tree->words);
  return (!tree->joins.name || tree->partial != 0) &&
         depth - bendopt_grid_of(tree, depth).thread_levels <= tree->stack;
}

// Each launch of `joins` takes one word list a thread and leaves one a group, the last in `reply`.
static void bendopt_tree_join(bendopt_Tree* tree, bendopt_Launch* launch, u32 level, u64 reply) {
  u64 from = tree->partial;
  while (level > 0) {
    u32 in_group = bendopt_least(level, bendopt_levels_within(tree->fanout, tree->most_threads));
    u64 to = from + 8 * tree->words * bendopt_nodes_at(tree->fanout, level);
    launch->words[0] = level;
    launch->words[1] = from;
    launch->words[2] = level == in_group ? reply : to;
    level -= in_group;
    bendopt_launch(&tree->joins, bendopt_nodes_at(tree->fanout, level),
                   bendopt_nodes_at(tree->fanout, in_group), launch);
    from = to;
  }
}

static void bendopt_tree_run(bendopt_Tree* tree, u64* H, const Term* root, Term* words) {
  const u64* reply = bendopt_reply.words;
  u64 depth = root[tree->depth_at];
  bendopt_Grid grid = bendopt_grid_of(tree, depth);
  bendopt_Launch launch = bendopt_launch_of(root, tree->parameters);
  launch.words[0] = grid.thread_levels;
  launch.words[1] = depth - grid.thread_levels;
  launch.words[2] = grid.group_levels == 0 ? bendopt_reply.address : tree->partial;

  bool needs_turn = tree->touches_heap || !tree->joins.name;
  if (needs_turn) bendopt_turn_begin();
  u64 groups = bendopt_nodes_at(tree->fanout, grid.group_levels);
  u64 threads = bendopt_nodes_at(tree->fanout, grid.thread_levels - grid.group_levels);
  bendopt_launch(&tree->leaves, groups, threads, &launch);
  if (tree->joins.name && !BENDOPT_LEAVES_JOIN_GROUPS(tree->touches_heap, groups, threads))
    bendopt_tree_join(tree, &launch, grid.group_levels, bendopt_reply.address);
  if (tree->pack.name) bendopt_gpu_launch(&tree->pack, 1, CUBE_T, NULL, 0);
  if (needs_turn) {
    bendopt_launches_end(H);
  } else {
    bendopt_gpu_wait();
    if (reply[tree->words] != 0) err_post(H, (u32)reply[tree->words]);
  }
  memcpy(words, reply, 8 * tree->words);
}

#endif
