// Goes in front of corpus_eval, which starts a bang with ring_push and runs it with cube_run.
// The push is held back, so that another patch may take the task, or else the device pushes it.

#if BENDOPT_GPU_HOST

static Term bendopt_held_task;

static void bendopt_cube_run_on_device(u64* H) {
  bendopt_mirror.round++;
  bendopt_turn.is_in_bang = true;
#ifdef BENDOPT_DEVICE_RUN
  BENDOPT_DEVICE_RUN(H);
#else
  cube_run(H, true);
#endif
  bendopt_turn.is_in_bang = false;
}

static void bendopt_bang_on_device(u64* H, Term task) {
  a32_store(a32_at(H, H_CURSOR), 1);
  bendopt_turn.posted = task;
  bendopt_cube_run_on_device(H);
}

static void bendopt_cube_run(u64* H, bool on_device) {
  Term task = bendopt_held_task;
  if (task == 0) {
    on_device ? bendopt_cube_run_on_device(H) : cube_run(H, false);
    return;
  }
  bendopt_held_task = 0;
  a32_store(a32_at(H, H_CURSOR), 0);
#ifdef BENDOPT_BANG_HOOK
  if (BENDOPT_BANG_HOOK(H, task)) return;
#endif
  bendopt_bang_on_device(H, task);
}

#define ring_push(H, ring, task) (bendopt_held_task = (task))
#define cube_run(H, on_device) bendopt_cube_run(H, on_device)

#endif
