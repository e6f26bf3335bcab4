// Goes into an emitted file in front of its allocator, whose two functions get `unchecked_` in
// front of their names. It counts in spare words of the heap's header, which host and device share.
#define LEDGER_LIVE_WORDS 4
#define LEDGER_SINK_TASKS 5

INLINE u64 unchecked_heap_alloc(Env e, u32 cls);
INLINE void unchecked_heap_free(Env e, u32 cls, u64 block);

#if DEVICE || BEND_CUDA
#define ledger_mark(block, before, after)
#else
// By location, one more than the class of a live block. Relaxed, so that it hides no race.
static u8 ledger_marks[1 << 26];

static void ledger_mark(u64 block, u32 before, u32 after) {
  if (block - HEAP_OFF < sizeof ledger_marks &&
      __atomic_exchange_n(&ledger_marks[block - HEAP_OFF], after, __ATOMIC_RELAXED) == before)
    return;
  fprintf(stderr, "block %llu was %s\n", (unsigned long long)block,
          after ? "given out twice" : "freed twice or in the wrong class");
  abort();
}
#endif

#ifdef LEDGER_PAGES_ONLY
#define heap_alloc unchecked_heap_alloc
#define heap_free unchecked_heap_free
#else
INLINE u64 heap_alloc(Env e, u32 cls) {
  u64 block = unchecked_heap_alloc(e, cls);
  ledger_mark(block, 0, cls + 1);
  a32_add(a32_at(e.mem, LEDGER_LIVE_WORDS), 1u << cls);
  return block;
}

// A field that is read after its node is freed is then a pointer to nowhere.
INLINE void heap_free(Env e, u32 cls, u64 block) {
  ledger_mark(block, cls + 1, 0);
  for (u64 i = 1; i < 1ull << cls; i++) e.mem[block + i] = TAG_CTR << 56 | LOC_MASK;
  a32_sub(a32_at(e.mem, LEDGER_LIVE_WORDS), 1u << cls);
  unchecked_heap_free(e, cls, block);
}
#endif

// Called as each `!` on the GPU and each step of the program ends.
#if DEVICE
#define ledger_print(H)
#else
static void ledger_print(u64* H) {
  fprintf(stderr, "ledger %u %u %u\n", (u32)H[LEDGER_LIVE_WORDS], (u32)H[LEDGER_SINK_TASKS],
          (u32)H[H_BUMP]);
}
#endif
