// Runs a subtree in gangs. Scalar code goes down to a gang's members, the lanes run them all at
// once, and scalar code finishes and joins them in the tree's own order.
#if !DEVICE

static inline bool bendopt_fills_gang(u64 depth, u32 least_depth) {
#if BENDOPT_SIMD
  return depth >= least_depth && __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

// The scheduler splits a tree into some hundreds of tasks, which leaves a small one no gangs. So
// each root notes the depth at which there are two tasks a thread, and tasks of that depth go to
// it as fork-free. Roots that race for `stop` change only how the work is shared.
static inline bool bendopt_stops_splitting(u32* stop, bool is_root, u64 depth, u32 fanout,
                                           u32 least_depth, u32 levels) {
  if (!is_root) return depth != 0 && depth == __atomic_load_n(stop, __ATOMIC_RELAXED);
  for (u64 tasks = 1; depth > 0 && tasks < 2 * pool_size; tasks *= fanout) depth--;
  if (depth > levels) depth = levels;
  __atomic_store_n(stop, bendopt_fills_gang(depth, least_depth) ? depth : 0, __ATOMIC_RELAXED);
  return false;
}

#if BENDOPT_SIMD

enum { BENDOPT_MOST_MEMBERS = 32, BENDOPT_MOST_SLOTS = 64, BENDOPT_LONGEST_REST = 255 };

// `root` holds all the tree's parameters, and `node` those that differ from node to node.
typedef Term bendopt_part(Env e, Term* o, u64* root, u64 depth, u64* node, u64* more);

// It returns 0 if it gives up, having changed nothing. It adds the cycles it saved to `gain`.
#define BENDOPT_LANE_HEAD(name)                                                                    \
  bool name(Env e, bendopt_slot* restrict out, const u64* root, u64 depth,                         \
            const bendopt_slot* restrict in, u64* restrict gain)
#define BENDOPT_LANE_FUNCTION(name)                                                                \
  static __attribute__((noinline)) BENDOPT_AVX2 BENDOPT_LANE_HEAD(name)
typedef BENDOPT_LANE_HEAD(bendopt_lane_function);

typedef struct {
  u32 fanout, levels, most_depth, lanes;
  u32 varying, sent, words;    // into a member, out of its lane, and out of a node
  u64 wide_varying, wide_sent; // a bit for each that takes 64 bits
  bendopt_lane_function* run_lanes;
  bendopt_part *descend, *finish, *join, *scalar, *gang;
} bendopt_gang;

// How a thread's gangs have fared of late. Leaves that mostly wait for each other are faster apart.
typedef struct {
  long long credit;
  u32 rest, last_rest; // gangs to run as scalar code before the next try
} bendopt_record;

static void bendopt_note_gain(bendopt_record* record, long long gain) {
  record->credit += gain - record->credit / 32;
  if (record->credit >= 0) {
    record->last_rest -= record->last_rest > 0;
    return;
  }
  record->credit = 0;
  record->rest = 2 * record->last_rest + 1;
  if (record->rest > BENDOPT_LONGEST_REST) record->rest = BENDOPT_LONGEST_REST;
  record->last_rest = record->rest;
}

#define BENDOPT_FOR_EACH_TREE static inline __attribute__((always_inline))

// `nodes` are in level order: the children of n are n * fanout + 1 and up, and `first` is the
// first member.
BENDOPT_FOR_EACH_TREE Term bendopt_join_members(const bendopt_gang* gang, Env e, Term* o, u64* root,
                                                u64 depth, u64* nodes, u32 first, u32 count,
                                                const bendopt_slot* out) {
  u64 stack[BENDOPT_MOST_MEMBERS * BENDOPT_MOST_SLOTS], sent[BENDOPT_MOST_SLOTS], *top = stack;
  for (u32 lane = 0; lane < count; lane++) {
    for (u32 i = 0; i < gang->sent; i++)
      sent[i] = gang->wide_sent >> i & 1 ? out[i].lane_longs[lane] : out[i].lane_words[lane];
    u32 at = first + lane;
    if (!gang->finish(e, top, root, depth, nodes + at * gang->varying, sent)) return 0;
    for (u64 above = depth + 1; at != 0 && at % gang->fanout == 0; above++) {
      at = at / gang->fanout - 1;
      top -= (gang->fanout - 1) * gang->words;
      if (!gang->join(e, top, root, above, nodes + at * gang->varying, top)) return 0;
    }
    top += gang->words;
  }
  for (u32 i = 0; i < gang->words; i++) o[i] = stack[i];
  return 1;
}

BENDOPT_FOR_EACH_TREE Term bendopt_run_gang(const bendopt_gang* gang, bendopt_record* record, Env e,
                                            Term* o, u64* root, u64 depth, u64* node) {
  if (record->rest > 0) {
    record->rest--;
    return gang->scalar(e, o, root, depth, node, NULL);
  }
  u64 nodes[2 * BENDOPT_MOST_MEMBERS * BENDOPT_MOST_SLOTS], below = depth, gain = 0;
  for (u32 i = 0; i < gang->varying; i++) nodes[i] = node[i];
  u32 first = 0, count = 1;
  for (; below > 0 && depth - below < gang->levels; below--, first += count, count *= gang->fanout)
    _Pragma("clang loop vectorize(disable) unroll(disable)") for (u32 at = first;
                                                                  at < first + count; at++) {
      u64* children = nodes + (at * gang->fanout + 1) * gang->varying;
      if (!gang->descend(e, children, root, below, nodes + at * gang->varying, NULL)) return 0;
    }
  // Spare lanes repeat the last member. In step with it, they store only what it stores.
  bendopt_slot in[BENDOPT_MOST_SLOTS], out[BENDOPT_MOST_SLOTS];
  BENDOPT_EACH_LANE((int)gang->lanes) {
    const u64* member = nodes + (first + ((u32)lane < count ? lane : count - 1)) * gang->varying;
    for (u32 i = 0; i < gang->varying; i++) {
      if (gang->wide_varying >> i & 1)
        in[i].lane_longs[lane] = member[i];
      else
        in[i].lane_words[lane] = (u32)member[i];
    }
  }
  bool is_done = gang->run_lanes(e, out, root, below, in, &gain);
  bendopt_note_gain(record, is_done ? (long long)gain : -record->credit - 1);
  if (!is_done) return gang->scalar(e, o, root, depth, node, NULL);
  return bendopt_join_members(gang, e, o, root, below, nodes, first, count, out);
}

static Term bendopt_run_in_gangs(const bendopt_gang* gang, Env e, Term* o, u64* root, u64 depth,
                                 u64* node) {
  if (depth <= gang->most_depth) return gang->gang(e, o, root, depth, node, NULL);
  u64 children[gang->fanout * gang->varying + 1], words[gang->fanout * gang->words + 1];
  if (!gang->descend(e, children, root, depth, node, NULL)) return 0;
  for (u32 i = 0; i < gang->fanout; i++)
    if (!bendopt_run_in_gangs(gang, e, words + i * gang->words, root, depth - 1,
                              children + i * gang->varying))
      return 0;
  return gang->join(e, o, root, depth, node, words);
}

// A tree's table, and a copy of bendopt_run_gang in which that is constant.
#define BENDOPT_GANG(tree, ...)                                                                    \
  static bendopt_part tree##gang;                                                                  \
  static const bendopt_gang tree##table = {__VA_ARGS__,                                            \
                                           .run_lanes = tree##lanes,                               \
                                           .descend = tree##descend,                               \
                                           .finish = tree##finish,                                 \
                                           .join = tree##join,                                     \
                                           .scalar = tree##scalar,                                 \
                                           .gang = tree##gang};                                    \
  static Term tree##gang(Env e, Term* o, u64* root, u64 depth, u64* node, u64* more) {             \
    static _Thread_local bendopt_record record;                                                    \
    return bendopt_run_gang(&tree##table, &record, e, o, root, depth, node);                       \
  }

#endif
#endif
