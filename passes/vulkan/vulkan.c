// vulkan: runs `!` calls on a Vulkan GPU.
//
// The device view of the optimized file, with every other pass's kernels in it, is translated to
// Slang and compiled to SPIR-V. That goes into the file with a host back end, which stands in for
// the runtime's stubs in a build without CUDA. It is safe because the device runs the input's own
// runtime and program, steered by the input's own launches: anything in them that has no exact
// translation fails the run.
#include "emit/slang.h"
#include "passes/pass.h"
#include "passes/vulkan/image.h"
#include "passes/vulkan/steering.h"
#include "toolchain/files.h"
#include "toolchain/slang.h"

static void include(Job* job, int offset, const char* names) {
  Strings parts = string_split(names, " ");
  FOR_EACH(name, parts) {
    edits_include(&job->edits, offset, string_format("runtime-patches/vulkan/%s.h", name));
  }
}

static bool is_added_kernel(View* view, const char* name) {
  return string_starts(name, "bendopt_") &&
         strings_have(view_symbol(view, name)->attributes, "kernel");
}

static SlangProgram translate(Job* job, const Steering* steering) {
  Text output = job_output(job);
  Strings flags = {0};
  FOR_EACH(flag, job->program->parser_flags) LIST_PUSH(&flags, flag);
  LIST_PUSH(&flags, "-DBENDOPT_VULKAN_DEVICE");
  View* view = view_of_text(output.bytes, (int)output.length, VIEW_DEVICE, flags);
  Strings kernels = steering_kernels(steering), names = view_names(view);
  FOR_EACH(name, names) {
    if (is_added_kernel(view, name)) LIST_PUSH(&kernels, name);
  }
  SlangProgram program = {.error = view_error(view, NULL)};
  if (program.error)
    program.error = string_format("device code that doesn't compile (%s)", program.error);
  else
    program = slang_translate(view, kernels, steering_globals(steering));
  view_close(view);
  return program;
}

static const char* compile(const Job* job, const SlangProgram* program, SpirV* module) {
  const char* path = job->program->path;
  SlangBuild build = {.source = &program->source,
                      .name = string_is(path, "-") ? "stdin" : path_stem(path),
                      .keep_folder = job->request->keep_folder,
                      .is_verbose = job->request->is_verbose};
  return slang_compile(&build, module);
}

static const char* add_vulkan(Job* job) {
  const char* error = NULL;
  if (!strings_have(job->passes, "device-heap")) return "it needs the device-heap pass";
  if (strings_have(job->passes, "lanes")) return "the lanes pass is for CUDA alone";
  if (!slang_find(&error)) return error;
  Steering steering = steering_find(job);
  if (steering.error) return string_format("this runtime is not understood: %s", steering.error);
  SlangProgram program = translate(job, &steering);
  if (program.error) return string_format("no Slang for %s", program.error);
  SpirV module = {0};
  error = compile(job, &program, &module);
  if (error) return error;

  include(job, steering.offset, "image");
  edits_insert(&job->edits, steering.offset, image_text(&program, module));
  include(job, steering.offset, "loader device buffers commands pipeline_cache pipelines");
  include(job, steering.offset, "subnormals runtime");
  edits_insert(&job->edits, steering.offset, steering_text(&steering, job->program, &program));
  remark_applied(job, NULL, program.kernels.count, "%s of %s, as %d KB of SPIR-V",
                 plural(program.kernels.count, "kernel"),
                 plural(program.function_count, "function"), (module.count + 255) / 256);
  return NULL;
}

static void run(Job* job) {
  if (!job->program->has_bangs) return;
  const char* error = add_vulkan(job);
  if (error) job->error = string_format("vulkan: %s", error);
}

const Pass vulkan_pass = {
    .name = "vulkan",
    .summary = "run ! calls on a Vulkan GPU",
    .default_for = TARGET_VULKAN,
    .needs = "",
    .run = run,
    .reads_output = true,
};
