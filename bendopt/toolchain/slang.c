#include "toolchain/slang.h"

#include <stdlib.h>
#include <string.h>

#include "toolchain/files.h"
#include "toolchain/process.h"
#include "toolchain/scratch.h"

enum { HEADER_WORDS = 5, MAGIC = 0x07230203, OP_SOURCE = 3, OP_NAME = 5, OP_MEMBER_NAME = 6 };

const char* slang_find(const char** error) {
  const char* named = getenv("SLANGC");
  if (named && !*named) named = NULL;
  const char* found = process_find(named ? named : "slangc");
  if (found) return found;
  *error = named ? string_format("SLANGC is %s, which is not a program", named)
                 : "slangc is not on PATH: install Slang (pip install --no-deps slangtorch puts it "
                   "in slangtorch/bin), or set SLANGC";
  return NULL;
}

// Drivers optimize for themselves, and slangc's own optimizer is a plug-in that it may not have.
// Its warnings are about code that nobody wrote, so they show only when it fails.
static const char* run_slangc(const char* slangc, const SlangBuild* build, const char* source,
                              const char* output) {
  Command command = {.arguments =
                         ARGUMENTS(slangc, source, "-target", "spirv", "-profile", "spirv_1_5",
                                   "-capability", "vk_mem_model", "-O0", "-fp-mode", "precise",
                                   "-fvk-use-entrypoint-name", "-o", output),
                     .activity = "compiling the Vulkan kernels",
                     .is_verbose = build->is_verbose};
  ProcessResult result = process_run(&command);
  const char* failure = process_failure(&result);
  if (!failure) return NULL;
  const char* said = text_string(&result.errors.text);
  const char* first_error = strstr(said, "error");
  return string_format("slangc %s%s%.2000s", failure, *said ? ":\n" : "",
                       first_error ? first_error : said);
}

// Names only take room, and tools from before 2024 reject a module whose source language is Slang.
static const char* strip_debug(const Text* file, SpirV* module) {
  const char* malformed = "slangc wrote something other than SPIR-V";
  size_t count = file->length / sizeof(uint32_t);
  SpirV words = {0};
  for (size_t i = 0; i < count; i++) {
    uint32_t word = 0;
    memcpy(&word, file->bytes + i * sizeof word, sizeof word);
    LIST_PUSH(&words, word);
  }
  if (words.count <= HEADER_WORDS || words.items[0] != MAGIC) return malformed;
  for (int at = 0, length = HEADER_WORDS; at < words.count; at += length) {
    uint32_t code = at ? words.items[at] & 0xFFFF : 0;
    if (at) length = (int)(words.items[at] >> 16);
    if (length == 0 || length > words.count - at) return malformed;
    if (code == OP_SOURCE || code == OP_NAME || code == OP_MEMBER_NAME) continue;
    for (int i = 0; i < length; i++) LIST_PUSH(module, words.items[at + i]);
  }
  return NULL;
}

// A driver may do anything with an invalid module, a wrong result included.
static const char* validate(const SlangBuild* build, const char* path) {
  if (!process_find("spirv-val")) return NULL;
  Command command = {.arguments = ARGUMENTS("spirv-val", "--target-env", "vulkan1.2", path),
                     .activity = "validating the Vulkan kernels",
                     .is_verbose = build->is_verbose};
  return process_run_tool(&command) ? "slangc wrote SPIR-V that spirv-val rejects" : NULL;
}

const char* slang_compile(const SlangBuild* build, SpirV* module) {
  const char* error = NULL;
  const char* slangc = slang_find(&error);
  if (!slangc) return error;
  const char* folder = build->keep_folder ? build->keep_folder : scratch_folder(&error);
  if (!folder) return error;
  const char* stem = path_absolute(path_join(folder, build->name));
  const char *source = string_format("%s.slang", stem), *output = string_format("%s.spv", stem);
  Text file = {0};
  error = file_write(source, build->source->bytes, build->source->length);
  if (!error) error = run_slangc(slangc, build, source, output);
  if (!error) error = file_read(output, &file);
  if (!error) error = strip_debug(&file, module);
  if (!error)
    error =
        file_write(output, (const char*)module->items, sizeof(uint32_t) * (size_t)module->count);
  if (!error) error = validate(build, output);
  if (!build->keep_folder) scratch_remove(folder);
  return error;
}
