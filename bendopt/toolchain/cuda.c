#include "toolchain/cuda.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/embedded.h"
#include "toolchain/files.h"
#include "toolchain/process.h"

const char* cuda_toolkit(const char** error) {
  const char* folders[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda",
                           "/opt/cuda"};
  for (int i = 0; i < COUNT_OF(folders); i++)
    if (folders[i] && *folders[i] && file_exists(path_join(folders[i], "include/nvrtc.h")))
      return path_absolute(folders[i]);
  *error = "no CUDA toolkit: include/nvrtc.h is in none of $CUDA_HOME, $CUDA_PATH, "
           "/usr/local/cuda and /opt/cuda";
  return NULL;
}

bool cuda_arch_is_valid(const char* arch) {
  if (!string_starts(arch, "sm_")) return false;
  const char* number = arch + strlen("sm_");
  size_t digits = strspn(number, "0123456789");
  return number[0] != '0' && digits >= 2 && digits <= 3 && number[digits] == 0;
}

const char* cuda_ahead_of_time_setting(const char* arch) {
  return string_format("BENDOPT_AHEAD_OF_TIME=%s", arch);
}

static bool starts_with_word(const char* text, const char* prefix) {
  return string_starts(text, prefix) && isupper((unsigned char)text[strlen(prefix)]);
}

// Every name in `source` that may be a function of the driver or of NVRTC. One too many is
// harmless.
static Strings library_names(const char* source) {
  Strings names = {0};
  for (const char* at = source; *at;) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length])) length++;
    if (starts_with_word(at, "cu") || starts_with_word(at, "nvrtc")) {
      const char* name = arena_string(at, length);
      if (!strings_have(names, name)) LIST_PUSH(&names, name);
    }
    while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
    at += length ? length : 1;
  }
  return names;
}

Strings cuda_build_flags(const char* source, const char* folder, const char** error) {
  const char* toolkit = cuda_toolkit(error);
  if (!toolkit) return (Strings){0};
  Text loader = {0};
  text_add(&loader, embedded_text("runtime-patches/cuda/lazy_driver.c"));
  Strings names = library_names(source);
  FOR_EACH(name, names) text_printf(&loader, "BENDOPT_FORWARD(%s)\n", name);
  const char* path = path_join(folder, "bendopt_lazy_driver.c");
  const char* failure = file_write(path, loader.bytes, loader.length);
  if (failure) {
    *error = failure;
    return (Strings){0};
  }
  // Nix keeps the libraries in lib. The new tags let LD_LIBRARY_PATH come first.
  return ARGUMENTS("-DBEND_CUDA=1", string_format("-I%s/include", toolkit), path, "-ldl",
                   "-Wl,--enable-new-dtags", "-Xlinker",
                   string_format("-rpath=%s/lib64:%s/lib", toolkit, toolkit));
}

// bendopt builds without the toolkit's headers. Each of these returns 0 on success.
typedef struct {
  int (*create)(void** program, const char* source, const char* name, int header_count,
                const char* const* headers, const char* const* header_names);
  int (*compile)(void* program, int option_count, const char* const* options);
  int (*log_size)(void* program, size_t* size);
  int (*log)(void* program, char* log);
  int (*destroy)(void** program);
} Nvrtc;

static const char* nvrtc_open(Nvrtc* nvrtc, const char* toolkit) {
  const char* path = path_join(toolkit, "lib64/libnvrtc.so");
  void* library =
      dlopen(file_exists(path) ? path : path_join(toolkit, "lib/libnvrtc.so"), RTLD_NOW);
  if (!library) return string_format("cannot open NVRTC: %s", dlerror());
  *nvrtc = (Nvrtc){dlsym(library, "nvrtcCreateProgram"), dlsym(library, "nvrtcCompileProgram"),
                   dlsym(library, "nvrtcGetProgramLogSize"), dlsym(library, "nvrtcGetProgramLog"),
                   dlsym(library, "nvrtcDestroyProgram")};
  bool is_whole =
      nvrtc->create && nvrtc->compile && nvrtc->log_size && nvrtc->log && nvrtc->destroy;
  return is_whole ? NULL : string_format("the libnvrtc.so in %s is not NVRTC", toolkit);
}

// The number that stands right before `unit` in `line`, or 0.
static int number_before(const char* line, const char* unit) {
  const char* at = strstr(line, unit);
  if (!at) return 0;
  while (at > line && isdigit((unsigned char)at[-1])) at--;
  return (int)strtol(at, NULL, 10);
}

// ptxas reports on each kernel, and after it on the functions that it calls.
static CudaKernels kernels_in_log(const char* log) {
  static const char opening[] = "entry function '";
  CudaKernels kernels = {0};
  Strings lines = string_split(log, "\n");
  FOR_EACH(line, lines) {
    const char* name = strstr(line, opening);
    if (name) {
      name += strlen(opening);
      LIST_PUSH(&kernels, (CudaKernel){.name = arena_string(name, strcspn(name, "'"))});
    }
    if (kernels.count == 0 || LIST_LAST(kernels).registers != 0) continue;
    LIST_LAST(kernels).stack_bytes += number_before(line, " bytes stack frame");
    LIST_LAST(kernels).spill_bytes += number_before(line, " bytes spill stores");
    LIST_LAST(kernels).registers = number_before(line, " registers");
  }
  return kernels;
}

const char* cuda_compile(const char* source, const char* arch, Strings options,
                         const char** error) {
  Nvrtc nvrtc = {0};
  void* program = NULL;
  const char* toolkit = cuda_toolkit(error);
  if (!toolkit) return NULL;
  const char* failure = nvrtc_open(&nvrtc, toolkit);
  if (failure || !nvrtc.create || nvrtc.create(&program, source, "bend.cu", 0, NULL, NULL) != 0) {
    *error = failure ? failure : "NVRTC cannot take the device program";
    return NULL;
  }
  Strings all = ARGUMENTS(string_format("--gpu-architecture=%s", arch ? arch : "sm_90"),
                          "-DCUBE_LOG=7", "--fmad=false", "-default-device", "--disable-warnings");
  process_add_arguments(&all, options);
  int status = nvrtc.compile(program, all.count, all.items);
  size_t size = 0;
  nvrtc.log_size(program, &size);
  char* log = arena_alloc(size + 1);
  nvrtc.log(program, log);
  nvrtc.destroy(&program);
  if (status != 0) *error = string_format("NVRTC cannot compile the device program:\n%s", log);
  return status == 0 ? log : NULL;
}

CudaKernels cuda_kernels(const char* source, const char* arch, const char** error) {
  const char* log = cuda_compile(source, arch, ARGUMENTS("--ptxas-options=-v"), error);
  CudaKernels kernels = log ? kernels_in_log(log) : (CudaKernels){0};
  if (log && kernels.count == 0) *error = "NVRTC reported no kernel";
  return kernels;
}
