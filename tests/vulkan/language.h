// Appended to an emitted file, this takes over from main. Each case is C that the translation to
// Slang has to treat with care. They run on the Vulkan device and on the host, over many inputs.

typedef struct {
  u32 first;
  u64 second;
  int cells[3];
} ProbeRecord;

CONSTV struct {
  signed char small;
  unsigned short middle;
  u64 large;
} PROBE_TABLE[] = {{-3, 65535, 1ull << 40}, {127, 1, 7}, {-128}};

INLINE u64 probe_conversions(u64 x, u64* scratch) {
  int small = (int)x;
  u8 byte = (u8)x;
  byte += 200;
  bool flag = x & 4;
  flag |= small < 0;
  return (u64)small * 3 + (u64)(long)(u32)small + (u64)(short)x + byte + flag + (small >> 5) +
         (u64)(small / 7) + (u64)(small % 7) + (small < 1u) + ((long)x >> 40) + (u8)~byte;
}

INLINE u32 probe_count(u32* counter) { return ++*counter; }

INLINE u64 probe_side_effects(u64 x, u64* scratch) {
  u32 a = 0, b = 5, cells[4] = {1, 2};
  u32 sum = (x & 1) && (a += 3, probe_count(&b) > 5);
  sum += (x & 2) || b--;
  sum += (x & 4) ? a++ : (b = 9, a + b);
  cells[probe_count(&a) & 3] += 10;
  (x & 8) ? (void)probe_count(&a) : (void)0;
  b = sum = sum * 2;
  return sum + 16 * a + 256 * b + 4096 * (cells[0] + 2 * cells[1] + 3 * cells[2] + 4 * cells[3]);
}

INLINE u64 probe_control(u64 x, u64* scratch) {
  u64 sum = 0;
  for (u32 i = 0; i < 9; i++, sum++) {
    switch ((u32)(x >> 3 * i) & 7) {
    case 0: continue;
    case 1: sum += 3; // falls through
    default: sum *= 5;
    case 2:
    case 3:
      if (sum & 1) break;
      sum ^= 77;
      break;
    case 4: {
      do {
        if (++sum % 3 == 0) continue;
        sum += 4;
      } while (sum % 4 != 0);
    } break;
    case 5:
      if (i > 5) return sum;
    }
    do {
      if (sum & 2) break;
      sum += 100;
    } while (0);
  }
  for (;;) {
    if (sum % 5 != 0) {
      sum++;
      continue;
    }
    if (x & 1) sum += 1000;
    break;
  }
  return sum;
}

INLINE void probe_fill(u64* cells, u32 count, u64 value) {
  for (u64* end = cells + count; cells < end; cells++) *cells = value++;
}

INLINE void probe_change(ProbeRecord* record, u32 which) {
  record->cells[which % 3] -= (int)record->first++;
}

// One function serves a local, part of one, and device memory.
INLINE u64 probe_pointers(u64 x, u64* scratch) {
  u64 local[6] = {0}, rows[2][3] = {{1, 2, 3}, {4, 5, 6}}, single = 0;
  probe_fill(local + 1 + x % 2, 3, x);
  probe_fill(rows[x % 2], 2, x);
  probe_fill(&single, 1, 9);
  probe_fill(scratch, 8, x);
  u64 *middle = &local[3], *far = scratch + 6;
  int back = -(int)(x % 3);
  ProbeRecord record = {(u32)x, x, {1, 2}}, *kept = (ProbeRecord*)scratch;
  u64 sum = middle[back] + far[back] + far[-1] + (u64)(far - scratch) + (u64)(middle - local);
  probe_change(&record, (u32)x);
  *kept = record;
  probe_change(kept, (u32)x + 1);
  record = *kept;
  return sum + single + rows[0][1] + 3 * rows[1][0] + record.first + record.second +
         (u64)(record.cells[0] ^ record.cells[1] ^ record.cells[2]);
}

INLINE u64 probe_row(u32 row) {
  return PROBE_TABLE[row].small + PROBE_TABLE[row].middle + PROBE_TABLE[row].large;
}

INLINE u64 probe_tables(u64 x, u64* scratch) {
  return probe_row(0) + 3 * probe_row(2) + 5 * probe_row((u32)(x % 3));
}

#define PROBE_CASES(X) X(conversions) X(side_effects) X(control) X(pointers) X(tables)
#define PROBE_ID(name) PROBE_##name,
enum { PROBE_CASES(PROBE_ID) PROBE_COUNT, PROBE_WORDS = 10 };

INLINE u64 probe_apply(u32 which, u64 x, u64* scratch) {
#define PROBE_CASE(name)                                                                           \
  case PROBE_##name: return probe_##name(x, scratch);
  switch (which) { PROBE_CASES(PROBE_CASE) }
  return 0;
}

#if DEVICE

extern "C" __global__ void bendopt_probe(u64* H, u32 which, u64 cells) {
  u64* cell = (u64*)cells + PROBE_WORDS * (blockIdx.x * blockDim.x + threadIdx.x);
  cell[1] = probe_apply(which, cell[0], cell + 2);
}

#elif BENDOPT_GPU_VULKAN

__attribute__((constructor)) static void probe_main(void) {
#define PROBE_NAME(name) #name,
  static const char* const names[] = {PROBE_CASES(PROBE_NAME)};
  static bendopt_Kernel kernel = {"bendopt_probe"};
  enum { GROUPS = 8, THREADS = 96, INPUTS = GROUPS * THREADS };
  const char* failure = gpu_probe();
  if (failure != NULL) err_fail(failure);
  u64 address, (*cells)[PROBE_WORDS] = bendopt_gpu_share(INPUTS * sizeof *cells, &address);
  for (u64 i = 0; i < INPUTS; i++) cells[i][0] = i < 64 ? i - 32 : i * 0x9E3779B97F4A7C15ull;
  for (u32 which = 0; which < PROBE_COUNT; which++) {
    bendopt_gpu_launch(&kernel, GROUPS, THREADS, (u64[]){which, address}, 2);
    bendopt_gpu_wait();
    u32 differences = 0;
    for (u32 i = 0; i < INPUTS; i++) {
      u64* scratch = malloc(sizeof *cells);
      differences += probe_apply(which, cells[i][0], scratch) != cells[i][1];
      free(scratch);
    }
    printf("%s %u\n", names[which], differences);
  }
  exit(0);
}

#endif
