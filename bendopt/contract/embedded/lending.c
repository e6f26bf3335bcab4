// A packed word with an array's class and address reaches its cells, and has no count.
#pragma bendopt views host device

BENDOPT_FACT(cells, "blk_cls, blk_at and blk_loc don't look at a handle's tag") {
  u64* heap = (u64*)bendopt_memory();
  Term array = bendopt_any();
  bendopt_assume(BLK_SHR || !term_rfc(array));
  Term lent = term_pak(term_aux(array), term_peek(heap, array));
  u64 index = bendopt_any();
  bendopt_expect(term_aux(lent) == term_aux(array) && blk_cls(lent) == blk_cls(array));
  bendopt_expect(blk_at(lent, index, 0) == blk_at(array, index, 0));
  bendopt_expect(blk_loc(heap, lent) == blk_loc(heap, array));
  bendopt_expect(term_peek(heap, lent) == term_peek(heap, array));
}

BENDOPT_FACT(counts, "term_keep and term_sink leave a packed word and the heap alone") {
  Env e = bendopt_env();
  Term lent = term_pak(bendopt_any() & 0xFFFF, bendopt_any() & BENDOPT_LOCATION_BITS);
  bendopt_expect(term_keep(e, lent, (u32)bendopt_any()) == lent);
  term_sink(e, lent);
}
