#include "toolchain/clang.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "toolchain/process.h"
#include "toolchain/scratch.h"

enum { OLDEST_FOR_CPU = 14, OLDEST_FOR_GPU = 19, VERSION_SECONDS = 60 };

// 19 of "clang-19"; 0 for any other name.
static long name_version(const char* name) {
  const char* prefix = "clang-";
  if (!string_starts(name, prefix) || !isdigit((unsigned char)name[strlen(prefix)])) return 0;
  char* end;
  long version = strtol(name + strlen(prefix), &end, 10);
  return *end ? 0 : version;
}

static int newest_first(const void* left, const void* right) {
  long first = name_version(*(const char* const*)left);
  long second = name_version(*(const char* const*)right);
  return (first < second) - (first > second);
}

static Strings numbered_clangs(void) {
  Strings names = {0};
  const char* search_path = getenv("PATH");
  Strings folders = string_split(search_path ? search_path : "", ":");
  FOR_EACH(path, folders) {
    DIR* folder = opendir(path);
    if (!folder) continue;
    for (const struct dirent* entry; (entry = readdir(folder));)
      if (name_version(entry->d_name) && !strings_have(names, entry->d_name))
        LIST_PUSH(&names, arena_string(entry->d_name, strlen(entry->d_name)));
    closedir(folder);
  }
  if (names.count)
    qsort((void*)names.items, (size_t)names.count, sizeof *names.items, newest_first);
  return names;
}

// 0 if it is not clang.
static long reported_version(const char* compiler) {
  ProcessResult result = process_run(
      &(Command){.arguments = ARGUMENTS(compiler, "--version"), .time_limit = VERSION_SECONDS});
  const char* marker = "clang version ";
  const char* found = strstr(text_string(&result.output.text), marker);
  return found ? strtol(found + strlen(marker), NULL, 10) : 0;
}

const char* clang_find(bool for_gpu, const char** error) {
  Strings candidates = {0}, rejected = {0};
  const char* chosen = getenv("CC");
  if (chosen && *chosen) LIST_PUSH(&candidates, chosen);
  LIST_PUSH(&candidates, "clang");
  process_add_arguments(&candidates, numbered_clangs());
  int oldest = for_gpu ? OLDEST_FOR_GPU : OLDEST_FOR_CPU;
  FOR_EACH(candidate, candidates) {
    if (!process_find(candidate)) continue;
    long version = reported_version(candidate);
    if (version >= oldest) return candidate;
    LIST_PUSH(&rejected, version ? string_format("%s is version %ld", candidate, version)
                                 : string_format("%s is not clang", candidate));
  }
  *error = string_format("a %s build needs clang %d or newer (%s); install it, or name it in CC",
                         for_gpu ? "CUDA" : "CPU", oldest,
                         rejected.count ? strings_join(rejected, ", ") : "none is on PATH");
  return NULL;
}

const char* clang_build(const ClangBuild* build) {
  const char* error = NULL;
  const char* compiler = clang_find(build->for_gpu, &error);
  // A compiler that is killed leaves its object files behind, so they go in a folder of ours.
  const char* folder = compiler ? scratch_folder(&error) : NULL;
  if (!folder) return error;
  Strings arguments = ARGUMENTS(compiler);
  process_add_arguments(&arguments, build->flags);
  process_add_arguments(&arguments,
                        ARGUMENTS("-std=c11", "-O3", build->source, "-lpthread", "-lm"));
  if (strstr(build->text, "#include <X11/"))
    process_add_arguments(&arguments, ARGUMENTS("-lX11", "-ldl"));
  if (strstr(build->text, "#include <alsa/")) LIST_PUSH(&arguments, "-lasound");
  process_add_arguments(&arguments, ARGUMENTS("-o", build->binary));
  process_add_arguments(&arguments, build->libraries);
  error = process_run_tool(&(Command){.arguments = arguments,
                                      .environment = ARGUMENTS(string_format("TMPDIR=%s", folder)),
                                      .activity = string_format("compiling %s", build->title),
                                      .is_verbose = build->is_verbose});
  scratch_remove(folder);
  return error;
}
