// The host runs the sequential code of a `!` that leads to a tree with a kernel of its own. The
// tree's segment then launches that kernel, and any other fork goes to Bend's.

#if BENDOPT_GPU_HOST

// Set while the main thread runs a `!`. No worker runs then.
static bool bendopt_steering;

static void bendopt_cube_run_on_device(u64* H);
static Term work_loop(Env e, DEV Term* sp, Term t, u32 seq);

// Runs a call of a def that forks on Bend's kernel, and returns the count of its results.
FAR int bendopt_call_on_device(Env e, u32 segment) {
  u64 task = task_node(e, segment, TERM_HOLE, 0, 0);
  memcpy(e.mem + task, bendopt_arguments, sizeof(Term) * fid_arity(segment));
  bendopt_bang_on_device(e.mem, term_tsk(segment, task));
  return (int)root_take(e.mem, bendopt_results);
}

// The same for a fork in the middle of a def. Returns the task that its join makes ready, if any.
static Term bendopt_steer_fork(u64* H, Term join) {
  u64 tail = task_tail(join);
  Term continuation = H[tail];
  u32 index = (u32)(H[tail + 1] >> 32) & 0xFFFF;
  Term results[WL_RESW];
  H[tail] = TERM_HOLE;
  task_deal(H, join, 0, 0, NULL);
  bendopt_cube_run_on_device(H);
  return task_deliver(H, continuation, index, results, root_take(H, results));
}

static bool bendopt_steer(u64* H, Term task) {
  if (!bendopt_is_steered((u32)term_aux(task))) return false;
  Env e = {H, ALC[0]};
  bendopt_steering = true;
  while (task != 0) {
    task = work_loop(e, io_stk, task, 0);
    if (task != 0 && (u32)H[task_tail(task) + 1] != 0) task = bendopt_steer_fork(H, task);
  }
  bendopt_steering = false;
  return true;
}

#define BENDOPT_BANG_HOOK bendopt_steer

#endif
