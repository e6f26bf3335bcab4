// The Vulkan target's host side: choosing a device, each failure's message, and building.
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"
#include "support/vulkan.h"

TestSuite(vulkan_host, .init = test_need_vulkan);

static const char* const HASH = "280030169\n"; // of empty_bang at `6 3`

typedef struct {
  TestForm form;
  const char *source, *binary;
} Sample;

static Sample sample_of(const char* fixture) {
  TestForm form = test_form(fixture);
  const char* source = test_vulkan_optimize(form.path, NO_WORDS).path;
  return (Sample){form, source, test_vulkan_build(source)};
}

static TestVulkanRun run(Sample sample, const char* gpu, Strings settings) {
  Strings flags = gpu ? WORDS("--gpu", gpu) : NO_WORDS;
  return test_vulkan_run(test_command(sample.form, sample.binary, flags, "6 3"), settings);
}

static void expect_hash(TestVulkanRun ran, bool on_device) {
  cr_expect(string_is(ran.outcome.out, HASH) && !*ran.outcome.err && ran.outcome.status == 0,
            "%s%s", ran.outcome.out, ran.outcome.err);
  cr_expect_eq(ran.dispatches > 0, on_device);
}

static void expect_failure(TestOutcome outcome, int status, const char* cause) {
  cr_expect(outcome.status == status && !*outcome.out && strstr(outcome.err, cause),
            "wanted \"%s\"; exit %d: %s%s", cause, outcome.status, outcome.out, outcome.err);
}

// `--gpu on` names the cause, and without it the program runs on the CPU.
static void expect_no_device(Sample sample, Strings settings, const char* cause) {
  expect_failure(run(sample, "on", settings).outcome, 1, cause);
  expect_hash(run(sample, NULL, settings), false);
}

static Strings with_fault(const char* fault) {
  struct link_map* loader = NULL;
  void* library = dlopen("libvulkan.so.1", RTLD_LAZY);
  cr_assert(library && dlinfo(library, RTLD_DI_LINKMAP, &loader) == 0);
  const char* real = string_format("REAL_LOADER=%s", loader->l_name);
  dlclose(library);
  const char* folder = test_absolute(string_format("%s/faulty-vulkan", getenv("BUILD")));
  return WORDS(string_format("LD_LIBRARY_PATH=%s", folder), real, string_format("FAULT=%s", fault));
}

Test(vulkan_host, the_device_is_chosen_by_index_name_or_kind) {
  Sample sample = sample_of("empty_bang");
  expect_hash(run(sample, NULL, WORDS("BEND_VK_DEVICE=0")), true);
  expect_hash(run(sample, "on", WORDS("BEND_VK_DEVICE=LLVMp")), true);
  expect_hash(run(sample, "off", NO_WORDS), false);
  expect_hash(run(sample, "1GB", test_concat(with_fault("gpu"), WORDS("BEND_VK_DEVICE"))), true);
  expect_no_device(sample, WORDS("BEND_VK_DEVICE"), "software ones (0: llvmpipe");
  expect_no_device(sample, WORDS("BEND_VK_DEVICE="), "software ones (0: llvmpipe");
  expect_no_device(sample, WORDS("BEND_VK_DEVICE=1"), "BEND_VK_DEVICE=1 names none");
  expect_no_device(sample, WORDS("BEND_VK_DEVICE=Radeon"), "devices (0: llvmpipe");
}

// Only NVIDIA's card shows why, on kernel_constants.
Test(vulkan_host, every_driver_but_nvidias_is_asked_to_round_to_nearest) {
  Sample sample = sample_of("empty_bang");
  Strings no_trial = WORDS("BEND_VK_SUBNORMALS=hardware");
  expect_failure(run(sample, "on", test_concat(with_fault("bad_rounding"), no_trial)).outcome, 1,
                 "load the GPU program");
  expect_hash(run(sample, "on", test_concat(with_fault("nvidia"), no_trial)), true);
}

Test(vulkan_host, what_is_missing_is_named) {
  Sample sample = sample_of("empty_bang");
  const char* folder = test_folder();
  test_write(string_format("%s/libvulkan.so.1", folder), "");
  expect_no_device(sample, WORDS(string_format("LD_LIBRARY_PATH=%s", folder)), "no Vulkan loader");
  expect_no_device(sample, WORDS(string_format("VK_ICD_FILENAMES=%s/none.json", folder)),
                   "no Vulkan device");
  expect_no_device(sample, with_fault("no_int64"), "lacks shaderInt64");
  expect_no_device(sample, with_fault("no_addresses"), "lacks bufferDeviceAddress");
  expect_no_device(sample, with_fault("old_device"), "lacks Vulkan 1.2");
  expect_no_device(sample, with_fault("old_mesa"), "lacks a driver from Mesa 23");
  cr_expect_eq(test_count(test_run_ok(WORDS("readelf", "-d", sample.binary)).out, "vulkan"), 0);
}

Test(vulkan_host, failures_on_the_device_are_named) {
  Sample sample = sample_of("empty_bang");
  expect_failure(run(sample, "4096GB", NO_WORDS).outcome, 1, "--gpu 4194304MB is over the");
  expect_failure(run(sample, "1GB", with_fault("no_memory")).outcome, 1, "no room for a span");
  expect_failure(run(sample, "1GB", with_fault("lost")).outcome, 1, "device was lost");
}

