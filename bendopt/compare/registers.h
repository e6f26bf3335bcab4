// The registers of a file's kernels. NVRTC takes longer than all else in a diff, so it runs in a
// child process meanwhile.
#pragma once

#include <sys/types.h>

#include "compare/snapshot.h"

typedef struct {
  const char* arch;
  const char* error;
  pid_t child; // 0 if none was started
  int answer;  // the pipe that it writes to
} RegisterCount;

// `source` is the file as it came, with an earlier run's additions. `arch` may be NULL.
RegisterCount registers_start(const Program* program, const char* source, const char* arch);
void registers_finish(RegisterCount count, Snapshot* snapshot); // waits, and fills in the kernels
