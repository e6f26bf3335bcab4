// parallel-sink: the pieces that a dead value falls into, and how large they look.
//
// A piece is a term that nothing else owns a part of, or one of the kinds that only this code
// sees. Pieces wait on the lane's own stack, above `sp`.

// Two pieces in a node of two words. The second is freed first.
#define BENDOPT_SINK_PAIR 0x7Cull
// 2^aux cells of a block. It owns what they hold, but not their memory.
#define BENDOPT_SINK_CELLS 0x7Dull
// A block of 2^aux words. It lies just under its cells, and outlives them.
#define BENDOPT_SINK_BLOCK 0x7Eull

// This many cells or fields are read in one go; more are halved first.
#define BENDOPT_SINK_SPAN 16u
// A constructor with more fields than this has a block's layout, which term_drop knows.
#define BENDOPT_SINK_WIDEST 247u

INLINE bool bendopt_sink_is_last_owner(Env e, Term shared) {
  DEV u32* count = a32_at(e.mem, term_loc(shared));
  if ((a32_load(count) & RFC_CNT) != 1) {
    return false;
  }
  a32_acq(count);
  return true;
}

INLINE Term bendopt_sink_target(Env e, Term shared) {
  return term_make(term_tag(shared), term_aux(shared), term_peek(e.mem, shared));
}

// Gives up one reference. Returns the value if that was the last, else 0.
INLINE Term bendopt_sink_release(Env e, Term shared) {
  if (!bendopt_sink_is_last_owner(e, shared)) {
    DEV u32* count = a32_at(e.mem, term_loc(shared));
    if ((a32_sub_rel(count, 1) & RFC_CNT) != 1) {
      return 0;
    }
    a32_acq(count);
  }
  Term value = bendopt_sink_target(e, shared);
  bendopt_sink_free(e, 0, term_loc(shared));
  return term_triv(value) ? 0 : value;
}

// The fields of a constructor, a closure or a pair; 0 for anything else.
INLINE u32 bendopt_sink_fields(Term piece) {
  u64 tag = term_tag(piece);
  u32 id = (u32)term_aux(piece);
  u32 fields = tag == TAG_CTR             ? (u32)cid_arity(id)
               : tag == TAG_CLO           ? (u32)fid_arity(id) - 1
               : tag == BENDOPT_SINK_PAIR ? 2
                                          : 0;
  return fields > BENDOPT_SINK_WIDEST ? 0 : fields;
}

INLINE u32 bendopt_sink_push_words(Env e, DEV Term* sp, u32 depth, u64 at, u32 words,
                                   bool backwards) {
  for (u32 i = 0; i < words; i += 1) {
    Term word = e.mem[at + (backwards ? words - 1 - i : i)];
    if (!term_triv(word)) {
      STK(depth) = word;
      depth += 1;
    }
  }
  return depth;
}

INLINE u32 bendopt_sink_push_block(DEV Term* sp, u32 depth, u64 at, u32 size_class) {
  STK(depth) = term_make(BENDOPT_SINK_BLOCK, size_class, at);
  STK(depth + 1) = term_make(BENDOPT_SINK_CELLS, size_class, at);
  return depth + 2;
}

// A piece that holds no others is freed, except that a long run is halved.
INLINE u32 bendopt_sink_open_leaf(Env e, DEV Term* sp, u32 depth, Term piece) {
  u64 at = term_loc(piece);
#if !DEVICE
  if (term_tag(piece) == BENDOPT_SINK_RUN) {
    u32 size_class = bendopt_sink_run_class(piece);
    u64 nodes = bendopt_sink_run_nodes(piece);
    if (nodes <= 8 * BENDOPT_SINK_SHORT_RUN) {
      bendopt_sink_free_range(e, size_class, at, at + (nodes << size_class));
      return depth;
    }
    STK(depth) = bendopt_sink_run(size_class, at, nodes / 2);
    STK(depth + 1) = bendopt_sink_run(size_class, at + (nodes / 2 << size_class), (nodes + 1) / 2);
    return depth + 2;
  }
#endif
  if (term_tag(piece) == BENDOPT_SINK_BLOCK) {
    heap_free(e, blk_cls(piece), at);
  } else {
    term_sink(e, piece);
  }
  return depth;
}

