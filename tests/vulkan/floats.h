// Appended to an emitted file, this takes over from main. It runs each F32 operation on the Vulkan
// device and on the host, as Bend's programs spell it, and prints how the two differ. A sample is
// "tiny" if an operand or the host's result is subnormal.
//
// usage: SAMPLES=N program

// clang-format off
#define PROBE_OPERATIONS(X) \
  X(add, a + b) X(subtract, a - b) X(multiply, a * b) X(divide, a / b) X(sqrt, sqrt(a)) \
  X(multiply_add, a * b + b) X(add_zero, a + 0.0f) X(times_zero, a * 0.0f) X(by_1024, a / 1024.0f) \
  X(negate, -a) X(abs, fabs(a)) X(floor, floor(a)) X(ceil, ceil(a)) X(trunc, trunc(a)) \
  X(mod, fmod(a, b)) X(from_u32, (u32)f32_rewrap(a)) X(from_nat, f32_rewrap(a) * (u32)65521) \
  X(to_u32, f32_to_u32(f32_rewrap(a))) \
  X(compare, (a < b) + 2 * (a <= b) + 4 * (a > b) + 8 * (a >= b) + 16 * (a == b) + 32 * (a != b)) \
  X(sin, sin(a)) X(cos, cos(a)) X(tan, tan(a)) X(exp, exp(a)) X(log, log(a)) X(log2, log2(a)) \
  X(log10, log10(a)) X(pow, pow(a, b)) X(asin, asin(a)) X(acos, acos(a)) X(atan, atan(a)) \
  X(atan2, atan2(a, b)) X(sinh, sinh(a)) X(cosh, cosh(a)) X(tanh, tanh(a))
// clang-format on

#define PROBE_ID(name, expression) PROBE_##name,
enum { PROBE_OPERATIONS(PROBE_ID) PROBE_COUNT };

INLINE u32 probe_apply(u32 operation, f32 a, f32 b) {
#define PROBE_CASE(name, expression)                                                               \
  case PROBE_##name: return (u32)f32_rewrap((f32)(expression));
  switch (operation) { PROBE_OPERATIONS(PROBE_CASE) }
  return 0;
}

#if DEVICE

extern "C" __global__ void bendopt_probe(u64* H, u64 operation, u64 cells) {
  u32* cell = (u32*)cells + 3 * (blockIdx.x * blockDim.x + threadIdx.x);
  cell[2] = probe_apply((u32)operation, f32_unbox(cell[0]), f32_unbox(cell[1]));
}

#elif BENDOPT_GPU_VULKAN

static u32 probe_random(void) {
  static u64 state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return (u32)(state >> 32);
}

static u32 probe_operand(void) {
  static const u32 edges[] = {0,          1,          0x007FFFFF, 0x00800000, 0x3F000000,
                              0x3F7FFFFF, 0x3F800000, 0x3F800001, 0x40000000, 0x40400000,
                              0x3FC90FDB, 0x40490FDB, 0x45800800, 0x4B7FFFFF, 0x4F800000,
                              0x7F000000, 0x7F7FFFFF, 0x7F800000, 0x7FC00000};
  u32 bits = probe_random(), sign = bits & 0x80000000, fraction = bits & 0x7FFFFF;
  switch (probe_random() % 8) {
  case 0: return sign | edges[fraction % (sizeof edges / sizeof *edges)];
  case 1: return sign | (u32)f32_rewrap((f32)(fraction >> probe_random() % 24));
  case 2: return sign | bits % 0x02000000 >> probe_random() % 24;
  case 3:
  case 4: return bits;
  default: return sign | (119 + probe_random() % 16) << 23 | fraction;
  }
}

static bool probe_is_tiny(u32 bits) { return (bits & 0x7FFFFFFF) - 1 < 0x7FFFFF; }
static bool probe_is_nan(u32 bits) { return (bits & 0x7FFFFFFF) > 0x7F800000; }

static void probe_report(const char* name, u32 operation, const u32* cells, u32 samples) {
  u32 count[2] = {0}, wrong[2] = {0}, worst = 0;
  for (const u32* cell = cells; cell < cells + 3 * (u64)samples; cell += 3) {
    u32 host = probe_apply(operation, f32_unbox(cell[0]), f32_unbox(cell[1]));
    bool is_tiny =
        probe_is_tiny(cell[0]) || probe_is_tiny(cell[1]) || probe_is_tiny(host) ||
        (operation == PROBE_multiply_add &&
         probe_is_tiny(probe_apply(PROBE_multiply, f32_unbox(cell[0]), f32_unbox(cell[1]))));
    count[is_tiny]++;
    if (host == cell[2] || (probe_is_nan(host) && probe_is_nan(cell[2]))) continue;
    if (wrong[is_tiny]++ == 0)
      fprintf(stderr, "%s(%08x, %08x) is %08x on the host and %08x on the device\n", name, cell[0],
              cell[1], host, cell[2]);
    u32 distance = host > cell[2] ? host - cell[2] : cell[2] - host;
    if (!is_tiny && distance > worst) worst = distance;
  }
  printf("%-13s %10u %7u %10u %10u %7u\n", name, count[0], wrong[0], worst, count[1], wrong[1]);
}

__attribute__((constructor)) static void probe_main(void) {
#define PROBE_NAME(name, expression) #name,
  static const char* const names[] = {PROBE_OPERATIONS(PROBE_NAME)};
  static bendopt_Kernel kernel = {"bendopt_probe"};
  const char* failure = gpu_probe();
  if (failure != NULL) err_fail(failure);
  u32 groups = (u32)strtoul(getenv("SAMPLES") ? getenv("SAMPLES") : "4000000", NULL, 10) / 256;
  u64 address;
  u32* cells = bendopt_gpu_share(3 * sizeof(u32) * 256 * groups, &address);
  for (u64 i = 0; i < 3 * 256 * (u64)groups; i++) cells[i] = probe_operand();
  static const char* const ways[] = {"as they come", "asked for", "mended"};
  printf("%s, subnormals %s\n", bendopt_device.properties.deviceName,
         ways[bendopt_pipelines.subnormals]);
  printf("operation        samples  differ  most ulps       tiny  differ\n");
  for (u32 operation = 0; operation < PROBE_COUNT; operation++) {
    bendopt_gpu_launch(&kernel, groups, 256, (u64[]){operation, address}, 2);
    bendopt_gpu_wait();
    probe_report(names[operation], operation, cells, 256 * groups);
  }
  exit(0);
}

#endif
