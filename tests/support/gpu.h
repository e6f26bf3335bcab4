// Builds programs for the mock CUDA driver (tests/mock-cuda), runs them and reads what they did.
#pragma once

#include "support/programs.h"

const char* test_mock_toolkit(void); // the absolute path to give as CUDA_HOME

// A binary of the C file at `path`, with its device program compiled. It is the test's own copy.
const char* test_mock_build(const char* path);

typedef struct {
  TestOutcome outcome;
  const char* log; // the driver's: "launch NAME GROUPS THREADS", "upload BYTES" and so on
  long turns, faults, bytes_up, bytes_down; // as device-heap counts them; 0 after an error
} TestMockRun;

// `settings` are such as WORDS("MOCK_CUDA_REVERSE=1"). `outcome.err` holds only the program's own
// messages: no traffic line, and no note that the device program was compiled again.
TestMockRun test_mock_run(TestForm form, const char* binary, Strings runtime_flags,
                          const char* arguments, Strings settings);

// Expects of `binary` on the mock, for each of `runs`, what `form` itself does on the CPU, and that
// it launched a kernel. Returns the last run.
TestMockRun test_mock_compare(TestForm form, const char* binary, Strings runs, Strings settings);
