#include "support/vulkan.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "support/files.h"

static const char* first_of(const char* pattern) {
  Strings found = test_glob(pattern);
  return found.count ? test_absolute(found.items[0]) : NULL;
}

const char* test_debian_lavapipe(void) { return first_of("/usr/share/vulkan/icd.d/lvp_icd*.json"); }

static const char* lavapipe(void) {
  const char* path = getenv("LAVAPIPE");
  if (!path) path = first_of("build/tools/lavapipe/share/vulkan/icd.d/lvp_icd*.json");
  if (path) return path;
  TestOutcome is_old =
      test_shell("dpkg --compare-versions "
                 "\"$(dpkg-query -W -f '${Version}' mesa-vulkan-drivers)\" lt-nl 23");
  return is_old.status == 0 ? NULL : test_debian_lavapipe();
}

static void skip(const char* missing) {
  test_note("no %s, so the Vulkan target is not tested", missing);
  cr_skip_test("no %s", missing);
}

void test_need_slangc(void) {
  if (getenv("SLANGC") || test_which("slangc")) return;
  const char* own = first_of("build/tools/slang/slangtorch/bin/slangc");
  if (own)
    setenv("SLANGC", own, 1);
  else
    skip("slangc");
}

void test_need_vulkan(void) {
  test_need_slangc();
  if (!lavapipe()) skip("lavapipe from Mesa 23 or later");
  if (!first_of("/usr/share/vulkan/explicit_layer.d/*validation.json")) skip("validation layers");
  if (!test_which("spirv-val")) skip("spirv-val");
}

TestOptimized test_vulkan_optimize(const char* path, Strings flags) {
  TestOptimized optimized = test_optimize_with(path, test_concat(WORDS("--target=vulkan"), flags));
  cr_expect_eq(test_applied(optimized, "vulkan"), 1, "%s", optimized.remarks);
  return optimized;
}

// A program writes its pipeline cache beside itself, which must not be in the tests' cache.
const char* test_vulkan_build(const char* optimized) {
  const char* copy = string_format("%s/program", test_folder());
  test_run_ok(WORDS("cp", test_build(optimized, NO_WORDS), copy));
  return copy;
}

// Takes the lines that BENDOPT_GPU_TRAFFIC asks for out of the program's messages.
static void read_traffic(TestVulkanRun* run) {
  const char* first = strstr(run->outcome.err, "bendopt: ");
  const char* dispatches = strstr(run->outcome.err, " dispatches in ");
  if (!first || !dispatches) return;
  run->submissions = strtol(dispatches + strlen(" dispatches in "), NULL, 10);
  while (dispatches[-1] != ' ') dispatches--;
  run->dispatches = strtol(dispatches, NULL, 10);
  run->outcome.err = arena_string(run->outcome.err, (size_t)(first - run->outcome.err));
}

TestVulkanRun test_vulkan_run(Strings command, Strings settings) {
  // Most of a run is lavapipe compiling. It is faster unoptimized and narrow, and keeps a cache.
  const char* shaders = string_format("MESA_SHADER_CACHE_DIR=%s", test_cache_path("", "shaders"));
  Strings usual = WORDS(string_format("VK_ICD_FILENAMES=%s", lavapipe()), "VK_DRIVER_FILES",
                        "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation", "BEND_VK_DEVICE=llvmpipe",
                        "BEND_VK_SUBNORMALS", "GALLIVM_PERF=nopt", "LP_NATIVE_VECTOR_WIDTH=128",
                        "BENDOPT_GPU_TRAFFIC=1", shaders);
  TestSetting setting = {.environment = test_concat(usual, settings), .seconds = 900};
  TestVulkanRun run = {.outcome = test_run_with(command, setting)};
  read_traffic(&run);
  return run;
}
