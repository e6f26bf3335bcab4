#include "compare/registers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char DEFAULT_ARCH[] = "sm_90";

// The answer is "!" and an error, or a line for each kernel: name, registers, spilled bytes.
_Noreturn static void count_in_child(const char* source, const char* arch, int answer) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const char* error = NULL;
  CudaKernels kernels = cuda_kernels(source, arch, &error);
  if (error) dprintf(answer, "!%s", error);
  FOR_EACH(kernel, kernels) {
    dprintf(answer, "%s %d %d\n", kernel.name, kernel.registers, kernel.spill_bytes);
  }
  _exit(0);
}

RegisterCount registers_start(const Program* program, const char* source, const char* arch) {
  RegisterCount count = {.arch = arch ? arch : DEFAULT_ARCH};
  if (!program->has_bangs || !cuda_toolkit(&count.error)) return count;
  int ends[2] = {-1, -1};
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) count_in_child(source, count.arch, ends[1]);
  if (child < 0) count.error = string_format("cannot start NVRTC: %s", strerror(errno));
  if (child < 0 && ends[0] >= 0) close(ends[0]);
  if (ends[1] >= 0) close(ends[1]);
  count.child = child > 0 ? child : 0;
  count.answer = ends[0];
  return count;
}

static const char* read_answer(RegisterCount count) {
  Text text = {0};
  char buffer[4096];
  for (ssize_t size; (size = read(count.answer, buffer, sizeof buffer)) != 0;) {
    if (size > 0) text_append(&text, buffer, (size_t)size);
    if (size < 0 && errno != EINTR) break;
  }
  close(count.answer);
  while (waitpid(count.child, NULL, 0) < 0 && errno == EINTR) {
  }
  return text.length ? text.bytes : "!NVRTC ended without an answer";
}

void registers_finish(RegisterCount count, Snapshot* snapshot) {
  snapshot->gpu_arch = count.arch;
  snapshot->why_no_kernels = count.error;
  if (!count.child) return;
  const char* answer = read_answer(count);
  if (*answer == '!') {
    snapshot->why_no_kernels = answer + 1;
    return;
  }
  Strings words = string_split(answer, " \n");
  for (int i = 0; i + 2 < words.count; i += 3)
    LIST_PUSH(&snapshot->kernels,
              (CudaKernel){.name = words.items[i],
                           .registers = (int)strtol(words.items[i + 1], NULL, 10),
                           .spill_bytes = (int)strtol(words.items[i + 2], NULL, 10)});
}
