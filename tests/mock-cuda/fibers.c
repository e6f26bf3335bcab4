#undef _FORTIFY_SOURCE // its longjmp refuses to change stacks

#include "fibers.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 256 << 10 };

typedef enum { FIBER_READY, FIBER_AT_WARP, FIBER_AT_BLOCK, FIBER_DONE } FiberState;

// ucontext only starts a fiber: swapcontext makes a system call at each switch.
typedef struct {
  jmp_buf place;
  FiberState state;
  bool is_started;
} Fiber;

static Fiber fibers[FIBERS_MOST];
static Fiber* running;
static jmp_buf scheduler;

static struct {
  MockMachine* machine;
  const MockKernel* kernel;
  void** arguments;
  bool is_reversed;
} launch;

static void pause_as(FiberState state) {
  running->state = state;
  if (_setjmp(running->place) == 0) _longjmp(scheduler, 1);
}

static void wait_for_block(void) { pause_as(FIBER_AT_BLOCK); }
static void wait_for_warp(void) { pause_as(FIBER_AT_WARP); }

static void fiber_main(void) {
  for (;;) {
    launch.kernel->run(launch.arguments);
    pause_as(FIBER_DONE);
  }
}

static void fiber_start(void) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_size = STACK_BYTES;
  context.uc_stack.ss_sp = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (context.uc_stack.ss_sp == MAP_FAILED) abort();
  makecontext(&context, fiber_main, 0);
  running->is_started = true;
  setcontext(&context);
}

static MockIndex index_of(unsigned rank, MockIndex size) {
  return (MockIndex){rank % size.x, rank / size.x % size.y, rank / size.x / size.y};
}

static unsigned in_order(unsigned step, unsigned count) {
  return launch.is_reversed ? count - 1 - step : step;
}

static void fiber_resume(unsigned rank) {
  running = &fibers[rank];
  launch.machine->rank = rank;
  launch.machine->thread = index_of(rank, launch.machine->block_size);
  if (_setjmp(scheduler) != 0) return;
  if (running->is_started) _longjmp(running->place, 1);
  fiber_start();
}

// Makes the fibers that are in `state` ready, and says whether there were any.
static bool release(unsigned first, unsigned count, FiberState state) {
  bool found = false;
  for (Fiber* fiber = &fibers[first]; fiber < &fibers[first + count]; fiber++) {
    if (fiber->state != state) continue;
    fiber->state = FIBER_READY;
    found = true;
  }
  return found;
}

static void warp_run(unsigned first, unsigned count) {
  do {
    for (unsigned step = 0; step < count; step++) {
      unsigned rank = first + in_order(step, count);
      if (fibers[rank].state == FIBER_READY) fiber_resume(rank);
    }
  } while (release(first, count, FIBER_AT_WARP));
}

static void block_run(unsigned threads) {
  unsigned warps = (threads + MOCK_WARP - 1) / MOCK_WARP;
  release(0, threads, FIBER_DONE);
  do {
    for (unsigned step = 0; step < warps; step++) {
      unsigned first = in_order(step, warps) * MOCK_WARP;
      warp_run(first, threads - first < MOCK_WARP ? threads - first : MOCK_WARP);
    }
  } while (release(0, threads, FIBER_AT_BLOCK));
}

void fibers_run(MockMachine* machine, const MockKernel* kernel, void** arguments,
                bool is_reversed) {
  launch = (__typeof__(launch)){machine, kernel, arguments, is_reversed};
  machine->wait_for_block = wait_for_block;
  machine->wait_for_warp = wait_for_warp;
  unsigned blocks = machine->grid_size.x * machine->grid_size.y * machine->grid_size.z;
  for (unsigned step = 0; step < blocks; step++) {
    machine->block = index_of(in_order(step, blocks), machine->grid_size);
    block_run(machine->block_size.x * machine->block_size.y * machine->block_size.z);
  }
}
