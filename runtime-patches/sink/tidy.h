// parallel-sink: now and then puts the GPU's free two-word nodes back in address order.
//
// Lanes trade free nodes in batches that cut across the trees they came from, so over some hundred
// rounds a lane's nodes end up on as many cache lines. Three more turns after a sink undo that:
// one clears a bitmap of the heap, one empties every free list into it, and one frees what is
// marked, page by page.

#if DEVICE && defined(BENDOPT_SINK_KNOWS_FREE_LISTS)
#define BENDOPT_SINK_TIDIES

// It is done once this many heaps' worth of nodes have been sunk, which bounds its share of time.
#ifndef BENDOPT_SINK_TIDY_EVERY
#define BENDOPT_SINK_TIDY_EVERY 6u
#endif

// A sink task whose piece has this tag does a chore. The piece's aux is the chore times 32 plus
// the class of the bitmap, and its location is the bitmap's. The task's other word is its part of
// the bitmap: an index times 32, plus how often the whole was halved.
#define BENDOPT_SINK_CHORE BENDOPT_SINK_RUN
#define BENDOPT_SINK_CLEAR 0u
#define BENDOPT_SINK_COLLECT 1u
#define BENDOPT_SINK_RETURN 2u

__device__ u64 bendopt_sink_untidy_nodes;

// Whether nothing runs beside the task. Anything that did would find the free lists empty.
INLINE bool bendopt_sink_is_alone(Env e, Term task) {
  for (u32 step = 0; step < 16 && task != TERM_HOLE && fid_resw((u32)term_aux(task)) != 0; step++) {
    task = e.mem[task_tail(task)];
  }
  return task == TERM_HOLE;
}

// A block for the bitmap if it is time to tidy after `rest` is freed, else 0.
INLINE Term bendopt_sink_plan_tidying(Env e, Term rest, Term resume) {
  if (!bendopt_sink_is_alone(e, resume)) {
    return 0;
  }
  u64 pages = a32_load(a32_at(e.mem, H_BUMP));
  u64 nodes = (pages > LANES ? pages : LANES) * PAGE_LEN / 2;
  u64 sunk = bendopt_sink_estimate(e, rest, 40, nodes);
  bendopt_sink_untidy_nodes += sunk < nodes ? sunk : nodes;
  // The chores' own tasks may take a page in every lane.
  if (bendopt_sink_untidy_nodes < BENDOPT_SINK_TIDY_EVERY * nodes ||
      pages + pages / 16 + 2 * LANES > a32_load(a32_at(e.mem, H_CAP))) {
    return 0;
  }
  bendopt_sink_untidy_nodes = 0;
  u32 size_class = cls_fit((u32)(nodes / 64) + 1);
  return term_make(BENDOPT_SINK_BLOCK, size_class, heap_alloc(e, size_class));
}

// Takes nodes off the lane's list and out of the bank, until one lies past the bitmap's end.
INLINE void bendopt_sink_collect(Env e, DEV u32* marks, u64 nodes) {
  for (u32 poll = 0; !err_spun(e.mem, &poll);) {
    if (ALC_AT(e, 1) == 0) {
      ALC_AT(e, 1) = bank_pop(e.mem, 1);
      ALC_LEN(e, 1) = ALC_AT(e, 1) == 0 ? 0 : 2 * (u64)KEEP(1);
    }
    if (ALC_AT(e, 1) == 0 || (ALC_AT(e, 1) - HEAP_OFF) / 2 >= nodes) {
      return;
    }
    u64 node = (heap_alloc(e, 1) - HEAP_OFF) / 2;
    a32_or(marks + node / 32, 1u << node % 32);
  }
}

// A lane keeps the odd nodes of what it frees, so few lanes give them back, 1,024 places each.
INLINE bool bendopt_sink_chore_divides(Term chore, u64 part) {
  return part % 32 + ((u32)term_aux(chore) / 32 == BENDOPT_SINK_RETURN ? 4 : 0) < blk_cls(chore);
}

// Does a chore on one part of the bitmap.
FAR void bendopt_sink_do_chore(Env e, Term chore, u64 part) {
  DEV u32* marks = a32_at(e.mem, term_loc(chore));
  u32 what = (u32)term_aux(chore) / 32;
  if (what == BENDOPT_SINK_COLLECT) {
    bendopt_sink_collect(e, marks, 64ull << blk_cls(chore));
    return;
  }
  u64 length = 2ull << (blk_cls(chore) - part % 32);
  for (u64 at = (part / 32 + 1) * length; at-- > part / 32 * length;) {
    u32 bits = what == BENDOPT_SINK_RETURN ? a32_load(marks + at) : 0;
    for (u32 bit = 31; bits != 0; bit -= 1, bits <<= 1) {
      if (bits >> 31 != 0) {
        heap_free(e, 1, HEAP_OFF + 2 * (32 * at + bit));
      }
    }
    a32_store(marks + at, 0);
  }
}

#endif
