#include "cli/builder.h"

#include <string.h>

#include "cli/request.h"
#include "toolchain/clang.h"
#include "toolchain/cuda.h"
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

// The program compiles its own device code. A runtime without +RTS takes that word for an argument
// of the program's, and ends before it would matter.
static const char* compile_for_cuda(ClangBuild* build, const Request* request) {
  const char* error = NULL;
  build->for_gpu = true;
  build->libraries = cuda_build_flags(build->text, path_folder(build->source), &error);
  if (!error) error = clang_build(build);
  if (error) return error;
  Command command = {.arguments = ARGUMENTS(build->binary, "+RTS", "--gpu-build"),
                     .activity = string_format("compiling the device code of %s", build->title),
                     .is_verbose = build->is_verbose};
  if (request->gpu_arch)
    LIST_PUSH(&command.environment, cuda_ahead_of_time_setting(request->gpu_arch));
  error = process_run_tool(&command);
  return error ? string_format("for its device code, %s", error) : NULL;
}

static const char* compile(ClangBuild* build, const Program* program, const Request* request) {
  if (request->target == TARGET_VULKAN) LIST_PUSH(&build->libraries, "-ldl");
  if (request->target == TARGET_CUDA && program->has_bangs) return compile_for_cuda(build, request);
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
