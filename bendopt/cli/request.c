#include "cli/request.h"

#include "cli/suggest.h"
#include "passes/pipeline.h"
#include "toolchain/cuda.h"
#include "toolchain/files.h"
#include "toolchain/staging.h"

const char* request_target_name(Target target) {
  if (target == TARGET_VULKAN) return "vulkan";
  return target == TARGET_CUDA ? "cuda" : "cpu";
}

static const char* names_check(Strings names, const char* other_names) {
  Strings known = string_split(other_names, " ");
  for (const Pass* const* pass = pass_table; *pass; pass++) LIST_PUSH(&known, (*pass)->name);
  FOR_EACH(name, names) {
    if (!strings_have(known, name))
      return suggest_unknown("pass", name, known, "bendopt --list-passes lists them");
  }
  return NULL;
}

const char* request_check(const Options* options) {
  const char* error = names_check(options->passes, "none default");
  if (!error) error = names_check(options->skip, "");
  if (!error) error = names_check(options->require, "");
  if (error) return error;
  if (strings_have(options->passes, "none") && options->passes.count > 1)
    return "--passes=none can't be given with other passes";
  const char* arch = options->gpu_arch;
  if (arch && !cuda_arch_is_valid(arch))
    return string_format("--gpu-arch takes a name such as sm_90, not '%s'", arch);
  if (arch && options->target && !string_is(options->target, "cuda"))
    return string_format("--gpu-arch is for --target=cuda, not %s", options->target);
  return NULL;
}

static bool is_named(const Options* options, Strings earlier_passes, const char* name) {
  return strings_have(earlier_passes, name) ||
         (strings_have(options->passes, name) && !strings_have(options->skip, name));
}

// Unlike `bend -o`, a CUDA toolkit that happens to be installed doesn't change the target.
static Target target_choose(const Options* options, Strings earlier_passes) {
  for (int target = TARGET_CPU; target <= TARGET_VULKAN; target <<= 1)
    if (string_is(options->target, request_target_name((Target)target))) return (Target)target;
  if (is_named(options, earlier_passes, VULKAN_BASE_PASS)) return TARGET_VULKAN;
  if (is_named(options, earlier_passes, CUDA_BASE_PASS) || options->gpu_arch) return TARGET_CUDA;
  return TARGET_CPU;
}

static Strings passes_choose(const Options* options, Target target) {
  Strings defaults = {0}, passes = {0};
  if (strings_have(options->passes, "none")) return passes;
  if (!options->passes.count || strings_have(options->passes, "default"))
    defaults = pipeline_default_passes(target);
  if (target == TARGET_VULKAN) LIST_PUSH(&defaults, VULKAN_BASE_PASS);
  for (const Pass* const* pass = pass_table; *pass; pass++) {
    const char* name = (*pass)->name;
    bool is_wanted = strings_have(defaults, name) || strings_have(options->passes, name);
    if (is_wanted && !strings_have(options->skip, name)) LIST_PUSH(&passes, name);
  }
  return passes;
}

static const char* keep_folder_choose(const Options* options) {
  if (!options->keep_temps || *options->keep_temps) return options->keep_temps;
  if (options->output && !staging_is_stream(options->output))
    return string_format("%s.temps", options->output);
  const char* input = options->files.items[0];
  return string_format("%s.temps", string_is(input, "-") ? "stdin" : path_stem(input));
}

const char* request_make(Request* request, const Options* options, Strings earlier_passes) {
  const char* error = request_check(options);
  if (error) return error;
  Target target = target_choose(options, earlier_passes);
  *request = (Request){.target = target,
                       .passes = passes_choose(options, target),
                       .gpu_arch = options->gpu_arch,
                       .keep_folder = keep_folder_choose(options),
                       .is_verbose = options->is_verbose};
  return request->keep_folder ? folder_make_all(request->keep_folder) : NULL;
}
