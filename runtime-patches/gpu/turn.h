// Hands the heap to the device and back. Resident pages (mirror.h) cost no fault, system call or
// driver copy: one small kernel stores the words that the host changed, and another updates
// their copies in shared memory, where the host finds the words that the device changed.

#if BENDOPT_GPU_HOST

#define BENDOPT_COPY_THREADS 128

typedef struct {
  u64* words;
  u64 address;
} bendopt_Shared;

static struct {
  bendopt_Shared changes, slots, copies;
  u64 shadows; // device memory that holds the same as `copies`
  u64 change_count;
  double began_at;
  Term posted;     // a task that the next turn puts on the first ring
  bool is_in_bang; // a bang's later turns are not rounds: the host does nothing between them
} bendopt_turn;

static _Thread_local bool bendopt_has_turn;

// Zeroed bytes in front of the device's heap, which the host never sees.
static u64 bendopt_heap_margin;

static bendopt_Shared bendopt_shared_open(u64 bytes) {
  bendopt_Shared shared;
  shared.words = bendopt_gpu_share(bytes, &shared.address);
  return shared;
}

static u64* bendopt_resident_words(const bendopt_Resident* resident) {
  return (u64*)(bendopt_mirror.back + resident->page * bendopt_mirror.page_bytes);
}

// Lists the words of a page that the host changed, and says whether there were any.
static bool bendopt_resident_collect(bendopt_Resident* resident) {
  const u64* words = bendopt_resident_words(resident);
  if (memcmp(words, resident->twin, bendopt_mirror.page_bytes) == 0) return false;
  u64 count = bendopt_mirror.page_bytes / sizeof(u64);
  for (u64 at = 0; at < count; at++) {
    u64 word = words[at];
    if (word == resident->twin[at]) continue;
    u64* change = bendopt_turn.changes.words + 2 * bendopt_turn.change_count++;
    change[0] = resident->page * count + at;
    change[1] = resident->twin[at] = word;
  }
  return true;
}

// Only what the device changed is stored, so a word that another thread wrote meanwhile is kept.
static void bendopt_resident_merge(bendopt_Resident* resident, const u64* copy) {
  if (memcmp(copy, resident->twin, bendopt_mirror.page_bytes) == 0) return;
  u64* words = bendopt_resident_words(resident);
  for (u64 at = 0; at < bendopt_mirror.page_bytes / sizeof(u64); at++)
    if (copy[at] != resident->twin[at]) words[at] = resident->twin[at] = copy[at];
}

static void bendopt_resident_close(bendopt_Resident* resident) {
  bendopt_pages_protect((bendopt_Pages){resident->page, resident->page + 1}, PROT_NONE);
  bendopt_resident_collect(resident); // another thread may have written it just now
  bendopt_mirror.pages[resident->page].state = BENDOPT_ABSENT;
  bendopt_mirror.pages[resident->page].closed_at = (uint16_t)bendopt_mirror.round;
  bendopt_Resident* last = &bendopt_mirror.residents[--bendopt_mirror.resident_count];
  bendopt_Resident closed = *resident;
  *resident = *last;
  *last = closed;
}

// The first resident page is the header, which never leaves.
static void bendopt_residents_collect(void) {
  bendopt_turn.change_count = 0;
  for (u32 i = bendopt_mirror.resident_count; i-- > 0;) {
    bendopt_Resident* resident = &bendopt_mirror.residents[i];
    u64 lease = 1u << bendopt_mirror.pages[resident->page].lease;
    if (bendopt_resident_collect(resident))
      resident->expires_at = bendopt_mirror.round + lease;
    else if (i > 0 && bendopt_mirror.round > resident->expires_at)
      bendopt_resident_close(resident);
  }
}

static void bendopt_residents_send(void) {
  static bendopt_Kernel put_words = {"bendopt_put_words"};
  u64 count = bendopt_turn.change_count;
  if (count == 0) return;
  u32 groups = (u32)((count + BENDOPT_COPY_THREADS - 1) / BENDOPT_COPY_THREADS);
  bendopt_gpu_launch(&put_words, groups, BENDOPT_COPY_THREADS,
                     (u64[]){bendopt_turn.changes.address, count}, 2);
  bendopt_traffic.bytes_up += count * 2 * sizeof(u64);
}

