// The host can run any task and deal a fork to the rings, and any kernel can use a lane's lists.
#pragma bendopt views host device
#pragma bendopt at end

#if !DEVICE
static void bendopt_steering_push(u64* heap, u32 ring, Term task) {}
#endif

#define BENDOPT_STEERING_ROW(name, id, arity, result_words, is_bang, is_fork_free)                 \
  if (arity >= 2 && arity <= 8) join = id;

BENDOPT_FACT(deal, "task_deal takes a join's children out of it, and counts them in H_CURSOR") {
#if !DEVICE
  u64 join = ~0ull;
  BENDOPT_ROWS(BENDOPT_STEERING_ROW)
  if (join == ~0ull) return;
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  bendopt_may_write(&CUBE_LOG, sizeof CUBE_LOG);
  bendopt_may_write(e.mem, 8 * STAK_OFF);
  bendopt_replace(ring_push, bendopt_steering_push);
  CUBE_LOG = 7;
  for (u64 word = 0; word < ALC_OFF; word++) e.mem[word] = 0;
  u64 node = task_node(e, (u32)join, TERM_HOLE, 0, 2);
  e.mem[node] = term_tsk(join, 5);
  e.mem[node + 1] = term_tsk(join, 6);
  task_deal(e.mem, term_tsk(join, node), 0, 0, NULL);
  bendopt_expect(e.mem[node] == TERM_HOLE && e.mem[node + 1] == TERM_HOLE);
  bendopt_expect((u32)e.mem[H_CURSOR] == 2);
#endif
}

BENDOPT_FACT(main_thread, "the main thread has the first lists and io_stk") {
#if !DEVICE
  if (0) work_loop((Env){CORPUS, ALC[0]}, io_stk, 0, 0), err_post(CORPUS, ERR_HEAP);
#endif
}

BENDOPT_FACT(results, "WL_TAKE loads the results that WL_SAVE stores") {
  WL_BANK
  Term given[WL_RESW], taken[WL_RESW];
  for (u32 i = 0; i < WL_RESW; i++) given[i] = bendopt_any();
  WL_TAKE(given)
  WL_SAVE(taken)
  bendopt_expect(r0 == given[0]);
  for (u32 i = 0; i < WL_RESW; i++) bendopt_expect(taken[i] == given[i]);
}

BENDOPT_FACT(lanes, "lane i allocates from the lists at ALC_OFF + i, and dev_cut banks them") {
#if DEVICE
  _Static_assert(LANE_STEP >= LANES && CUBE_T <= 256, "no two lanes share a list");
  Env e = bendopt_env();
  bendopt_expect(&ALC_AT(e, 1) == e.alc + LANE_STEP);
  if (0) dev_cut(e), bank_pack(e.mem, 0);
#endif
}
