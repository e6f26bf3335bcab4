// usage: scenes NAME. Each scene takes turns on the heap with a pretended device, checks every word
// against a model in ordinary memory, and exits with 0 if all is as it should be.

#include "device.h"

#define EXPECT(condition) ((condition) ? (void)0 : err_fail("expected " #condition))

enum { WORDS = 4 << 20, PAGE_WORDS = 512, THREADS = 4, MEGABYTE = 1 << 20 };

static volatile u64* host;
static u64 *device, *model;

static u64 next_random(u64* state) {
  *state = (*state * 6364136223846793005ULL) + 1442695040888963407ULL;
  return *state >> 24;
}

static void host_fill(u64 first, u64 end) {
  for (u64 at = first; at < end; at++) host[at] = model[at] = at * 3;
}

static void host_check(u64 first, u64 end) {
  for (u64 at = first; at < end; at++) EXPECT(host[at] == model[at]);
}

// The device checks and changes one word in every `step`.
static void device_turn(u64 first, u64 end, u64 step) {
  bendopt_turn_begin();
  for (u64 at = first; at < end; at += step) {
    EXPECT(device[at] == model[at]);
    device[at] = ++model[at];
  }
  bendopt_turn_end();
}

static u64 bytes_moved(void) { return bendopt_traffic.bytes_up + bendopt_traffic.bytes_down; }

static void start_full(void) {
  host_fill(HEAP_OFF, WORDS);
  device_turn(HEAP_OFF, WORDS, 1);
}

static void bulk(void) {
  start_full();
  EXPECT(bendopt_traffic.bytes_down < MEGABYTE); // there was nothing to fetch
  u64 sent = bendopt_traffic.bytes_up;
  host_check(HEAP_OFF, WORDS);
  device_turn(HEAP_OFF, WORDS, PAGE_WORDS);
  EXPECT(bendopt_traffic.bytes_up - sent < 4096); // reading makes nothing dirty
  EXPECT(copies < 200 && bendopt_traffic.faults < 200);
}

static void fresh(void) {
  host[H_BUMP] = 8;
  device_turn(0, 0, 1);
  host_fill(HEAP_OFF + (8 << PAGE_BITS), WORDS);
  host[H_BUMP] = host[H_CAP];
  EXPECT(bendopt_traffic.bytes_down < MEGABYTE);
  device_turn(HEAP_OFF + (8 << PAGE_BITS), WORDS, 1);
  host_check(HEAP_OFF + (8 << PAGE_BITS), WORDS);
}

// The host writes one page and reads another in every round.
static void steady(void) {
  start_full();
  u64 faults = 0;
  u64 moved = 0;
  for (u64 round = 0; round < 400; round++) {
    if (round == 200) faults = bendopt_traffic.faults, moved = bytes_moved();
    host[HEAP_OFF] = model[HEAP_OFF] = round;
    host_check(WORDS / 2, (WORDS / 2) + 1);
    device_turn(HEAP_OFF, WORDS, PAGE_WORDS);
  }
  EXPECT(bendopt_traffic.faults == faults);
  EXPECT(bytes_moved() - moved < bendopt_mirror.page_bytes * 4 * 200);
}

static u64 round_number;

// Threads own interleaved words, so they meet on every page.
static void* scatter(void* argument) {
  u64 thread = *(u64*)argument;
  u64 state = (round_number * THREADS) + thread;
  u64 span = (WORDS - HEAP_OFF) / THREADS >> (round_number % 3 * 5);
  for (u64 i = 0; i < 1ULL << (round_number % 11); i++) {
    u64 at = HEAP_OFF + (next_random(&state) % span * THREADS) + thread;
    EXPECT(host[at] == model[at]);
    if (next_random(&state) % 2) host[at] = model[at] = state;
  }
  return NULL;
}

