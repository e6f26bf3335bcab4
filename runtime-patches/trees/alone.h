// When a thread takes a whole subtree.
#if !DEVICE

// A deeper tree would never finish. Bend's code takes those, so the C stack stays shallow.
#define BENDOPT_DEEPEST_TREE 48

static inline bool bendopt_runs_alone(bool is_alone, u64 depth) {
  return is_alone && depth <= BENDOPT_DEEPEST_TREE;
}

#endif
