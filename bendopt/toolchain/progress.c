#include "toolchain/progress.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

enum { QUIET_SECONDS = 2, TICK_NANOSECONDS = 200000000, FRAME_COLUMNS = 24 };

typedef struct {
  const char* activity;
  double start;
} Step;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST(Step) steps;
static Step current;
static bool is_shown, has_ticker;

double progress_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void line_clear(void) {
  if (is_shown) fputs("\r\033[K", stderr);
  is_shown = false;
}

// A line that wraps can't be drawn over.
static void line_draw(double seconds) {
  struct winsize window = {0};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  int room = (window.ws_col > FRAME_COLUMNS ? window.ws_col : 80) - FRAME_COLUMNS;
  fprintf(stderr, "\rbendopt: %.*s... %d s\033[K", room, current.activity, (int)seconds);
  is_shown = true;
}

static void* ticker_run(void* unused) {
  while (nanosleep(&(struct timespec){.tv_nsec = TICK_NANOSECONDS}, NULL) == 0) {
    pthread_mutex_lock(&lock);
    double seconds = progress_clock() - current.start;
    if (current.activity && seconds > QUIET_SECONDS) line_draw(seconds);
    pthread_mutex_unlock(&lock);
  }
  return unused;
}

// It takes no signals: those are for the thread that starts programs and makes files.
static void ticker_start(void) {
  if (has_ticker || !isatty(STDERR_FILENO) || string_is(getenv("TERM"), "dumb")) return;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t ticker;
  has_ticker = pthread_create(&ticker, NULL, ticker_run, NULL) == 0;
  if (has_ticker) pthread_detach(ticker);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void progress_begin(const char* activity) {
  if (activity) ticker_start();
  LIST_PUSH(&steps, current);
  pthread_mutex_lock(&lock);
  if (activity) current = (Step){activity, progress_clock()};
  pthread_mutex_unlock(&lock);
}

void progress_end(void) {
  pthread_mutex_lock(&lock);
  line_clear();
  current = steps.items[--steps.count];
  pthread_mutex_unlock(&lock);
  if (!steps.count) steps.capacity = 0; // the arena may be released before the next step
}

void progress_print(const char* text) {
  pthread_mutex_lock(&lock);
  line_clear();
  fputs(text, stderr);
  pthread_mutex_unlock(&lock);
}
