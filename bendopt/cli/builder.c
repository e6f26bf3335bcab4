#include "cli/builder.h"

#include <string.h>

#include "cli/request.h"
#include "toolchain/clang.h"
#include "toolchain/files.h"
#include "toolchain/process.h"
#include "toolchain/scratch.h"

const char* builder_target_failure(const Input* input, const Outcome* outcome,
                                   const Request* request) {
  if (request->target == TARGET_CPU || !input->program->has_bangs) return NULL;
  bool is_cuda = request->target == TARGET_CUDA;
  const char* name = is_cuda ? CUDA_BASE_PASS : VULKAN_BASE_PASS;
  const PassResult* result = optimizer_result(outcome, name);
  if (!result) {
    if (is_cuda || strings_have(input->program->earlier_passes, name)) return NULL;
    return "--target=vulkan needs the vulkan pass";
  }
  const char* cause = optimizer_why_idle(outcome, result);
  if (!cause) return NULL;
  return string_format("%s did not apply: %s%s", name, cause,
                       is_cuda ? "; --skip=" CUDA_BASE_PASS " builds with Bend's managed heap"
                               : "");
}

// The source is built from another folder, so its quoted includes need to be told the way back.
static Strings build_flags(const Input* input, const Text* code) {
  Strings flags = {0};
  if (strstr(text_string(code), "#include \""))
    flags = ARGUMENTS("-iquote", path_folder(input->path));
  process_add_arguments(&flags, input->program->parser_flags);
  return flags;
}

static const char* compile(ClangBuild* build, const Program* program, const Request* request) {
  if (request->target == TARGET_VULKAN) LIST_PUSH(&build->libraries, "-ldl");
  if (request->target == TARGET_CUDA && program->has_bangs) return "this build has no CUDA support";
  return clang_build(build);
}

const char* builder_build(const Input* input, const Text* code, const Request* request,
                          const char* binary, const char* title) {
  const char* error = NULL;
  const char* folder = request->keep_folder ? request->keep_folder : scratch_folder(&error);
  if (!folder) return error;
  const char* name = string_format("%s.opt.c", path_name(binary));
  ClangBuild build = {.source = path_absolute(path_join(folder, name)),
                      .text = text_string(code),
                      .binary = binary,
                      .title = title,
                      .flags = build_flags(input, code),
                      .is_verbose = request->is_verbose};
  error = file_write(build.source, code->bytes, code->length);
  if (!error) error = compile(&build, input->program, request);
  if (!error && !file_exists(binary)) error = "the compiler wrote no program";
  if (!request->keep_folder) scratch_remove(folder);
  return error ? string_format("can't build %s: %s", title, error) : NULL;
}
