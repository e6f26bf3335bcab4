// The host's mirror of a heap that lives on a device. The host's first touch of a page faults,
// and the handler fetches it. A turn (turn.h) sends back what was written and closes the pages.
//
// The first few faults between two turns each make one page resident: it stays open across
// turns, and is kept in step word by word. Later faults open ever larger windows, so a walk over
// an array moves it in bulk.

#if BENDOPT_GPU_HOST

#include <errno.h>

#define BENDOPT_RESIDENT_BYTES (1u << 20)
#define BENDOPT_MOST_RESIDENT (BENDOPT_RESIDENT_BYTES / 4096)
#define BENDOPT_FAULTS_PER_SIZE 16 // before the window grows
#define BENDOPT_SMALL_WINDOW (1ull << 16)
#define BENDOPT_LARGE_WINDOW (1ull << 21)
#define BENDOPT_MOST_WINDOWS 8192 // each may cost two of the kernel's 65,530 mappings
#define BENDOPT_SHORTEST_LEASE 1  // as a power of two, in rounds
#define BENDOPT_LONGEST_LEASE 9

typedef enum { BENDOPT_ABSENT, BENDOPT_CLEAN, BENDOPT_DIRTY, BENDOPT_RESIDENT } bendopt_PageState;

typedef struct {
  u8 state;
  u8 lease;           // it stays resident for 2^lease rounds after the host last changed it
  uint16_t closed_at; // the round in which it last stopped being resident
} bendopt_Page;

typedef struct {
  u64 first, end;
} bendopt_Pages;

typedef struct {
  u64 page, expires_at;
  u64* twin; // what the device holds
} bendopt_Resident;

static struct {
  char* view; // what the program sees
  char* back; // the same memory, always writable: a page is filled before any thread can see it
  u64 bytes, page_bytes, page_count;
  bendopt_Page* pages;
  bendopt_Pages unwritten; // the device has put nothing here, so there is nothing to fetch
  bendopt_Pages* windows;  // opened since the last turn
  u64 window_count;
  bendopt_Resident residents[BENDOPT_MOST_RESIDENT];
  u32 resident_count, resident_limit;
  u64 round, read_faults, write_faults;
  pthread_mutex_t lock;
} bendopt_mirror = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void* bendopt_reserve(u64 bytes) {
  void* memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) err_fail("cannot reserve host memory for the GPU heap's mirror");
  return memory;
}

static bool bendopt_mirror_holds(const void* address) {
  return (uintptr_t)address - (uintptr_t)bendopt_mirror.view < bendopt_mirror.bytes;
}

static void bendopt_mirror_open(u64 bytes) {
  u64 page_bytes = (u64)sysconf(_SC_PAGESIZE);
  u64 page_count = (bytes + page_bytes - 1) / page_bytes;
  bytes = page_count * page_bytes;
  int file = memfd_create("bend heap", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, (off_t)bytes) != 0)
    err_fail("cannot create the GPU heap's mirror");
  bendopt_mirror.view = mmap(NULL, bytes, PROT_NONE, MAP_SHARED, file, 0);
  bendopt_mirror.back = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (bendopt_mirror.view == MAP_FAILED || bendopt_mirror.back == MAP_FAILED)
    err_fail("cannot reserve host memory for the GPU heap's mirror");
  close(file);
  bendopt_mirror.bytes = bytes;
  bendopt_mirror.page_bytes = page_bytes;
  bendopt_mirror.page_count = page_count;
  bendopt_mirror.pages = bendopt_reserve(page_count * sizeof(bendopt_Page));
  // A window is listed only if a page in it changes state, which a page does at most twice.
  bendopt_mirror.windows = bendopt_reserve(2 * page_count * sizeof(bendopt_Pages));
  bendopt_mirror.unwritten = (bendopt_Pages){0, page_count};
  bendopt_mirror.resident_limit = (u32)(BENDOPT_RESIDENT_BYTES / page_bytes);
  char* twins = bendopt_reserve(BENDOPT_RESIDENT_BYTES);
  for (u32 i = 0; i < bendopt_mirror.resident_limit; i++)
    bendopt_mirror.residents[i].twin = (u64*)(twins + i * page_bytes);
}