static void threads(void) {
  start_full();
  for (round_number = 0; round_number < 66; round_number++) {
    pthread_t started[THREADS];
    u64 numbers[THREADS];
    for (u64 i = 0; i < THREADS; i++) {
      numbers[i] = i;
      EXPECT(pthread_create(&started[i], NULL, scatter, &numbers[i]) == 0);
    }
    for (u64 i = 0; i < THREADS; i++) pthread_join(started[i], NULL);
    device_turn(HEAP_OFF + round_number, WORDS, 61);
  }
  device_turn(HEAP_OFF, WORDS, 1);
}

static void* words_of_host(u64 at) { return (void*)(host + at); }

static void files(void) {
  enum { BYTES = MEGABYTE, FROM = HEAP_OFF, TO = WORDS / 2 };
  start_full();
  FILE* stream = tmpfile();
  EXPECT(stream != NULL);
  int file = fileno(stream);
  EXPECT(write(file, words_of_host(FROM), BYTES) == BYTES);
  EXPECT(pwrite(file, words_of_host(FROM + BYTES), BYTES, BYTES) == BYTES);
  EXPECT(pread(file, words_of_host(TO), BYTES, BYTES) == BYTES);
  EXPECT(lseek(file, 0, SEEK_SET) == 0 && fread(words_of_host(TO + BYTES), BYTES, 1, stream) == 1);
  memcpy(model + TO, model + FROM + BYTES, BYTES);
  memcpy(model + TO + BYTES, model + FROM, BYTES);
  EXPECT(read(-1, words_of_host(TO), 8) == -1 && errno == EBADF);
  device_turn(HEAP_OFF, WORDS, 1);
  EXPECT(fclose(stream) == 0);
}

static int sockets[2];

static void* receive(void* argument) {
  EXPECT(recv(sockets[0], argument, sizeof(u64), 0) == sizeof(u64));
  return NULL;
}

// Turns come and go while a thread waits in a system call with a heap address.
static void waiting(void) {
  start_full();
  pthread_t thread = 0;
  EXPECT(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
  EXPECT(pthread_create(&thread, NULL, receive, words_of_host(WORDS - 1)) == 0);
  for (int round = 0; round < 20; round++) {
    usleep(1000);
    device_turn(HEAP_OFF, WORDS, PAGE_WORDS);
  }
  EXPECT(send(sockets[1], words_of_host(WORDS / 2), sizeof(u64), 0) == sizeof(u64));
  pthread_join(thread, NULL);
  model[WORDS - 1] = model[WORDS / 2];
  device_turn(HEAP_OFF, WORDS, 1);
}

static void crash(void) {
  volatile char* closed = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *closed = 1;
}

static void leave(int number) { _exit(number == SIGSEGV && round_number == 1 ? 0 : 1); }

// The program's own handler sees its fault, and none of the heap's.
static void handler(void) {
  struct sigaction action = {.sa_handler = leave};
  EXPECT(sigaction(SIGSEGV, &action, NULL) == 0);
  start_full();
  __atomic_store_n(&round_number, 1, __ATOMIC_SEQ_CST);
  crash();
  err_fail("the fault was lost");
}

static const struct {
  const char* name;
  void (*play)(void);
} SCENES[] = {{"bulk", bulk},   {"fresh", fresh},     {"steady", steady}, {"threads", threads},
              {"files", files}, {"waiting", waiting}, {"crash", crash},   {"handler", handler}};

int main(int argc, char** argv) {
  host = bendopt_heap_open(WORDS * sizeof(u64));
  device = words_at(bendopt_gpu_heap);
  model = calloc(WORDS, sizeof(u64));
  host[H_BUMP] = host[H_CAP] = (WORDS - HEAP_OFF) >> PAGE_BITS;
  for (size_t i = 0; argc == 2 && i < sizeof SCENES / sizeof *SCENES; i++) {
    if (strcmp(argv[1], SCENES[i].name) != 0) continue;
    SCENES[i].play();
    return 0;
  }
  err_fail("no such scene");
}
