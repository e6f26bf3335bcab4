// What the kernels of all fork trees have in common, on either side.

// A kernel takes three words of its own and then the root's arguments. If those are more than
// twelve, the last word is the address of all of them.
#define BENDOPT_ROOT_WORDS 12
#define BENDOPT_ROOT_PARAMETERS                                                                    \
  u64 a0, u64 a1, u64 a2, u64 a3, u64 a4, u64 a5, u64 a6, u64 a7, u64 a8, u64 a9, u64 a10, u64 a11
#define BENDOPT_ROOT_READ(root, count)                                                             \
  do {                                                                                             \
    u64 given[BENDOPT_ROOT_WORDS] = {a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11};            \
    BENDOPT_FOR(i, count)                                                                          \
    (root)[i] = (count) <= BENDOPT_ROOT_WORDS || i + 1 < BENDOPT_ROOT_WORDS                        \
                    ? given[i % BENDOPT_ROOT_WORDS]                                                \
                    : ((const u64*)a11)[i];                                                        \
  } while (0)

// Unrolled, so that arrays indexed by `i` stay in registers.
#define BENDOPT_FOR(i, count) _Pragma("unroll") for (int i = 0; i < (int)(count); i++)

// Whether the leaves' kernel also joins the groups. A join that reads the heap needs a new launch.
#define BENDOPT_LEAVES_JOIN_GROUPS(touches_heap, groups, threads)                                  \
  (!(touches_heap) && (groups) > 1 && (groups) <= (threads))

#if BENDOPT_GPU_HOST

#define BENDOPT_MOST_GROUPS 32768 // Vulkan promises 65,535

// The call that a segment hands over while the host steers. These are not its locals, and what it
// calls is not inlined, so that the segment is no slower when it runs on the CPU.
static Term bendopt_arguments[256], bendopt_results[WL_RESW];

#define BENDOPT_RUN_TREE(e, words, ...) BENDOPT_TREE(run)(e, words, (const Term[]){__VA_ARGS__})

typedef struct {
  u64 words[3 + BENDOPT_ROOT_WORDS];
} bendopt_Launch;

static bendopt_Launch bendopt_launch_of(const Term* root, u32 count) {
  static u64 all; // a segment has fewer than 256 parameters
  bendopt_Launch launch = {{0}};
  memcpy(launch.words + 3, root, 8 * (count < BENDOPT_ROOT_WORDS ? count : BENDOPT_ROOT_WORDS));
  if (count > BENDOPT_ROOT_WORDS) {
    if (all == 0 && (all = bendopt_gpu_allocate(8 * 256)) == 0) err_post(CORPUS, ERR_HEAP);
    bendopt_gpu_upload(all, root, 8 * count);
    launch.words[2 + BENDOPT_ROOT_WORDS] = all;
  }
  return launch;
}

static void bendopt_launch(bendopt_Kernel* kernel, u64 groups, u64 threads,
                           const bendopt_Launch* launch) {
  bendopt_gpu_launch(kernel, (u32)groups, (u32)threads, launch->words, 3 + BENDOPT_ROOT_WORDS);
}

// Ends a turn, and the program too if a kernel posted an error.
static void bendopt_launches_end(u64* H) {
  bendopt_turn_end();
  u32 error = a32_load(a32_at(H, H_ERROR_CODE));
  if (error != 0) err_post(H, error);
}

// The nodes that a tree has `levels` below its root.
static u64 bendopt_nodes_at(u32 fanout, u64 levels) {
  u64 nodes = 1;
  for (u64 level = 0; level < levels; level++) nodes *= fanout;
  return nodes;
}

// The deepest level that has at most `nodes`.
static u32 bendopt_levels_within(u32 fanout, u64 nodes) {
  u32 levels = 0;
  for (; nodes >= fanout; nodes /= fanout) levels++;
  return levels;
}

#endif
