// Deals the steps of a tree's leaves to threads.

#define BENDOPT_STEP_THREADS 256

#if BENDOPT_GPU_HOST

#define BENDOPT_STEPS_EACH 16 // enough to pay for finding the leaf's arguments

typedef struct {
  u64 leaves, sharers, count;
  bool steps_adjoin;
} bendopt_Spread;

// False if no leaf would get a second thread.
static bool bendopt_spread_plan(bendopt_Spread* spread, u32 fanout, u64 depth, u64 count,
                                u64 stride) {
  u64 most = (u64)BENDOPT_MOST_GROUPS * BENDOPT_STEP_THREADS;
  if (depth > bendopt_levels_within(fanout, most)) return false;
  u64 leaves = bendopt_nodes_at(fanout, depth), sharers = 1;
  u64 filling = 2048ull * bendopt_gpu_multiprocessors();
  bool steps_adjoin = stride < leaves || leaves < 32;
  while (2 * sharers <= count && 2 * sharers * leaves <= most &&
         (2 * sharers * BENDOPT_STEPS_EACH <= count || sharers * leaves < filling ||
          (steps_adjoin && sharers < 32)))
    sharers *= 2;
  *spread = (bendopt_Spread){leaves, sharers, count, steps_adjoin};
  return sharers > 1;
}

static void bendopt_spread_run(const bendopt_Spread* spread, bendopt_Kernel* kernel, u64* H,
                               const Term* root, u32 parameters) {
  bendopt_Launch launch = bendopt_launch_of(root, parameters);
  launch.words[0] = spread->steps_adjoin;
  launch.words[1] = spread->leaves << 32 | spread->sharers;
  launch.words[2] = spread->count;
  u64 groups = (spread->leaves * spread->sharers + BENDOPT_STEP_THREADS - 1) / BENDOPT_STEP_THREADS;
  bendopt_turn_begin();
  bendopt_launch(kernel, groups, BENDOPT_STEP_THREADS, &launch);
  bendopt_launches_end(H);
}

#endif
