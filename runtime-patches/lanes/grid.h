// Goes after gpu_probe, which sets CUBE_LOG from the size of the card's L2 cache.

#if !DEVICE && BEND_CUDA

#define BENDOPT_LEAST_LOG 4
#define BENDOPT_NARROW_GROUPS 6      // for each multiprocessor, at most
#define BENDOPT_WIDE_GROUPS 2        // past 16,384 lanes, more made some programs much slower
#define BENDOPT_WIDE_MEMORY_SHARE 16 // a wide grid's own memory is at most this part of the card's

#ifdef BENDOPT_NARROW_LOG
#define BENDOPT_MOST_LOG 9

static u64 bendopt_lanes_margin(u32 log) {
  return log > BENDOPT_NARROW_LOG ? ((u64)CUBE_T << log) * BENDOPT_LANE_WORDS * sizeof(u64) : 0;
}
#else
#define BENDOPT_MOST_LOG 7
#endif

// The most groups, as a power of two, that `lanes` allows.
static u32 bendopt_lanes_log(u64 lanes) {
  u32 log = BENDOPT_LEAST_LOG;
  while (log < BENDOPT_MOST_LOG && (u64)CUBE_T << (log + 1) <= lanes) log++;
  return log;
}

static u32 bendopt_lanes_for_card(void) {
  int multiprocessors = 0;
  cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, gpu_dev);
  u64 lanes = (u64)multiprocessors * CUBE_T;
  u64 narrow = lanes * BENDOPT_NARROW_GROUPS < CUBE ? lanes * BENDOPT_NARROW_GROUPS : CUBE;
  u64 wide = lanes * BENDOPT_WIDE_GROUPS;
  u32 log = bendopt_lanes_log(wide > narrow ? wide : narrow);
#ifdef BENDOPT_NARROW_LOG
  size_t available = 0, total = 0;
  cuMemGetInfo(&available, &total);
  while (bendopt_lanes_margin(log) > total / BENDOPT_WIDE_MEMORY_SHARE ||
         bendopt_lanes_margin(log) > available / 4)
    log--;
#endif
  return log;
}

static u32 bendopt_lanes_asked_for(const char* text) {
  char* end = NULL;
  u64 lanes = strtoull(text, &end, 10);
  if (text[0] < '1' || text[0] > '9' || *end != 0)
    err_fail("expected a count such as 16384 in BENDOPT_GPU_LANES");
  return bendopt_lanes_log(lanes);
}

static const char* bendopt_lanes_probe(void) {
  const char* failure = gpu_probe();
  if (failure != NULL) return failure;
  const char* asked = getenv("BENDOPT_GPU_LANES");
  CUBE_LOG = asked != NULL ? bendopt_lanes_asked_for(asked) : bendopt_lanes_for_card();
#ifdef BENDOPT_NARROW_LOG
  bendopt_heap_margin = bendopt_lanes_margin(CUBE_LOG);
#endif
  return NULL;
}

#define gpu_probe bendopt_lanes_probe

#endif
