// Makes an emitted file account for its heap: it aborts if a block is freed twice, and says how
// many words are live whenever a step or a `!` on the GPU ends.
#pragma once

#include "support/process.h"

// A copy of the file at `path` with tests/ledger/ledger.h in it, and `macros` in front.
const char* test_with_ledger(const char* path, const char* macros);

typedef struct {
  const char* out;
  const char* live_words; // at each of those ends, separated by spaces
  long last_live_words;
  long sink_tasks; // made by parallel-sink
  long pages;      // the heap's high-water mark
} TestLedger;

// Fails the test unless the run succeeded and printed only the ledger's lines on stderr.
TestLedger test_read_ledger(TestOutcome outcome, const char* label);
