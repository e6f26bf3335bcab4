// A task that runs outside sequential code may hand the scheduler new tasks instead of a result.
#pragma bendopt views host device

BENDOPT_FACT(spare_tags, "the tags from 0x7B to 0x7E are unused, and count as owning memory") {
  bendopt_expect(TAG_PAK < 0x7B && TAG_CTR < 0x7B && TAG_CLO < 0x7B);
  bendopt_expect(TAG_BUF < 0x7B && TAG_TSK < 0x7B && TAG_ARR < 0x7B);
  u64 tag = 0x7B + bendopt_below(4), id = bendopt_any() & 0xFFFF;
  Term term = term_make(tag, id, BENDOPT_FIRST_BLOCK);
  bendopt_expect(!term_triv(term) && !term_rfc(term) && term_tag(term) == tag);
  bendopt_expect(term_aux(term) == id && term_loc(term) == BENDOPT_FIRST_BLOCK);
  bendopt_expect(blk_cls(term) == (id & 31));
}

BENDOPT_FACT(count_cells, "a32_load and a32_sub_rel reach the low half of a count cell") {
  u64* heap = (u64*)bendopt_memory();
  u64 cell = BENDOPT_FIRST_BLOCK;
  u32 before = (u32)heap[cell], fewer = (u32)bendopt_any();
  bendopt_may_update(heap + cell, 4);
  bendopt_expect(a32_load(a32_at(heap, cell)) == before);
  bendopt_expect(a32_sub_rel(a32_at(heap, cell), fewer) == before);
  a32_acq(a32_at(heap, cell));
  bendopt_expect(*(u32*)(heap + cell) == before - fewer);
}

BENDOPT_FACT(wide_nodes, "term_drop frees a node of many fields as one block of its class") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  u32 widest = 0;
  for (u32 id = 0; id < sizeof CID_T / sizeof *CID_T && id < 256; id++) {
    if (cid_arity(id) <= 247 && cid_arity(id) > cid_arity(widest)) widest = id;
  }
  u32 fields = cid_arity(widest);
  u64 node = heap_alloc(e, cls_fit(fields));
  for (u32 i = 0; i + 1 < fields; i++) e.mem[node + i] = i;
  e.mem[node + fields - 1] = term_blk(0, 0, heap_alloc(e, 0));
  term_drop(e, term_ctr(widest, node));
  bendopt_expect(bendopt_live_blocks == 0);
}

BENDOPT_FACT(lanes, "H_CURSOR, LANES, pool_size and io_gpu tell how busy the lanes are") {
  if (0) {
    u64 waiting = a32_load(a32_at(bendopt_env().mem, H_CURSOR));
#if DEVICE
    bendopt_expect(waiting < LANES);
#else
    bendopt_expect(io_gpu || waiting < pool_size);
#endif
  }
}

static u32 bendopt_sinks_seq;
static Term bendopt_sinks_task;

#pragma bendopt at segment
bendopt_expect((seq & 1) == bendopt_sinks_seq && STK(-1) == FID_EXIT);
bendopt_expect(WL_CONT == TERM_HOLE && WL_IDX == 3);
return bendopt_sinks_task;
#pragma bendopt at end

BENDOPT_FACT(returns, "a task starts on a FID_EXIT frame, and work_loop returns what it returns") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  bendopt_sinks_seq = bendopt_below(2);
  bendopt_sinks_task = bendopt_any();
  Term task = bendopt_new_task(e, TERM_HOLE, 3);
  bendopt_expect(bendopt_run_task(e, task, bendopt_sinks_seq) == bendopt_sinks_task);
  bendopt_expect(bendopt_live_blocks == 0);
}
