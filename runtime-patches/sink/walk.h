// parallel-sink: frees a piece in one lane, and hands back what is worth sharing out.
//
// A node is freed before its children, and its last child first. Bend builds a node after its
// children, so this is the reverse of the order of allocation, and the free list gives the same
// addresses out again in the same order.

// Nodes freed in place before anything is asked, and the size of a rest that pays for one more
// turn of the scheduler. Tests set them low.
#ifndef BENDOPT_SINK_BUDGET
#define BENDOPT_SINK_BUDGET (DEVICE ? 24u : 2048u)
#endif
#ifndef BENDOPT_SINK_WORTH
#define BENDOPT_SINK_WORTH (DEVICE ? 512u : 65536u)
#endif

// In every other band of this many stack entries the first child goes first. So a list with boxed
// items stops deepening the stack within one band, whichever field is its spine.
#define BENDOPT_SINK_BAND 32u
// Past this depth a value goes to term_drop, which needs no stack. The room left above it holds
// an array's halves and one span of its cells.
#define BENDOPT_SINK_DEEPEST 192u
#define BENDOPT_SINK_ROOM 320u

// Tasks that already wait for the next turn will keep the lanes busy. Adding none to them also
// keeps the rings short: each lane can pass this test at most once more.
INLINE bool bendopt_sink_has_idle_lanes(Env e) {
  u32 waiting = a32_load(a32_at(e.mem, H_CURSOR));
#if DEVICE
  return waiting < LANES / 8;
#else
  return (pool_size > 1 || io_gpu) && waiting < 2 * pool_size;
#endif
}

// Whether the waiting pieces are worth a fork. The piece in hand doesn't count, so a list never
// is. The longer the walk has been, the further it can afford to look.
FAR bool bendopt_sink_is_worth_sharing(Env e, DEV Term* sp, u32 depth, u64 walked) {
  if (depth == 0 || !bendopt_sink_has_idle_lanes(e)) {
    return false;
  }
  u64 steps = 24 + walked / (16 * (u64)depth);
  u64 total = 0;
  for (u32 i = 0; i < depth && total < BENDOPT_SINK_WORTH; i += 1) {
    total += bendopt_sink_estimate(e, STK(i), steps, BENDOPT_SINK_WORTH - total);
  }
  return total >= BENDOPT_SINK_WORTH;
}

// References to one value that many nodes share are counted here and given up together, so that
// lanes don't fight over its count.
typedef struct {
  Term value;
  u32 references;
} bendopt_sink_tally;

INLINE Term bendopt_sink_release_or_tally(Env e, bendopt_sink_tally* tally, Term shared) {
  if (shared == tally->value) {
    tally->references += 1;
    return 0;
  }
  Term value = bendopt_sink_release(e, shared);
  if (value == 0 && tally->references == 0) {
    tally->value = shared;
  }
  return value;
}

// Gives up all but one of the tallied references, and pushes that one.
INLINE u32 bendopt_sink_settle(Env e, DEV Term* sp, u32 depth, bendopt_sink_tally* tally) {
  if (tally->references > 1) {
    a32_sub_rel(a32_at(e.mem, term_loc(tally->value)), tally->references - 1);
  }
  if (tally->references != 0) {
    STK(depth) = tally->value;
    depth += 1;
  }
  tally->value = 0;
  tally->references = 0;
  return depth;
}

// Frees one node of a piece that is not shared. Returns a child to go on with, or 0.
INLINE Term bendopt_sink_step(Env e, DEV Term* sp, u32* depth, Term piece) {
  bool backwards = (*depth & BENDOPT_SINK_BAND) != 0;
  if (*depth >= BENDOPT_SINK_DEEPEST && term_tag(piece) < BENDOPT_SINK_RUN) {
    term_sink(e, piece);
    return 0;
  }
  if (term_tag(piece) != TAG_CTR || cid_arity((u32)term_aux(piece)) != 2) {
    *depth = bendopt_sink_open(e, sp, *depth, piece, backwards);
    return 0;
  }
  // Most nodes have two fields, and go by without a loop.
  u64 at = term_loc(piece);
  Term first = e.mem[at];
  Term second = e.mem[at + 1];
  bendopt_sink_free(e, 1, at);
  if (term_triv(first)) {
    return term_triv(second) ? 0 : second;
  }
  if (term_triv(second)) {
    return first;
  }
  STK(*depth) = backwards ? second : first;
  *depth += 1;
  return backwards ? first : second;
}

// Frees `piece` and returns 0; or frees at least `budget` nodes of it and returns a large rest.
FAR Term bendopt_sink_walk(Env e, DEV Term* sp, Term piece, u64 budget) {
  bendopt_sink_tally tally = {0, 0};
  u32 depth = 0;
  u32 poll = 0;
  for (u64 left = budget; !err_spun(e.mem, &poll); left -= 1) {
    if (piece == 0) {
      if (depth == 0) {
        depth = bendopt_sink_settle(e, sp, 0, &tally);
      }
      if (depth == 0) {
        break;
      }
      depth -= 1;
      piece = STK(depth);
    }
    if (left == 0) {
      if (bendopt_sink_is_worth_sharing(e, sp, depth, budget)) {
        STK(depth) = piece;
        return bendopt_sink_gather(e, sp, 0, bendopt_sink_settle(e, sp, depth + 1, &tally));
      }
      // Asking half as often each time keeps the cost of asking small beside the walk.
      left = budget;
      budget *= 2;
    }
    if (term_rfc(piece)) {
      piece = bendopt_sink_release_or_tally(e, &tally, piece);
    }
    if (piece != 0) {
      piece = bendopt_sink_step(e, sp, &depth, piece);
    }
  }
  return 0;
}