static void bendopt_pages_protect(bendopt_Pages pages, int access) {
  u64 size = bendopt_mirror.page_bytes;
  if (mprotect(bendopt_mirror.view + pages.first * size, (pages.end - pages.first) * size, access))
    err_fail("cannot change the protection of the GPU heap's mirror");
}

static void bendopt_pages_mark(bendopt_Pages pages, bendopt_PageState state) {
  for (u64 page = pages.first; page < pages.end; page++) bendopt_mirror.pages[page].state = state;
}

// Takes the leading pages that are all in one state off `rest`.
static bendopt_Pages bendopt_pages_take_run(bendopt_Pages* rest) {
  const bendopt_Page* pages = bendopt_mirror.pages;
  bendopt_Pages run = {rest->first, rest->first + 1};
  while (run.end < rest->end && pages[run.end].state == pages[run.first].state) run.end++;
  rest->first = run.end;
  return run;
}

// One call in place of a kernel fault for each page. It is only a hint, so it may fail.
static void bendopt_pages_populate(char* mapping, u64 first, u64 end) {
#ifdef MADV_POPULATE_WRITE
  u64 size = bendopt_mirror.page_bytes;
  if (end - first > 1) madvise(mapping + first * size, (end - first) * size, MADV_POPULATE_WRITE);
#endif
}

static void bendopt_pages_download(u64 first, u64 end) {
  if (first >= end) return;
  u64 offset = first * bendopt_mirror.page_bytes;
  u64 bytes = (end - first) * bendopt_mirror.page_bytes;
  bendopt_pages_populate(bendopt_mirror.back, first, end);
  bendopt_gpu_download(bendopt_mirror.back + offset, bendopt_gpu_heap + offset, bytes);
  bendopt_traffic.bytes_down += bytes;
}

static void bendopt_pages_upload(bendopt_Pages pages) {
  u64 offset = pages.first * bendopt_mirror.page_bytes;
  u64 bytes = (pages.end - pages.first) * bendopt_mirror.page_bytes;
  bendopt_gpu_upload(bendopt_gpu_heap + offset, bendopt_mirror.back + offset, bytes);
  bendopt_traffic.bytes_up += bytes;
}

static void bendopt_pages_fetch(bendopt_Pages pages) {
  bendopt_Pages skipped = bendopt_mirror.unwritten;
  bendopt_pages_download(pages.first, pages.end < skipped.first ? pages.end : skipped.first);
  bendopt_pages_download(pages.first > skipped.end ? pages.first : skipped.end, pages.end);
}

// A page that is wanted again soon after its lease ran out is one that the host reads in every
// round. Reads can't be seen, so it gets a longer lease.
static void bendopt_make_resident(u64 index) {
  bendopt_Page* page = &bendopt_mirror.pages[index];
  bool is_missed = (uint16_t)(bendopt_mirror.round - page->closed_at) <= 1u << page->lease;
  if (page->lease == 0 || !is_missed)
    page->lease = BENDOPT_SHORTEST_LEASE;
  else if (page->lease < BENDOPT_LONGEST_LEASE)
    page->lease += 2;

  bendopt_Resident* resident = &bendopt_mirror.residents[bendopt_mirror.resident_count++];
  resident->page = index;
  resident->expires_at = bendopt_mirror.round + (1u << page->lease);
  // Even an unwritten page is fetched: only words that differ from the twin are ever sent.
  bendopt_pages_download(index, index + 1);
  memcpy(resident->twin, bendopt_mirror.back + index * bendopt_mirror.page_bytes,
         bendopt_mirror.page_bytes);
  page->state = BENDOPT_RESIDENT;
  bendopt_pages_protect((bendopt_Pages){index, index + 1}, PROT_READ | PROT_WRITE);
}

