// parallel-sink: sink tasks. FID_bendopt_sink(piece, fuel) frees a piece and returns 0.
// FID_bendopt_sink_join(block, 0) waits for one or two of them, then frees `block` unless it is 0.
// Both nodes take four words, as the commonest tasks do, so lanes need no new pages for them.

// While the frontier grows, a piece that looks smaller than this is freed, not halved. A GPU
// lane keeps up to 128 free nodes to itself, so smaller pieces would strand more of the heap.
#ifndef BENDOPT_SINK_GRAIN
#define BENDOPT_SINK_GRAIN (DEVICE ? 127u : 63u)
#endif
// A task that drains frees this many nodes, and then offers a large rest to the next turn. That
// evens out lopsided trees.
#ifndef BENDOPT_SINK_QUOTA
#define BENDOPT_SINK_QUOTA (DEVICE ? 2048u : 131072u)
#endif
// The most forks on one path between two quotas, so that a long spine doesn't unroll into joins.
#define BENDOPT_SINK_FUEL 64u
// Nodes with a single child that are stepped over in search of a fork.
#define BENDOPT_SINK_PATIENCE 4u

// A segment may return tasks only outside sequential code, with its own task's frame on top.
// A join that runs often runs as sequential code, so the host keeps that path straight.
#if DEVICE
#define BENDOPT_SINK_MAY_FORK ((seq & 1) == 0 && STK(-1) == FID_EXIT)
#else
#define BENDOPT_SINK_MAY_FORK __builtin_expect((seq & 1) == 0 && STK(-1) == FID_EXIT, 0)
#endif

INLINE Term bendopt_sink_task(Env e, Term join, u32 slot, Term piece, u64 fuel) {
  u64 node = task_node(e, FID_bendopt_sink, join, slot, 0);
  e.mem[node] = piece;
  e.mem[node + 1] = fuel;
  return term_tsk(FID_bendopt_sink, node);
}

// A join that waits for its second slot alone.
INLINE Term bendopt_sink_hold(Env e, Term continuation, u32 slot, Term block) {
  u64 node = task_node(e, FID_bendopt_sink_join, continuation, slot, 1);
  e.mem[node] = block;
  return term_tsk(FID_bendopt_sink_join, node);
}

// A sink task that starts when the task before it delivers its 0, to slot 1.
INLINE Term bendopt_sink_later(Env e, Term next, Term piece) {
  u64 node = task_node(e, FID_bendopt_sink, next, 1, 1);
  e.mem[node] = piece;
  return term_tsk(FID_bendopt_sink, node);
}

// Forks over the `count` pieces on the stack.
INLINE Term bendopt_sink_fork(Env e, DEV Term* sp, u32 count, u32 fuel) {
  u64 node = task_node(e, FID_bendopt_sink_join, WL_CONT, (u32)WL_IDX, 2);
  Term join = term_tsk(FID_bendopt_sink_join, node);
  for (u32 half = 0; half < 2; half += 1) {
    Term piece = bendopt_sink_gather(e, sp, half * count / 2, (half + 1) * count / 2);
    e.mem[node + half] = bendopt_sink_task(e, join, half, piece, fuel);
  }
  return join;
}

// Returns a fork, or 0 once the piece is freed. Without fuel it drains.
FAR Term bendopt_sink_divide(Env e, DEV Term* sp, Term piece, u32 fuel) {
  u64 budget = 0; // the walk is called in one place, as Vulkan drivers inline it
  if (fuel == 0) {
    budget = BENDOPT_SINK_QUOTA;
    fuel = BENDOPT_SINK_FUEL;
  } else if (term_tag(piece) != BENDOPT_SINK_PAIR &&
             bendopt_sink_estimate(e, piece, BENDOPT_SINK_GRAIN, BENDOPT_SINK_GRAIN) <
                 BENDOPT_SINK_GRAIN) {
    budget = BENDOPT_SINK_BUDGET;
  }
  for (u32 lone = 1;; lone += 1) {
    piece = budget == 0 ? piece : bendopt_sink_walk(e, sp, piece, budget);
    piece = term_rfc(piece) ? bendopt_sink_release(e, piece) : piece;
    u32 count = piece == 0 ? 0 : bendopt_sink_open(e, sp, 0, piece, false);
    if (count == 0) {
      break;
    }
    piece = STK(count - 1);
    if (count == 2 && term_tag(STK(0)) == BENDOPT_SINK_BLOCK) {
      WL_CONT = bendopt_sink_hold(e, WL_CONT, (u32)WL_IDX, STK(0));
      WL_IDX = 1;
    } else if (count > 1) {
      return bendopt_sink_fork(e, sp, count, fuel - 1);
    }
    budget = lone % BENDOPT_SINK_PATIENCE == 0 ? BENDOPT_SINK_BUDGET : 0;
  }
  return 0;
}

