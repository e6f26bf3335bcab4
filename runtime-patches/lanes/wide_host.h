// Goes after cube_run. On the host CUBE_LOG is the wide grid's only while the device program is
// compiled and while a bang runs.

#if BENDOPT_GPU_CUDA

static u32 bendopt_wide_log; // 0 if the grid is not wide

static void bendopt_wide_load(u64 bytes) {
  gpu_load(bytes);
  if (CUBE_LOG <= BENDOPT_NARROW_LOG) return;
  bendopt_wide_log = CUBE_LOG;
  CUBE_LOG = BENDOPT_NARROW_LOG;
}

// The wide grid can't see the host's rings.
static void bendopt_wide_take_dealt(u64* H) {
  u32 count = bendopt_turn.posted != 0 ? 0 : a32_load(a32_at(H, H_CURSOR));
  if (count > BENDOPT_MOST_DEALT) err_fail("runtime fail-stop");
  for (u32 i = 0; i < count; i++) {
    u32 ring = ring_flip(i);
    bendopt_wide.dealt[i] = *ring_slot(H, ring, *ring_get(H, ring)) & ~RFC_BIT;
    ++*ring_get(H, ring);
  }
  bendopt_wide.dealt_count = count;
}

static void bendopt_wide_run(u64* H) {
  if (bendopt_wide_log == 0) {
    cube_run(H, true);
    return;
  }
  bendopt_wide_take_dealt(H);
  CUBE_LOG = bendopt_wide_log;
  bendopt_wide.is_running = true;
  cube_run(H, true);
  bendopt_wide.is_running = false;
  CUBE_LOG = BENDOPT_NARROW_LOG;
}

#define gpu_load bendopt_wide_load
#define BENDOPT_DEVICE_RUN bendopt_wide_run

#endif
