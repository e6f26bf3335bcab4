// A value owns its blocks or counts its owners, and dropping the last one frees them all.
#pragma bendopt views host device

#define BENDOPT_HEAP_COUNT_BITS 0xFFFFFFu

BENDOPT_FACT(layout, "an array's handle is a tag, a class and a location") {
  u64 id = bendopt_any() & 0xFFFF, location = bendopt_any() & BENDOPT_LOCATION_BITS;
  u64 rest = id << 40 | location;
  bendopt_expect(term_blk(0, (u32)id, location) == (TAG_BUF << 56 | rest));
  bendopt_expect(term_blk(1, (u32)id, location) == (TAG_ARR << 56 | rest));
  bendopt_expect(RFC_BIT == BENDOPT_SHARED_BIT && LOC_MASK == BENDOPT_LOCATION_BITS);
  bendopt_expect(RFC_CNT == BENDOPT_HEAP_COUNT_BITS && TERM_HOLE == ~0ull);
}

BENDOPT_FACT(trivial, "term_triv is true of what is packed, a hole or a constant") {
  Term term = bendopt_any();
  bool owns = term_tag(term) > TAG_PAK && term != TERM_HOLE && term_loc(term) >= HEAP_OFF;
  bendopt_expect(term_triv(term) == !owns);
}

BENDOPT_FACT(peek, "a shared term points at a cell with its location above its count") {
  u64* heap = (u64*)bendopt_memory();
  Term term = bendopt_any();
  bendopt_expect(term_rfc(term) == term >> 63);
  bendopt_expect(term_peek(heap, term) ==
                 (term >> 63 ? heap[term_loc(term)] >> 24 : term_loc(term)));
}

// Any term that owns a block and has one of these tags.
static Term bendopt_heap_owner(bool is_shared) {
  Term term = bendopt_any();
  bendopt_assume(term_rfc(term) == is_shared && !term_triv(term));
  bendopt_assume(term_tag(term) == TAG_CTR || term_tag(term) == TAG_BUF ||
                 term_tag(term) == TAG_ARR);
  return term;
}

BENDOPT_FACT(first_keep, "term_keep gives a value with one owner a count cell") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  Term term = bendopt_heap_owner(false);
  u32 more = bendopt_any() & 0xFFFF;
  Term shared = term_keep(e, term, more);
  bendopt_expect(shared == ((term & ~LOC_MASK) | RFC_BIT | BENDOPT_FIRST_BLOCK));
  bendopt_expect(bendopt_live_blocks == 1 && bendopt_is_live(BENDOPT_FIRST_BLOCK, 0));
  bendopt_expect(e.mem[BENDOPT_FIRST_BLOCK] == (term_loc(term) << 24 | (1 + more)));
}

BENDOPT_FACT(counts,
             "term_keep and term_drop change only the count of a shared value, atomically") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  Term term = bendopt_heap_owner(true);
  u32* count = (u32*)(e.mem + term_loc(term));
  u32 before = *count, more = bendopt_any() & 0xFFFF;
  bendopt_assume((before & RFC_CNT) > 1 && (before & RFC_CNT) < RFC_CNT / 2);
  bendopt_may_update(count, 4);
  if (bendopt_below(2)) {
    bendopt_expect(term_keep(e, term, more) == term && *count == before + more);
  } else {
    term_drop(e, term);
    bendopt_expect(*count == before - 1);
  }
}

static Term bendopt_heap_dropped;
static void bendopt_heap_note_drop(Env e, Term term) { bendopt_heap_dropped = term; }

BENDOPT_FACT(sink, "term_sink drops what is not trivial") {
  bendopt_replace(term_drop, bendopt_heap_note_drop);
  Term term = bendopt_any();
  term_sink(bendopt_env(), term);
  bendopt_expect(bendopt_heap_dropped == (term_triv(term) ? 0 : term));
}

// A term over `count` fields in a block of its own. Every other field owns an array.
static Term bendopt_heap_node(Env e, u64 tag, u32 id, u32 count) {
  u64 node = heap_alloc(e, cls_fit(count));
  for (u32 i = 0; i < count; i++)
    e.mem[node + i] = i % 2 ? i : term_blk(0, i % 4, heap_alloc(e, i % 4 ? i % 4 - 1 : 0));
  return tag << 56 | (u64)id << 40 | node;
}

// The first constructor with two fields; a pair is in every program.
static Term bendopt_heap_pair(Env e) {
  u32 id = 0;
  while (cid_arity(id) != 2) id++;
  return bendopt_heap_node(e, TAG_CTR, id, 2);
}

BENDOPT_FACT(constructors, "term_drop frees a constructor's node and what its fields own") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  u32 arities_seen = 1; // a constructor with no fields has no node
  for (u32 id = 0; id < sizeof CID_T / sizeof *CID_T && id < 64; id++) {
    u32 arity = cid_arity(id);
    if (arity > 8 || (arities_seen >> arity & 1)) continue;
    arities_seen |= 1u << arity;
    term_drop(e, bendopt_heap_node(e, TAG_CTR, id, arity));
    bendopt_expect(bendopt_live_blocks == 0);
  }
}

BENDOPT_FACT(nests, "term_drop frees arrays, closures and last owners, however they nest") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  Term array = bendopt_heap_node(e, TAG_ARR, 3, 8);
  Term twice = term_keep(e, bendopt_heap_pair(e), 1), outer = bendopt_heap_pair(e);
  u32 captured = fid_arity(BENDOPT_SEGMENT) - 1;
  e.mem[term_loc(outer) + 1] = e.mem[term_loc(array) + 1] = twice;
  e.mem[term_loc(array) + 7] = outer;
  if (captured >= 1 && captured <= 8)
    e.mem[term_loc(array) + 3] = bendopt_heap_node(e, TAG_CLO, BENDOPT_SEGMENT, captured);
  term_drop(e, array);
  bendopt_expect(bendopt_live_blocks == 0);
}

BENDOPT_FACT(take, "ctr_take copies the fields, and gives the node to its last owner") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  Term pair = bendopt_heap_pair(e), fields[2];
  u64 node = term_loc(pair);
  Term first = e.mem[node] = term_keep(e, e.mem[node], 0);
  u32 owners = bendopt_below(3); // none: it was never shared
  if (owners) pair = term_keep(e, pair, owners - 1);
  u64 spare = ctr_take(e, pair, 2, fields);
  bendopt_expect(fields[0] == first && fields[1] == 1 && spare == (owners == 2 ? 0 : node));
  spare_free(e, 1, spare);
  term_drop(e, first);
  if (owners == 2) term_drop(e, pair);
  bendopt_expect(bendopt_live_blocks == 0);
}
