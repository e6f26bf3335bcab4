// What entries are written with. It is parsed in front of them, in every view.

// The machine carries these out itself.
u64 bendopt_any(void);      // stands for every value
void* bendopt_memory(void); // a fresh block, as large as a heap and of unknown contents
void bendopt_assume(bool condition);
void bendopt_expect(bool condition);
void bendopt_may_write(const volatile void* first, u64 bytes);
void bendopt_may_update(const volatile void* first, u64 bytes); // with atomics only
void bendopt_replace_function(void* function, void* stand_in);

#define bendopt_replace(function, stand_in)                                                        \
  bendopt_replace_function((void*)(function), (void*)(stand_in))

#define BENDOPT_PASTE(entry, name) bendopt_fact_##entry##_##name
#define BENDOPT_NAME(entry, name) BENDOPT_PASTE(entry, name)
#define BENDOPT_FACT(name, claim) static void BENDOPT_NAME(BENDOPT_ENTRY, name)(void)

#define BENDOPT_LOCATION_BITS 0xFFFFFFFFFFull
#define BENDOPT_SHARED_BIT (1ull << 63)

// Each number below `limit`, on a path of its own.
static u32 bendopt_below(u32 limit) {
  u64 choice = bendopt_any();
  u32 number = 0;
  while (number + 1 < limit && choice != number) number++;
  return number;
}

static Env bendopt_env(void) {
  Env e;
  e.mem = (u64*)bendopt_memory();
  e.alc = (u64*)bendopt_memory();
  return e;
}

// After bendopt_catch_errors(), err_post only counts.
static u32 bendopt_errors;
static void bendopt_count_error(u64* heap, u32 code) { bendopt_errors++; }
#define bendopt_catch_errors() bendopt_replace(err_post, bendopt_count_error)

// After bendopt_watch_heap(e), no error is posted, blocks are fresh and may be written, and
// freeing anything but a live block, by its own class, fails.
#define BENDOPT_FIRST_BLOCK (1ull << 36)
static u32 bendopt_classes[1 << 16]; // by location: one more than the class of a live block
static u32 bendopt_words_used, bendopt_live_blocks;

static u64 bendopt_allocate(Env e, u32 cls) {
  u64 location = BENDOPT_FIRST_BLOCK + bendopt_words_used;
  bendopt_classes[bendopt_words_used] = cls + 1;
  bendopt_words_used += 1u << cls;
  bendopt_live_blocks++;
  bendopt_may_write(e.mem + location, 8ull << cls);
  return location;
}

static bool bendopt_is_live(u64 location, u32 cls) {
  return bendopt_classes[location - BENDOPT_FIRST_BLOCK] == cls + 1;
}

static void bendopt_release(Env e, u32 cls, u64 location) {
  bendopt_expect(bendopt_is_live(location, cls));
  bendopt_classes[location - BENDOPT_FIRST_BLOCK] = 0;
  bendopt_live_blocks--;
}

#define bendopt_watch_heap(e)                                                                      \
  (bendopt_assume(!err_seen((e).mem)), bendopt_replace(heap_alloc, bendopt_allocate),              \
   bendopt_replace(heap_free, bendopt_release))

// An entry's code `at segment` is the body of the segment BENDOPT_SEGMENT, which stands in for one
// of the program's. It gets r0 and r1 as bendopt_first and bendopt_second.
// bendopt_run_task, in a fact `at end`, runs it through the runtime's own dispatch.
static int bendopt_running;

#define BENDOPT_SEGMENT_HEAD                                                                       \
  Term bendopt_first = r0, bendopt_second = r1;                                                    \
  WL_OPEN
#define BENDOPT_SEGMENT_TAIL                                                                       \
  bendopt_expect(false);                                                                           \
  return 0;                                                                                        \
  }                                                                                                \
  }
#define bendopt_run_task(e, task, seq)                                                             \
  (bendopt_running = BENDOPT_ENTRY, bendopt_may_write((e).mem, 8 * STAT_OFF),                      \
   work_loop(e, (e).mem + STAK_OFF, task, seq))
#define bendopt_new_task(e, waiter, place)                                                         \
  term_tsk(BENDOPT_SEGMENT, task_node(e, BENDOPT_SEGMENT, waiter, place, 0))
