// The mock's NVRTC: clang++ compiles the device program into a shared object for the host.

#include "nvrtc.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mock_module.h"

enum { MOST_OPTIONS = 32, PATH_BYTES = 4096 };

// Files in memory.
struct MockProgram {
  int source, log, object;
};

static size_t file_size(int file) { return (size_t)lseek(file, 0, SEEK_END); }

static void file_copy(int file, char* to) {
  if (pread(file, to, file_size(file), 0) < 0) abort();
}

static bool run_compiler(const char** arguments, int input, int output, int log) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
  lseek(input, 0, SEEK_SET);
  pid_t child = 0;
  int status = posix_spawnp(&child, arguments[0], &actions, NULL, (char**)arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) dprintf(log, "cannot start %s\n", arguments[0]);
  return status == 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool preprocess(nvrtcProgram program, int count, const char* const* options, int output) {
  Dl_info self;
  dladdr((void*)nvrtcCompileProgram, &self);
  char prelude[PATH_BYTES];
  (void)snprintf(prelude, sizeof prelude, "%.*s/../include/mock_device.hpp",
                 (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
  const char* arguments[2 * MOST_OPTIONS] = {
      MOCK_CXX,           "-xc++",        "-std=c++17",          "-E",       "-w",    "-undef",
      "-D__CUDACC_RTC__", "-D__CUDACC__", "-D__CUDA_ARCH__=900", "-include", prelude, "-"};
  int used = 0;
  while (arguments[used] != NULL) used++;
  for (int i = 0; i < count && i < MOST_OPTIONS; i++)
    if (strncmp(options[i], "-D", 2) == 0) arguments[used++] = options[i];
  return run_compiler(arguments, program->source, output, program->log);
}

// Every `extern __shared__` array is the one block of dynamic shared memory.
static void write_with_dynamic_shared(int output, const char* text) {
  static const char marker[] = "extern __shared__";
  for (const char* at; (at = strstr(text, marker)) != NULL;) {
    const char* declaration = at + strlen(marker);
    int length = (int)strcspn(declaration, ";");
    dprintf(output, "%.*sextern%.*s __asm__(\"mock_dynamic_shared\")", (int)(at - text), text,
            length, declaration);
    text = declaration + length;
  }
  dprintf(output, "%s", text);
}

static void write_kernel_descriptions(int output, const char* text) {
  for (const char* at = text; (at = strstr(at, "__global__")) != NULL; at++) {
    const char* end = strchr(at, '(');
    while (isspace(end[-1])) end--;
    const char* name = end;
    while (isalnum(name[-1]) || name[-1] == '_') name--;
    int length = (int)(end - name);
    dprintf(output, "extern \"C\" const MockKernel mock_kernel_%.*s = mock_describe<%.*s>(%.*s);\n",
            length, name, length, name, length, name);
  }
}

// A misaligned load, which a card refuses, traps here too.
static bool compile(nvrtcProgram program, int input) {
  char object[64];
  (void)snprintf(object, sizeof object, "/proc/%d/fd/%d", getpid(), program->object);
  const char* arguments[] = {MOCK_CXX,
                             "-xc++",
                             "-std=c++17",
                             "-O1",
                             "-w",
                             "-Wno-c++11-narrowing",
                             "-shared",
                             "-fPIC",
                             "-nostdlib++",
                             "-fno-exceptions",
                             "-fno-strict-aliasing",
                             "-fno-semantic-interposition",
                             "-ffp-contract=off",
                             "-fsanitize=alignment",
                             "-fsanitize-trap=alignment",
                             "-D__global__=",
                             "-D__shared__=static",
                             "-",
                             "-lm",
                             "-o",
                             object,
                             NULL};
  return run_compiler(arguments, input, program->log, program->log);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int header_count, const char* const* headers,
                               const char* const* header_names) {
  (void)header_count, (void)headers, (void)header_names;
  *program = malloc(sizeof **program);
  if (*program == NULL) return NVRTC_ERROR_OUT_OF_MEMORY;
  **program = (struct MockProgram){memfd_create("source", 0), memfd_create("log", 0),
                                   memfd_create("object", 0)};
  dprintf((*program)->source, "#line 1 \"%s\"\n%s", name, source);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count,
                                const char* const* options) {
  int expanded = memfd_create("expanded", 0);
  int adapted = memfd_create("adapted", 0);
  bool is_compiled = preprocess(program, option_count, options, expanded);
  char* text = is_compiled ? calloc(file_size(expanded) + 1, 1) : NULL;
  if (text != NULL) {
    file_copy(expanded, text);
    write_with_dynamic_shared(adapted, text);
    write_kernel_descriptions(adapted, text);
  }
  is_compiled = text != NULL && compile(program, adapted);
  free(text);
  close(expanded);
  close(adapted);
  return is_compiled ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  *size = file_size(program->log) + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  file_copy(program->log, log);
  log[file_size(program->log)] = 0;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  *size = sizeof(MockImage) + file_size(program->object);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* image) {
  MockImage header = {MOCK_IMAGE_MAGIC, file_size(program->object)};
  memcpy(image, &header, sizeof header);
  file_copy(program->object, image + sizeof header);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  close((*program)->source);
  close((*program)->log);
  close((*program)->object);
  free(*program);
  *program = NULL;
  return NVRTC_SUCCESS;
}
