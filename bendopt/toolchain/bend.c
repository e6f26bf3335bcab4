#include "toolchain/bend.h"

#include <stdlib.h>

#include "toolchain/files.h"
#include "toolchain/process.h"

const char* bend_emit(const char* source, const char* emitted, bool is_verbose) {
  const char* setting = getenv("BEND");
  Strings listed = string_split(setting ? setting : "", ":");
  const char* bend = listed.count ? listed.items[0] : "bend";
  if (!process_find(bend))
    return listed.count ? string_format("BEND names %s, which is not a program", bend)
                        : "there is no bend on PATH; install Bend, or name it in BEND";
  if (source[0] == '-') source = path_join(".", source);
  const char* error =
      process_run_tool(&(Command){.arguments = ARGUMENTS(bend, source, "-o", emitted),
                                  .activity = string_format("running bend on %s", source),
                                  .is_verbose = is_verbose});
  if (error) return error;
  return file_exists(emitted) ? NULL : string_format("%s wrote no C file", path_name(bend));
}
