// corpus_eval starts a bang with one push and one cube_run, and blocks lie below the bump pointer.
#pragma bendopt views cuda - host device

BENDOPT_FACT(layout, "the header, the device's lists and its rings lie before the stacks") {
  bendopt_expect(H_BUMP < ALC_OFF && H_CAP < ALC_OFF && H_CURSOR < ALC_OFF && ALC_OFF <= 512);
  bendopt_expect(ALC_OFF < STAK_OFF && RING_OFF < STAK_OFF && STAK_OFF < HEAP_OFF);
}

BENDOPT_FACT(bump, "a lane's new block lies below the page that H_BUMP gives") {
#if DEVICE
  Env e = bendopt_env();
  bendopt_may_write(e.alc, 8 * RING_OFF);
  ALC_AT(e, PAGE_BITS + 4) = 0;
  bendopt_may_write(e.mem, 8 * (HEAP_OFF + (64 << PAGE_BITS)));
  for (u64 word = 0; word < ALC_OFF; word++) e.mem[word] = 0;
  e.mem[H_BUMP] = 5;
  e.mem[H_CAP] = 64;
  u64 block = heap_alloc(e, PAGE_BITS + 4);
  bendopt_expect(block >= HEAP_OFF + (5 << PAGE_BITS));
  bendopt_expect(block + (16 << PAGE_BITS) <= HEAP_OFF + (e.mem[H_BUMP] << PAGE_BITS));
#endif
}

#pragma bendopt at end

#if !DEVICE
static Term bendopt_bangs_task, bendopt_bangs_result;
static u32 bendopt_bangs_steps;

static Term bendopt_bangs_work(Env e, Term* stack, Term task, u32 seq) {
  bendopt_expect(bendopt_bangs_steps++ == 0);
  return bendopt_bangs_task;
}

static void bendopt_bangs_push(u64* heap, u32 ring, Term task) {
  bendopt_expect(bendopt_bangs_steps++ == 1 && ring == 0 && task == bendopt_bangs_task);
}

static void bendopt_bangs_run(u64* heap, bool on_device) {
  bendopt_expect(bendopt_bangs_steps++ == 2 && on_device && (u32)heap[H_CURSOR] == 1);
  bendopt_expect(heap[task_tail(bendopt_bangs_task)] == TERM_HOLE);
  task_deliver(heap, TERM_HOLE, 0, &bendopt_bangs_result, 1);
}
#endif

#define BENDOPT_BANGS_ROW(name, id, arity, result_words, is_bang, is_fork_free)                    \
  if (is_bang) bang = id;

BENDOPT_FACT(start, "a bang is counted in H_CURSOR, pushed on ring 0 and run by cube_run") {
#if !DEVICE
  if (0) err_fail("");
  u64 bang = ~0ull;
  BENDOPT_ROWS(BENDOPT_BANGS_ROW)
  if (bang == ~0ull) return;
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  bendopt_may_write(e.mem, 8 * ALC_OFF);
  bendopt_may_write(&io_gpu, sizeof io_gpu);
  bendopt_replace(work_loop, bendopt_bangs_work);
  bendopt_replace(ring_push, bendopt_bangs_push);
  bendopt_replace(cube_run, bendopt_bangs_run);
  io_gpu = true;
  bendopt_bangs_result = bendopt_any();
  bendopt_bangs_task = term_tsk(bang, task_node(e, (u32)bang, TERM_HOLE, 0, 0));
  bendopt_expect(corpus_eval(e.mem, 1) == bendopt_bangs_result && bendopt_bangs_steps == 3);
#endif
}