#ifdef BENDOPT_SINK_TIDIES
// Halves a chore for as long as the frontier grows, so that every lane gets a part.
FAR Term bendopt_sink_fork_chore(Env e, DEV Term* sp, Term chore, u64 part) {
  u64 node = task_node(e, FID_bendopt_sink_join, WL_CONT, (u32)WL_IDX, 2);
  Term join = term_tsk(FID_bendopt_sink_join, node);
  for (u32 half = 0; half < 2; half += 1) {
    u64 index = part / 32 * 2 + half;
    e.mem[node + half] = bendopt_sink_task(e, join, half, chore, index * 32 + part % 32 + 1);
  }
  return join;
}
#endif

// A sink task's work. Returns a fork or 0.
INLINE Term bendopt_sink_work(Env e, DEV Term* sp, Term piece, u64 word, bool drains) {
  u32 fuel = drains ? 0 : (u32)word;
#ifdef BENDOPT_SINK_TIDIES
  if (term_tag(piece) == BENDOPT_SINK_CHORE) {
    if (!drains && bendopt_sink_chore_divides(piece, word)) {
      return bendopt_sink_fork_chore(e, sp, piece, word);
    }
    bendopt_sink_do_chore(e, piece, word);
    return 0;
  }
#endif
#if DEVICE
  return bendopt_sink_divide(e, sp, piece, fuel);
#else
  if (piece == BENDOPT_SINK_SWEEP) {
    piece = bendopt_sink_sweep(e, sp);
    return piece == 0 ? 0 : bendopt_sink_divide(e, sp, piece, BENDOPT_SINK_FUEL);
  }
  bendopt_sink_start_notes();
  Term fork = bendopt_sink_divide(e, sp, piece, fuel);
  bendopt_sink_end_notes(e);
  return fork;
#endif
}

// Frees `value` if it is small, and else adds what is left of it to `rest`.
INLINE void bendopt_sink_begin(Env e, Term value, DEV Term* sp, Term* rest) {
  Term left = term_triv(value) ? 0 : bendopt_sink_walk(e, sp, value, BENDOPT_SINK_BUDGET);
  if (left != 0) {
    *rest = *rest == 0 ? left : bendopt_sink_pair(e, *rest, left);
  }
}

// A site calls the twin of term_sink for each value, then asks for the rest. On a device the twin
// only stacks the value and counts it in `rest`, so that a site has one copy of the walk.
#if DEVICE
INLINE void bendopt_lazy_term_sink(Env e, Term value, DEV Term* sp, Term* rest) {
  if (!term_triv(value)) {
    STK(*rest) = value;
    *rest += 1;
  }
}

INLINE Term bendopt_sink_rest(Env e, DEV Term* sp, Term count) {
  Term rest[1] = {0};
  for (u32 i = 0; i < (u32)count; i += 1) {
    bendopt_sink_begin(e, STK(i), &STK(count), rest);
  }
  return rest[0];
}
#define bendopt_lazy_term_sink(e, value) bendopt_lazy_term_sink(e, value, sp, bendopt_rest)
#else
#define bendopt_lazy_term_sink(e, value) bendopt_sink_begin(e, value, sp, bendopt_rest)
#define bendopt_sink_rest(e, sp, rest) (rest)
#endif

// The task that frees `rest` and then lets `resume` run. The join between them matters: the
// scheduler may run the topmost fork's join as sequential code, which `resume` must not inherit.
FAR Term bendopt_sink_start(Env e, Term rest, Term resume, u32 slot) {
#ifdef BENDOPT_SINK_TIDIES
  Term bitmap = bendopt_sink_plan_tidying(e, rest, resume);
  Term next = bendopt_sink_hold(e, resume, slot, bitmap);
  for (u32 chore = BENDOPT_SINK_RETURN + 1; bitmap != 0 && chore-- > BENDOPT_SINK_CLEAR;) {
    Term piece = term_make(BENDOPT_SINK_CHORE, chore * 32 + blk_cls(bitmap), term_loc(bitmap));
    next = bendopt_sink_later(e, next, piece);
  }
#else
  Term next = bendopt_sink_hold(e, resume, slot, 0);
#endif
#if !DEVICE
  if (bendopt_sink_sweeps()) {
    next = bendopt_sink_later(e, next, BENDOPT_SINK_SWEEP);
  }
#endif
  return bendopt_sink_task(e, next, 1, rest, BENDOPT_SINK_FUEL);
}
