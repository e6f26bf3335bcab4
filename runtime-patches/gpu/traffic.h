// What BENDOPT_GPU_TRAFFIC prints.

#if BENDOPT_GPU_HOST

static struct {
  u64 turns, faults, bytes_up, bytes_down;
  double seconds; // from each turn's first kernel to its end
  double opened_at;
  bool prints_turns;
} bendopt_traffic;

static double bendopt_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void bendopt_traffic_print(void) {
  fprintf(stderr, "bendopt: %llu turns in %.3f ms, %llu faults, %llu bytes up, %llu bytes down\n",
          (unsigned long long)bendopt_traffic.turns, bendopt_traffic.seconds * 1e3,
          (unsigned long long)bendopt_traffic.faults, (unsigned long long)bendopt_traffic.bytes_up,
          (unsigned long long)bendopt_traffic.bytes_down);
}

static void bendopt_traffic_open(void) {
  const char* wanted = getenv("BENDOPT_GPU_TRAFFIC");
  if (wanted == NULL) return;
  bendopt_traffic.opened_at = bendopt_seconds();
  bendopt_traffic.prints_turns = strcmp(wanted, "turns") == 0;
  atexit(bendopt_traffic_print);
}

static void bendopt_traffic_add_turn(double began_at, u64 round, u64 heap_bytes) {
  double now = bendopt_seconds();
  bendopt_traffic.turns++;
  bendopt_traffic.seconds += now - began_at;
  if (!bendopt_traffic.prints_turns) return;
  fprintf(stderr, "bendopt: a turn of call %llu from %.3f to %.3f ms, heap %llu KB\n",
          (unsigned long long)round, (began_at - bendopt_traffic.opened_at) * 1e3,
          (now - bendopt_traffic.opened_at) * 1e3, (unsigned long long)(heap_bytes >> 10));
}

#endif
