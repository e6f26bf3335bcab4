// Runs commands for tests. All memory is the arena's, so nothing needs freeing.
#pragma once

#include <stdbool.h>

#include "base/text.h"

// WORDS("a", "b") is a Strings. NO_WORDS is the empty one.
#define WORDS(...) test_words((const char* const[]){__VA_ARGS__, NULL})
#define NO_WORDS ((Strings){0})
Strings test_words(const char* const* words);
Strings test_concat(Strings first, Strings second);

typedef struct {
  int status; // the exit code, or 128 plus the signal that ended it
  bool timed_out;
  const char* out;
  const char* err;
} TestOutcome;

// A zeroed one is fine: no input, this folder, this environment and 120 seconds.
typedef struct {
  const char* input;
  const char* directory;
  Strings environment; // "NAME=value" sets, "NAME" unsets
  int seconds;
} TestSetting;

// The command's whole process group is killed when its time is up.
TestOutcome test_run_with(Strings command, TestSetting setting);
TestOutcome test_run(Strings command);
TestOutcome test_shell(const char* pattern, ...) __attribute__((format(printf, 1, 2)));

// Fails the test unless the command exits with 0.
TestOutcome test_run_ok(Strings command);

// Says on stderr what a test could not cover, without skipping the rest of it.
void test_note(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