// The tree is deep enough that its joins need a dispatch of their own.
Test(vulkan_host, a_turn_is_one_submission) {
  Sample sample = sample_of("empty_bang");
  Strings flags = WORDS("--gpu", "1GB");
  TestVulkanRun few =
      test_vulkan_run(test_command(sample.form, sample.binary, flags, "20 2"), NO_WORDS);
  TestVulkanRun many =
      test_vulkan_run(test_command(sample.form, sample.binary, flags, "20 12"), NO_WORDS);
  cr_expect_geq(many.dispatches - few.dispatches, 20);
  cr_expect_leq(many.submissions - few.submissions, 11);
}

Test(vulkan_host, a_loop_cut_short_is_never_a_result) {
  if (!test_debian_lavapipe()) cr_skip_test("no lavapipe in /usr/share");
  Strings older = WORDS(string_format("VK_ICD_FILENAMES=%s", test_debian_lavapipe()));
  Sample sample = sample_of("orbit");
  Strings command = test_command(sample.form, sample.binary, WORDS("--gpu", "1GB"), "16 1");
  TestOutcome outcome =
      test_vulkan_run(command, test_concat(older, with_fault("new_mesa"))).outcome;
  if (outcome.status != 0) {
    expect_failure(outcome, 1, "cut a long loop short");
  } else {
    const char* original = test_build(sample.form.path, NO_WORDS);
    test_expect_same(test_run_threads(sample.form, original, 2, "16 1"), outcome, "orbit");
  }
}

Test(vulkan_host, pipelines_are_cached_and_a_damaged_cache_is_replaced) {
  Sample sample = sample_of("empty_bang");
  const char* cache = string_format("%s.gpu", sample.binary);
  Strings build = test_command(sample.form, sample.binary, WORDS("--gpu-build"), "");
  cr_expect_eq(test_vulkan_run(build, NO_WORDS).outcome.status, 0);
  cr_assert(test_exists(cache));
  expect_hash(run(sample, "1GB", NO_WORDS), true);
  const char* damage = "this is longer than a pipeline cache's header, and is not one at all";
  test_write(cache, damage);
  expect_hash(run(sample, "1GB", NO_WORDS), true);
  cr_expect(!string_is(test_read(cache), damage));
}

Test(vulkan_host, one_command_builds_a_program_and_keeps_the_slang) {
  TestForm form = test_form("empty_bang");
  const char *folder = test_folder(), *binary = string_format("%s/prog", folder);
  test_run_ok(WORDS(test_bendopt(), form.path, "--target=vulkan", "-o", binary,
                    string_format("--keep-temps=%s", folder)));
  expect_hash(run((Sample){.form = form, .binary = binary}, "1GB", NO_WORDS), true);
  Strings slang = test_glob(string_format("%s/*.slang", folder));
  Strings modules = test_glob(string_format("%s/*.spv", folder));
  cr_assert(slang.count == 1 && modules.count == 1);
  cr_expect_eq(test_count(test_read(slang.items[0]), "void bend_dev()"), 1);
  test_run_ok(WORDS("spirv-val", "--target-env", "vulkan1.2", modules.items[0]));
}

Test(vulkan_host, the_output_builds_with_plain_clang_and_a_second_run_changes_nothing) {
  Sample sample = sample_of("empty_bang");
  TestVulkanRun ran =
      run((Sample){sample.form, NULL, test_build_by("clang", sample.source, NO_WORDS)}, "off",
          NO_WORDS);
  expect_hash(ran, false);
  const char* again = test_vulkan_optimize(sample.source, NO_WORDS).path;
  cr_expect(string_is(test_read(again), test_read(sample.source)));
}

static TestOutcome optimize(const char* path, const char* flag, const char* slangc) {
  const char* output = string_format("%s/out.c", test_folder());
  Strings command = WORDS(test_bendopt(), path, "--target=vulkan", flag, "-o", output);
  TestOutcome outcome = test_run_with(
      command, (TestSetting){.environment = slangc ? string_split(slangc, " ") : NO_WORDS});
  cr_expect_eq(test_exists(output), outcome.status == 0);
  return outcome;
}

Test(vulkan_host, a_build_that_cannot_work_says_why) {
  const char* path = test_form("empty_bang").path;
  const char* no_slangc = string_format("SLANGC PATH=%s", test_folder());
  expect_failure(optimize(path, "--skip=spread", no_slangc), 2, "slangc is not on PATH");
  expect_failure(optimize(path, "--skip=spread", "SLANGC=./nowhere"), 2, "SLANGC is ./nowhere");
  expect_failure(optimize(path, "--skip=spread", "SLANGC=false"), 2, "slangc exited with code 1");
  expect_failure(optimize(path, "--skip=device-heap", NULL), 2, "needs the device-heap pass");
  cr_expect_eq(optimize(test_form("dot").path, "--skip=spread", no_slangc).status, 0);

  const char* changed = test_replace(test_read(path), "gpu_run();", "gpu_run(), cuInit(0);");
  expect_failure(optimize(test_temporary("changed.c", changed), "--skip=spread", NULL), 2,
                 "its launches call cuInit");
}
