// Bend grows a bang's frontier twice, by 2^7 each time, so on a wider grid only every few groups
// get work. After the second growth these share theirs with the idle groups, and all grow again.

#if BENDOPT_GRID_IS_WIDE

// Runs on 2^7 groups. Each thread alone touches its two rings.
extern "C" __global__ void bendopt_lanes_share(u64* H) {
  u32 sharers = CUBE_G >> BENDOPT_NARROW_LOG;
  u32 from = blockIdx.x * sharers * CUBE_T + threadIdx.x;
  u32 to = from + threadIdx.x % sharers * CUBE_T;
  if (err_seen(H) || *ring_get(H, to) != *ring_put(H, to)) return;
  for (u32* next = ring_get(H, from); *next != *ring_put(H, from); ++*next)
    ring_push(H, to, *ring_slot(H, from, *next) & ~RFC_BIT);
}

extern "C" __global__ void bendopt_lanes_deal(u64* H, u64 turn, u64 task) {
  ring_push(H, ring_flip((u32)turn), task);
}

#elif BENDOPT_GPU_CUDA

#define BENDOPT_GROWING_PASS 0
#define BENDOPT_MOST_DEALT 256 // a fork's arity fits a byte

static struct {
  bool is_running; // a bang is on the wide grid
  u32 dealt_count;
  Term dealt[BENDOPT_MOST_DEALT]; // what the host had put on its own rings
} bendopt_wide;

static void bendopt_wide_deal(void) {
  static bendopt_Kernel deal = {"bendopt_lanes_deal"};
  bendopt_turn_begin();
  for (u32 i = 0; i < bendopt_wide.dealt_count; i++)
    bendopt_gpu_launch(&deal, 1, 1, (u64[]){i, bendopt_wide.dealt[i]}, 2);
  bendopt_wide.dealt_count = 0;
}

static inline CUresult bendopt_wide_launch(CUfunction function, unsigned groups_x,
                                           unsigned groups_y, unsigned groups_z, unsigned threads_x,
                                           unsigned threads_y, unsigned threads_z,
                                           unsigned shared_bytes, CUstream stream, void** arguments,
                                           void** extra) {
  static bendopt_Kernel share = {"bendopt_lanes_share"};
  if (bendopt_wide.is_running) bendopt_wide_deal();
  bool grows_again =
      bendopt_wide.is_running && groups_x > 1 && *(u32*)arguments[1] == BENDOPT_GROWING_PASS;
  for (;; grows_again = false) {
    CUresult result = cuLaunchKernel(function, groups_x, groups_y, groups_z, threads_x, threads_y,
                                     threads_z, shared_bytes, stream, arguments, extra);
    if (result != CUDA_SUCCESS || !grows_again) return result;
    bendopt_gpu_launch(&share, 1u << BENDOPT_NARROW_LOG, CUBE_T, NULL, 0);
  }
}

#undef cuLaunchKernel
#define cuLaunchKernel bendopt_wide_launch

#endif