static void bendopt_residents_receive(void) {
  static bendopt_Kernel get_pages = {"bendopt_get_pages"};
  u32 count = bendopt_mirror.resident_count;
  u64 page_words = bendopt_mirror.page_bytes / sizeof(u64);
  for (u32 i = 0; i < count; i++)
    bendopt_turn.slots.words[2 * i] = bendopt_mirror.residents[i].page * page_words;
  u64 words[] = {bendopt_turn.slots.address, bendopt_turn.copies.address, bendopt_turn.shadows,
                 page_words};
  bendopt_gpu_launch(&get_pages, count, BENDOPT_COPY_THREADS, words, 4);
  bendopt_gpu_wait();
  for (u32 i = 0; i < count; i++) {
    bendopt_resident_merge(&bendopt_mirror.residents[i],
                           bendopt_turn.copies.words + i * page_words);
    u64 lines = bendopt_turn.slots.words[2 * i + 1];
    bendopt_traffic.bytes_down += (1 + lines * BENDOPT_LINE_WORDS) * sizeof(u64);
  }
  bendopt_traffic.bytes_up += count * sizeof(u64);
}

// Nothing has been allocated between the heap's bump pointer and its cap.
static bendopt_Pages bendopt_unallocated_pages(void) {
  u64* H = (u64*)bendopt_mirror.back;
  u64 page_words = bendopt_mirror.page_bytes / sizeof(u64);
  u64 first = (HEAP_OFF + ((u64)(u32)H[H_BUMP] << PAGE_BITS) + page_words - 1) / page_words;
  u64 end = (HEAP_OFF + ((u64)(u32)H[H_CAP] << PAGE_BITS)) / page_words;
  return (bendopt_Pages){first < end ? first : end, end};
}

static void bendopt_turn_begin(void) {
  static bendopt_Kernel post_task = {"bendopt_post_task"};
  if (bendopt_has_turn) return;
  pthread_mutex_lock(&bendopt_mirror.lock);
  bendopt_has_turn = true;
  bendopt_mirror.round += !bendopt_turn.is_in_bang;
  bendopt_windows_close();
  bendopt_residents_collect();
  bendopt_turn.began_at = bendopt_seconds();
  bendopt_residents_send();
  if (bendopt_turn.posted != 0) bendopt_gpu_launch(&post_task, 1, 1, &bendopt_turn.posted, 1);
  bendopt_turn.posted = 0;
}

static void bendopt_turn_end(void) {
  if (!bendopt_has_turn) return;
  bendopt_residents_receive();
  bendopt_mirror.unwritten = bendopt_unallocated_pages();
  u64 heap_pages = (u32)((u64*)bendopt_mirror.back)[H_BUMP];
  bendopt_traffic_add_turn(bendopt_turn.began_at, bendopt_mirror.round,
                           (heap_pages << PAGE_BITS) * sizeof(u64));
  bendopt_has_turn = false;
  pthread_mutex_unlock(&bendopt_mirror.lock);
}

static void bendopt_signals_take(void);

static u64* bendopt_heap_open(u64 bytes) {
  if (bytes < STAK_OFF * sizeof(u64)) bytes = STAK_OFF * sizeof(u64); // Bend refuses it next
  u64 page_bytes = (u64)sysconf(_SC_PAGESIZE);
  u64 whole_pages = (bytes + page_bytes - 1) / page_bytes * page_bytes;
  u64 start = bendopt_gpu_allocate(bendopt_heap_margin + whole_pages);
  bendopt_turn.shadows = bendopt_gpu_allocate(BENDOPT_RESIDENT_BYTES);
  if (start == 0 || bendopt_turn.shadows == 0) {
    char message[128];
    snprintf(message, sizeof message, "the GPU has no room for a span of %lluMB: give --gpu less",
             (unsigned long long)(bytes >> 20));
    err_fail(message);
  }
  bendopt_gpu_heap = start + bendopt_heap_margin;
  bendopt_gpu_zero(start, bendopt_heap_margin + STAK_OFF * sizeof(u64));
  bendopt_mirror_open(bytes);
  bendopt_turn.changes = bendopt_shared_open(2 * BENDOPT_RESIDENT_BYTES);
  bendopt_turn.slots = bendopt_shared_open(2 * BENDOPT_MOST_RESIDENT * sizeof(u64));
  bendopt_turn.copies = bendopt_shared_open(BENDOPT_RESIDENT_BYTES);
  memset(bendopt_turn.copies.words, 0, BENDOPT_RESIDENT_BYTES);
  bendopt_gpu_zero(bendopt_turn.shadows, BENDOPT_RESIDENT_BYTES);
  bendopt_make_resident(0);
  bendopt_signals_take();
  bendopt_traffic_open();
  return (u64*)bendopt_mirror.view;
}

#endif
