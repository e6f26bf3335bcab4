#include "support/process.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 120, NOT_STARTED = 127, SIGNALLED = 128 };

Strings test_words(const char* const* words) {
  Strings strings = {0};
  for (; *words; words++) LIST_PUSH(&strings, *words);
  return strings;
}

Strings test_concat(Strings first, Strings second) {
  Strings both = {0};
  FOR_EACH(word, first) LIST_PUSH(&both, word);
  FOR_EACH(word, second) LIST_PUSH(&both, word);
  return both;
}

// Files in memory stand in for pipes, so no stream can fill up and block the child.
static int memory_file(const char* text) {
  int file = memfd_create("stream", MFD_CLOEXEC);
  cr_assert(file >= 0, "memfd_create: %s", strerror(errno));
  if (text) cr_assert(pwrite(file, text, strlen(text), 0) == (ssize_t)strlen(text));
  return file;
}

static const char* drain(int file) {
  Text text = {0};
  char block[1 << 14];
  ssize_t got = 0;
  while ((got = pread(file, block, sizeof block, (off_t)text.length)) > 0)
    text_append(&text, block, (size_t)got);
  close(file);
  return text_string(&text);
}

static _Noreturn void become(Strings command, TestSetting setting, const int streams[3]) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (int stream = 0; stream < 3; stream++) dup2(streams[stream], stream);
  FOR_EACH(entry, setting.environment) {
    if (strchr(entry, '='))
      putenv(string_format("%s", entry));
    else
      unsetenv(entry);
  }
  Strings words = test_concat(command, NO_WORDS);
  LIST_PUSH(&words, NULL);
  if (words.items[0] && (!setting.directory || chdir(setting.directory) == 0))
    execvp(words.items[0], (char* const*)words.items);
  perror(words.items[0]);
  _exit(NOT_STARTED);
}

static bool ends_within(pid_t child, int seconds, int* status) {
  time_t deadline = time(NULL) + seconds;
  for (useconds_t pause = 500; waitpid(child, status, WNOHANG) != child;) {
    if (time(NULL) > deadline) return false;
    usleep(pause);
    if (pause < 20000) pause += pause / 2;
  }
  return true;
}

TestOutcome test_run_with(Strings command, TestSetting setting) {
  int streams[3] = {memory_file(setting.input), memory_file(NULL), memory_file(NULL)};
  pid_t child = fork();
  if (child == 0) become(command, setting, streams);
  cr_assert(child > 0, "fork: %s", strerror(errno));

  TestOutcome outcome = {0};
  int status = 0;
  if (!ends_within(child, setting.seconds ? setting.seconds : DEFAULT_SECONDS, &status)) {
    outcome.timed_out = true;
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
  }
  outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : SIGNALLED + WTERMSIG(status);
  close(streams[0]);
  outcome.out = drain(streams[1]);
  outcome.err = drain(streams[2]);
  return outcome;
}

TestOutcome test_run(Strings command) { return test_run_with(command, (TestSetting){0}); }

TestOutcome test_shell(const char* pattern, ...) {
  Text script = {0};
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&script, pattern, arguments);
  va_end(arguments);
  return test_run(WORDS("sh", "-c", text_string(&script)));
}

TestOutcome test_run_ok(Strings command) {
  TestOutcome outcome = test_run(command);
  cr_assert(outcome.status == 0, "`%s` %s with %d:\n%.2000s%.4000s", strings_join(command, " "),
            outcome.timed_out ? "timed out" : "ended", outcome.status, outcome.out, outcome.err);
  return outcome;
}

void test_note(const char* pattern, ...) {
  Text note = {0};
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&note, pattern, arguments);
  va_end(arguments);
  fprintf(stderr, "note: %s\n", text_string(&note));
}
