// A task's node holds its arguments, who waits for it, and how many arguments are missing.
#pragma bendopt views host device

#ifdef fid_bangs
#define BENDOPT_TASKS_IS_BANG(id) fid_bangs(id)
#else
#define BENDOPT_TASKS_IS_BANG(id) FID_T[id].bangs
#endif
#define BENDOPT_TASKS_ROW(name, id, arity, result_words, is_bang, is_fork_free)                    \
  bendopt_expect(name == id && fid_arity(id) == arity && fid_resw(id) == result_words);            \
  bendopt_expect(BENDOPT_TASKS_IS_BANG(id) == is_bang && fid_nofk(id) == is_fork_free);

BENDOPT_FACT(table, "a row of FID_T gives arity, result words, bang and fork-free"){
    BENDOPT_ROWS(BENDOPT_TASKS_ROW)}

BENDOPT_FACT(threads, "the host has a count of threads, pool_size") {
#if !DEVICE
  bendopt_expect(sizeof pool_size <= sizeof(u64));
#endif
}

BENDOPT_FACT(node, "task_node leaves holes for the arguments, then the waiter and the count") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  Term waiter = bendopt_any();
  u32 place = (u32)bendopt_any(), missing = (u32)bendopt_any();
  u32 arity = fid_arity(BENDOPT_SEGMENT);
  u64 node = task_node(e, BENDOPT_SEGMENT, waiter, place, missing);
  bendopt_expect(bendopt_live_blocks == 1 && bendopt_is_live(node, cls_fit(arity + 2)));
  for (u32 i = 0; i < arity && missing; i++) bendopt_expect(e.mem[node + i] == TERM_HOLE);
  bendopt_expect(task_tail(term_tsk(BENDOPT_SEGMENT, node)) == node + arity);
  bendopt_expect(e.mem[node + arity] == waiter);
  bendopt_expect(e.mem[node + arity + 1] == ((u64)place << 32 | missing));
}

BENDOPT_FACT(delivery, "task_deliver stores a result, and returns the join if it was the last") {
  u64* heap = (u64*)bendopt_memory();
  u64 node = BENDOPT_FIRST_BLOCK;
  Term join = term_tsk(BENDOPT_SEGMENT, node), result[WL_RESW];
  u32* count = (u32*)(heap + task_tail(join) + 1);
  u32 missing = *count;
  result[0] = bendopt_any();
  bendopt_may_write(heap + node, 8);
  bendopt_may_update(count, 4);
  bendopt_expect(task_deliver(heap, join, 0, result, 1) == (missing == 1 ? join : 0));
  bendopt_expect(heap[node] == result[0] && *count == missing - 1);
}

BENDOPT_FACT(root, "root_take gets what task_deliver gave to a hole") {
  u64* heap = (u64*)bendopt_memory();
  Term given[WL_RESW], taken[WL_RESW];
  for (u32 i = 0; i < WL_RESW; i++) given[i] = bendopt_any();
  bendopt_may_write(heap + H_ROOT_WORD, 8 * WL_RESW);
  bendopt_may_write(heap + H_ROOT_DONE, 4);
  bendopt_expect(task_deliver(heap, TERM_HOLE, 0, given, WL_RESW) == 0 && root_done(heap));
  bendopt_expect(root_take(heap, taken) == WL_RESW && !root_done(heap));
  for (u32 i = 0; i < WL_RESW; i++) bendopt_expect(taken[i] == given[i]);
}

static Term bendopt_tasks_arguments[2], bendopt_tasks_waiter, bendopt_tasks_result;

#pragma bendopt at segment
u32 arity = fid_arity(BENDOPT_SEGMENT);
bendopt_expect(arity < 1 || bendopt_first == bendopt_tasks_arguments[0]);
bendopt_expect(arity < 2 || bendopt_second == bendopt_tasks_arguments[1]);
bendopt_expect(WL_CONT == bendopt_tasks_waiter && WL_IDX == 5);
r0 = bendopt_tasks_result;
WL_RETN(1);
#pragma bendopt at end

static Term bendopt_tasks_deliver(u64* heap, Term waiter, u32 place, Term* result, u32 count) {
  bendopt_expect(waiter == bendopt_tasks_waiter && place == 5);
  bendopt_expect(count == 1 && result[0] == bendopt_tasks_result);
  return 7;
}

BENDOPT_FACT(run, "a task starts with its arguments in r0 on, and its result goes to its join") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  bendopt_replace(task_deliver, bendopt_tasks_deliver);
  bendopt_tasks_waiter = term_tsk(BENDOPT_SEGMENT, task_node(e, BENDOPT_SEGMENT, TERM_HOLE, 0, 2));
  bendopt_tasks_result = bendopt_any();
  Term task = bendopt_new_task(e, bendopt_tasks_waiter, 5);
  for (u32 i = 0; i < 2 && i < fid_arity(BENDOPT_SEGMENT); i++)
    e.mem[term_loc(task) + i] = bendopt_tasks_arguments[i] = bendopt_any();
  bendopt_expect(bendopt_run_task(e, task, 0) == 7 && bendopt_live_blocks == 1);
}
