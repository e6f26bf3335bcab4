// The device's half of a turn (turn.h).

#if DEVICE

// `changes` holds `count` pairs of a heap index and its new word.
extern "C" __global__ void bendopt_put_words(u64* H, u64 changes, u64 count) {
  u64 at = (u64)blockIdx.x * blockDim.x + threadIdx.x;
  if (at < count) {
    u64* change = (u64*)changes + 2 * at;
    H[change[0]] = change[1];
  }
}

// Each group copies the page whose first word `starts` gives.
extern "C" __global__ void bendopt_get_pages(u64* H, u64 starts, u64 copies, u64 page_words) {
  u64* page = H + ((u64*)starts)[blockIdx.x];
  u64* copy = (u64*)copies + blockIdx.x * page_words;
  for (u64 at = threadIdx.x; at < page_words; at += blockDim.x) copy[at] = page[at];
}

// A ring's next slot is on a new page each time, so a push by the host would fault in every round.
extern "C" __global__ void bendopt_post_task(u64* H, u64 task) { ring_push(H, 0, task); }

#endif