static bendopt_Pages bendopt_window_around(u64 page, u64 earlier_faults) {
  u64 bytes = BENDOPT_SMALL_WINDOW;
  if (earlier_faults >= 2 * BENDOPT_FAULTS_PER_SIZE) {
    bytes = BENDOPT_LARGE_WINDOW;
    while (bendopt_mirror.bytes / bytes > BENDOPT_MOST_WINDOWS) bytes *= 2;
  }
  u64 count = bytes > bendopt_mirror.page_bytes ? bytes / bendopt_mirror.page_bytes : 1;
  u64 first = page / count * count;
  u64 end = first + count < bendopt_mirror.page_count ? first + count : bendopt_mirror.page_count;
  return (bendopt_Pages){first, end};
}

static void bendopt_window_open(bendopt_Pages window, bendopt_PageState wanted) {
  for (bendopt_Pages rest = window; rest.first < rest.end;) {
    bendopt_Pages run = bendopt_pages_take_run(&rest);
    bendopt_PageState state = bendopt_mirror.pages[run.first].state;
    if (state >= wanted) continue;
    if (state == BENDOPT_ABSENT) bendopt_pages_fetch(run);
    bendopt_pages_mark(run, wanted);
    bendopt_pages_protect(run, wanted == BENDOPT_DIRTY ? PROT_READ | PROT_WRITE : PROT_READ);
    if (wanted == BENDOPT_DIRTY) bendopt_pages_populate(bendopt_mirror.view, run.first, run.end);
  }
  bendopt_Pages* next = &bendopt_mirror.windows[bendopt_mirror.window_count];
  if (bendopt_mirror.window_count > 0 && next[-1].first <= window.first &&
      window.first <= next[-1].end) {
    if (window.end > next[-1].end) next[-1].end = window.end;
  } else {
    *next = window;
    bendopt_mirror.window_count++;
  }
}

// Closes the windows, and sends the pages that the host could write.
static void bendopt_windows_close(void) {
  for (u64 i = 0; i < bendopt_mirror.window_count; i++) {
    for (bendopt_Pages rest = bendopt_mirror.windows[i]; rest.first < rest.end;) {
      bendopt_Pages run = bendopt_pages_take_run(&rest);
      bendopt_PageState state = bendopt_mirror.pages[run.first].state;
      if (state == BENDOPT_ABSENT || state == BENDOPT_RESIDENT) continue;
      bendopt_pages_protect(run, PROT_NONE);
      if (state == BENDOPT_DIRTY) bendopt_pages_upload(run);
      bendopt_pages_mark(run, BENDOPT_ABSENT);
    }
  }
  bendopt_mirror.window_count = 0;
  bendopt_mirror.read_faults = bendopt_mirror.write_faults = 0;
}

// A fault on an absent page is taken for a read; a write then faults a second time. `seen` is the
// page's state before the lock was taken. If it has changed since, another thread has served the
// page, and this one only has to try again.
static void bendopt_mirror_serve(u64 page, bendopt_PageState seen) {
  if (bendopt_mirror.pages[page].state != seen || seen >= BENDOPT_DIRTY) return;
  bendopt_traffic.faults++;
  if (seen == BENDOPT_CLEAN) {
    u64 earlier = BENDOPT_FAULTS_PER_SIZE + bendopt_mirror.write_faults++;
    bendopt_window_open(bendopt_window_around(page, earlier), BENDOPT_DIRTY);
    return;
  }
  u64 earlier = bendopt_mirror.read_faults++;
  if (earlier < BENDOPT_FAULTS_PER_SIZE &&
      bendopt_mirror.resident_count < bendopt_mirror.resident_limit)
    bendopt_make_resident(page);
  else
    bendopt_window_open(bendopt_window_around(page, earlier), BENDOPT_CLEAN);
}

static void bendopt_mirror_fault(const void* address) {
  u64 page = (u64)((const char*)address - bendopt_mirror.view) / bendopt_mirror.page_bytes;
  u8 seen = __atomic_load_n(&bendopt_mirror.pages[page].state, __ATOMIC_RELAXED);
  pthread_mutex_lock(&bendopt_mirror.lock);
  bendopt_mirror_serve(page, seen);
  pthread_mutex_unlock(&bendopt_mirror.lock);
}

#endif
