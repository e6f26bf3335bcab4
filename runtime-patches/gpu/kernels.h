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

// Each group brings one copy in host memory up to date with a page of the heap. A copy's shadow on
// the device holds the same words, so only lines that differ cross the bus. `slots` has two words
// for each group: where its page starts, and room for the count of lines that it sent.
extern "C" __global__ void bendopt_get_pages(u64* H, u64 slots, u64 copies, u64 shadows,
                                             u64 page_words) {
  __shared__ u32 lines_sent;
  u64* slot = (u64*)slots + 2 * blockIdx.x;
  u64* page = H + slot[0];
  u64* copy = (u64*)copies + blockIdx.x * page_words;
  u64* shadow = (u64*)shadows + blockIdx.x * page_words;
  if (threadIdx.x == 0) lines_sent = 0;
  __syncthreads();
  for (u64 at = threadIdx.x * BENDOPT_LINE_WORDS; at < page_words;
       at += blockDim.x * BENDOPT_LINE_WORDS) {
    u64 line[BENDOPT_LINE_WORDS], difference = 0;
    for (u32 i = 0; i < BENDOPT_LINE_WORDS; i++) {
      line[i] = page[at + i];
      difference |= line[i] ^ shadow[at + i];
    }
    if (difference != 0) {
      for (u32 i = 0; i < BENDOPT_LINE_WORDS; i++) copy[at + i] = shadow[at + i] = line[i];
      atomicAdd(&lines_sent, 1u);
    }
  }
  __syncthreads();
  if (threadIdx.x == 0) slot[1] = lines_sent;
}

// A ring's next slot is on a new page each time, so a push by the host would fault in every round.
extern "C" __global__ void bendopt_post_task(u64* H, u64 task) { ring_push(H, 0, task); }

#endif
