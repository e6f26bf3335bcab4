// parallel-sink: keeps the CPU's free lists in address order.
//
// Every task cuts the sequence of free nodes somewhere new, so after some hundred rounds a tree
// would lie scattered over the heap. Sink tasks therefore only note the runs of neighbouring nodes
// that they are done with. When all have finished, a sweep sorts the runs and joins them again,
// and more tasks put them on the free lists.

// A piece that stands for dead nodes side by side. Its aux is their number times 4, plus their
// class.
#define BENDOPT_SINK_RUN 0x7Bull

#if DEVICE

#define bendopt_sink_free heap_free

#else

#define BENDOPT_SINK_RUN_CLASSES 4u
#define BENDOPT_SINK_LONGEST_RUN 2048u
// Shorter runs are not worth a task.
#define BENDOPT_SINK_SHORT_RUN 16u
// A task may note one run for this many nodes, and a few to begin with. Any others are freed at
// once, so the sweep stays cheap when a value was scattered to begin with.
#define BENDOPT_SINK_RUN_PRICE 128u
#define BENDOPT_SINK_FIRST_RUNS 8u

static _Thread_local struct {
  u64 begin[BENDOPT_SINK_RUN_CLASSES], end[BENDOPT_SINK_RUN_CLASSES];
  u64 credit;
  u32 classes; // those below this are noted; 0 outside a sink task
} bendopt_sink_notes;

// The latest noted run, as a piece. Its first word holds the one before.
static Term bendopt_sink_noted;

INLINE Term bendopt_sink_run(u32 size_class, u64 at, u64 nodes) {
  return term_make(BENDOPT_SINK_RUN, nodes * 4 + size_class, at);
}

INLINE u32 bendopt_sink_run_class(Term run) { return (u32)term_aux(run) % 4; }

INLINE u32 bendopt_sink_run_nodes(Term run) { return (u32)term_aux(run) / 4; }

// From the top down, so that allocation goes up.
INLINE void bendopt_sink_free_range(Env e, u32 size_class, u64 begin, u64 end) {
  while (end != begin) {
    end -= 1ull << size_class;
    heap_free(e, size_class, end);
  }
}

// Takes the first run off a range of words.
INLINE Term bendopt_sink_cut_run(u32 size_class, u64* begin, u64 end) {
  u64 at = *begin;
  u64 nodes = (end - at) >> size_class;
  nodes = nodes < BENDOPT_SINK_LONGEST_RUN ? nodes : BENDOPT_SINK_LONGEST_RUN;
  *begin += nodes << size_class;
  return bendopt_sink_run(size_class, at, nodes);
}

// Ends the class's current run, and starts one that spans `begin` to `end`.
FAR void bendopt_sink_next_run(Env e, u32 size_class, u64 begin, u64 end) {
  u64 from = bendopt_sink_notes.begin[size_class];
  u64 to = bendopt_sink_notes.end[size_class];
  bendopt_sink_notes.begin[size_class] = begin;
  bendopt_sink_notes.end[size_class] = end;
  bendopt_sink_notes.credit += (to - from) >> size_class;
  if (from == to || bendopt_sink_notes.credit < BENDOPT_SINK_RUN_PRICE) {
    bendopt_sink_free_range(e, size_class, from, to);
    return;
  }
  bendopt_sink_notes.credit -= BENDOPT_SINK_RUN_PRICE;
  while (from != to) {
    Term run = bendopt_sink_cut_run(size_class, &from, to);
    Term latest = __atomic_load_n(&bendopt_sink_noted, __ATOMIC_RELAXED);
    do {
      e.mem[term_loc(run)] = latest;
    } while (!__atomic_compare_exchange_n(&bendopt_sink_noted, &latest, run, true, __ATOMIC_RELEASE,
                                          __ATOMIC_RELAXED));
  }
}

INLINE void bendopt_sink_free(Env e, u32 size_class, u64 at) {
  u64 end = at + (1ull << size_class);
  if (size_class >= bendopt_sink_notes.classes) {
    heap_free(e, size_class, at);
  } else if (end == bendopt_sink_notes.begin[size_class]) {
    bendopt_sink_notes.begin[size_class] = at;
  } else if (at == bendopt_sink_notes.end[size_class]) {
    bendopt_sink_notes.end[size_class] = end;
  } else {
    bendopt_sink_next_run(e, size_class, at, end);
  }
}

// With a GPU in use the sweep, which is a sink task, could be sent to it.
INLINE bool bendopt_sink_sweeps(void) { return !io_gpu; }

INLINE void bendopt_sink_start_notes(void) {
  bendopt_sink_notes.classes = bendopt_sink_sweeps() ? BENDOPT_SINK_RUN_CLASSES : 0;
  bendopt_sink_notes.credit = BENDOPT_SINK_FIRST_RUNS * BENDOPT_SINK_RUN_PRICE;
}

INLINE void bendopt_sink_end_notes(Env e) {
  for (u32 size_class = 0; size_class < bendopt_sink_notes.classes; size_class += 1) {
    bendopt_sink_next_run(e, size_class, 0, 0);
  }
  bendopt_sink_notes.classes = 0;
}

#endif