// Frees the top node of a piece that is not shared, and pushes the pieces that it owned.
// Returns the new depth. Fields are pushed in order unless `backwards`.
INLINE u32 bendopt_sink_open(Env e, DEV Term* sp, u32 depth, Term piece, bool backwards) {
  u64 tag = term_tag(piece);
  u64 at = term_loc(piece);
  u32 size_class = blk_cls(piece);
  u32 words = bendopt_sink_fields(piece);
  if (words > BENDOPT_SINK_SPAN) {
    size_class = cls_fit(words);
    for (u32 i = words; i < 1u << size_class; i += 1) {
      e.mem[at + i] = 0;
    }
    return bendopt_sink_push_block(sp, depth, at, size_class);
  }
  if (words != 0) {
    size_class = cls_fit(words);
  } else if (tag == TAG_ARR || tag == BENDOPT_SINK_CELLS) {
    words = 1u << size_class;
  } else {
    return bendopt_sink_open_leaf(e, sp, depth, piece);
  }
  if (words <= BENDOPT_SINK_SPAN) {
    depth = bendopt_sink_push_words(e, sp, depth, at, words, backwards && tag != BENDOPT_SINK_PAIR);
    if (tag == BENDOPT_SINK_PAIR) {
      heap_free(e, size_class, at); // the sweep makes pairs too, and none follows it
    } else if (tag != BENDOPT_SINK_CELLS) {
      bendopt_sink_free(e, size_class, at);
    }
    return depth;
  }
  if (tag == TAG_ARR) {
    return bendopt_sink_push_block(sp, depth, at, size_class);
  }
  STK(depth) = term_make(BENDOPT_SINK_CELLS, size_class - 1, at);
  STK(depth + 1) = term_make(BENDOPT_SINK_CELLS, size_class - 1, at + words / 2);
  return depth + 2;
}

INLINE Term bendopt_sink_pair(Env e, Term first, Term second) {
  u64 at = heap_alloc(e, 1);
  e.mem[at] = first;
  e.mem[at + 1] = second;
  return term_make(BENDOPT_SINK_PAIR, 0, at);
}

// The pieces from `begin` up to `end`, at least one, as a single piece. What a depth-first walk
// left of a tree gets the tree's shape back, so it halves as evenly as the tree did.
INLINE Term bendopt_sink_gather(Env e, DEV Term* sp, u32 begin, u32 end) {
  Term rest = STK(end - 1);
  for (u32 i = end - 1; i > begin; i -= 1) {
    rest = bendopt_sink_pair(e, STK(i - 1), rest);
  }
  return rest;
}

// Knuth's estimate of a tree's size: follow one path, and take each node on it as typical of its
// level. It reads at most `steps` nodes and stops at `enough`. A wrong guess only costs time.
FAR u64 bendopt_sink_estimate(Env e, Term piece, u64 steps, u64 enough) {
  u64 total = 0;
  u64 width = 1;
  u32 dice = 0;
  for (; steps != 0 && total < enough && !term_triv(piece); steps -= 1) {
    total += width;
    dice += 0x9E3779B9u;
    if (term_rfc(piece)) {
      if (!bendopt_sink_is_last_owner(e, piece)) {
        break;
      }
      piece = bendopt_sink_target(e, piece);
    }
    u64 at = term_loc(piece);
    if (term_tag(piece) == TAG_ARR || term_tag(piece) == BENDOPT_SINK_CELLS) {
      width <<= blk_cls(piece);
      total += width / 8; // a cell is far cheaper to read than a node is to free
      piece = e.mem[at + (dice & ((1u << blk_cls(piece)) - 1))];
      continue;
    }
#if !DEVICE
    total += term_tag(piece) == BENDOPT_SINK_RUN ? width * bendopt_sink_run_nodes(piece) : 0;
#endif
    u32 fields = bendopt_sink_fields(piece);
    u32 children = 0;
    piece = 0;
    for (u32 i = 0; i < fields; i += 1) {
      Term field = e.mem[at + i];
      if (!term_triv(field)) {
        piece = children == 0 || dice >> 31 != 0 ? field : piece;
        children += 1;
      }
    }
    width *= children;
  }
  return total;
}
