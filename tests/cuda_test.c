// The hand-off to the CUDA toolkit, and every fixture's device program under the real NVRTC.

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/gpu.h"
#include "support/support.h"
#include "toolchain/cuda.h"
#include "toolchain/files.h"

static const char EMPTY_BANG_HASH[] = "280030169\n"; // at `6 3`

static const char* real_toolkit(void) {
  const char* error = NULL;
  const char* toolkit = cuda_toolkit(&error);
  if (!toolkit) cr_skip_test("%s", error);
  if (file_exists(path_join(toolkit, "include/mock_module.h")))
    cr_skip_test("CUDA_HOME is the mock");
  return toolkit;
}

static TestOutcome build(const char* path, const char* binary, const char* toolkit, Strings flags) {
  Strings command = WORDS(test_bendopt(), path, "-o", binary, "--target=cuda");
  Strings environment = WORDS(string_format("CUDA_HOME=%s", toolkit));
  return test_run_with(test_concat(command, flags), (TestSetting){.environment = environment});
}

static const char* built(TestForm form, const char* toolkit, Strings flags) {
  const char* binary = path_join(test_folder(), "program");
  TestOutcome outcome = build(form.path, binary, toolkit, flags);
  cr_assert(outcome.status == 0 && !*outcome.err, "%s: %s", form.label, outcome.err);
  cr_expect(test_exists(string_format("%s.gpu", binary)));
  return binary;
}

Test(cuda, the_toolkit_is_found_in_bends_order) {
  const char* error = NULL;
  setenv("CUDA_HOME", test_folder(), 1); // holds no nvrtc.h
  setenv("CUDA_PATH", test_mock_toolkit(), 1);
  cr_expect_str_eq(cuda_toolkit(&error), test_mock_toolkit());
  const char* other = test_folder();
  cr_assert_null(folder_make_all(path_join(other, "include")));
  test_write(path_join(other, "include/nvrtc.h"), "");
  setenv("CUDA_HOME", other, 1);
  cr_expect_str_eq(cuda_toolkit(&error), other);
  cr_expect_eq(cuda_kernels("", NULL, &error).count, 0);
  cr_expect(strstr(error, "cannot open NVRTC"), "%s", error);
}

Test(cuda, architectures_are_checked) {
  Strings good = WORDS("sm_75", "sm_90", "sm_120");
  Strings bad = WORDS("", "sm_", "sm_9", "sm_090", "sm_90a", "90", "compute_90", "sm_9000");
  FOR_EACH(arch, good) cr_expect(cuda_arch_is_valid(arch), "%s", arch);
  FOR_EACH(arch, bad) cr_expect_not(cuda_arch_is_valid(arch), "%s", arch);
}

Test(cuda, a_built_program_uses_the_gpu_and_falls_back_without_one) {
  TestForms forms = test_forms("empty_bang");
  FOR_EACH(form, forms) {
    const char* binary = built(form, test_mock_toolkit(), NO_WORDS);
    TestOutcome first = test_run(test_command(form, binary, WORDS("--gpu", "on"), "6 3"));
    cr_expect(string_is(first.out, EMPTY_BANG_HASH) && !*first.err, "%s", first.err);
    Strings none = WORDS("MOCK_CUDA_DEVICES=0");
    TestMockRun without = test_mock_run(form, binary, NO_WORDS, "6 3", none);
    cr_expect(string_is(without.outcome.out, EMPTY_BANG_HASH) && !*without.log);
    TestOutcome forced = test_mock_run(form, binary, WORDS("--gpu", "on"), "6 3", none).outcome;
    cr_expect(forced.status == 1 && strstr(forced.err, "cuInit"), "%s", forced.err);
  }
}

Test(cuda, a_program_built_ahead_of_time_needs_no_driver) {
  const char* toolkit = real_toolkit();
  TestForms forms = test_forms("empty_bang");
  FOR_EACH(form, forms) {
    const char* binary = built(form, toolkit, WORDS("--gpu-arch=sm_90"));
    cr_expect_eq(test_shell("head -c 12 '%s.gpu' | grep -qa ELF", binary).status, 0);
    const char* libraries = test_run_ok(WORDS("ldd", binary)).out;
    cr_expect(!strstr(libraries, "libcuda") && !strstr(libraries, "libnvrtc"), "%s", libraries);
    TestOutcome outcome =
        test_run_with(test_command(form, binary, NO_WORDS, "6 3"),
                      (TestSetting){.environment = WORDS("CUDA_VISIBLE_DEVICES=")});
    cr_expect(string_is(outcome.out, EMPTY_BANG_HASH) && !*outcome.err, "%s", outcome.err);
  }
}

Test(cuda, a_failed_device_compile_names_the_cause_and_leaves_no_program) {
  const char* text = string_format("%s\n#ifdef __CUDACC_RTC__\nint x = planted_mistake;\n#endif\n",
                                   test_read(test_form("empty_bang").path));
  const char* binary = path_join(test_folder(), "program");
  TestOutcome outcome =
      build(test_temporary("broken.c", text), binary, test_mock_toolkit(), WORDS("--passes=none"));
  cr_expect(outcome.status == 2 && strstr(outcome.err, "planted_mistake"), "%s", outcome.err);
  cr_expect_not(test_exists(binary));
}

Test(cuda, registers_are_reported_for_each_kernel) {
  real_toolkit();
  const char* error = NULL;
  CudaKernels kernels = cuda_kernels("extern \"C\" __global__ void small(int* p) { *p = 1; }\n"
                                     "extern \"C\" __global__ void framed(int* p) {\n"
                                     "  volatile int local[64]; local[*p] = 1; *p = local[p[1]]; }",
                                     "sm_80", &error);
  cr_assert_eq(kernels.count, 2, "%s", error);
  FOR_EACH(kernel, kernels) {
    cr_expect(kernel.registers > 0 && kernel.registers < 32);
    cr_expect_eq(kernel.stack_bytes, string_is(kernel.name, "framed") ? 256 : 0);
  }
  cr_expect_eq(cuda_kernels("int x = missing;", NULL, &error).count, 0);
  cr_expect(strstr(error, "\"missing\" is undefined"), "%s", error);
}

static void expect_nvrtc_to_compile(TestForm form, const char* toolkit, Strings options) {
  TestOptimized optimized = test_optimize_with(form.path, WORDS("--target=cuda"));
  if (!test_applied(optimized, "device-heap")) {
    cr_expect_eq(test_missed(optimized, "device-heap"), 0, "%s", optimized.remarks);
    return; // it has no `!`
  }
  const char* source = test_read(optimized.path);
  const char* proof = test_cache_path(string_format("%s\n%s", toolkit, source), "compiles");
  if (test_exists(proof)) return;
  const char* error = NULL;
  const char* log = cuda_compile(source, NULL, options, &error);
  cr_expect(log, "%s: %.2000s", form.label, error);
  if (log) test_keep(test_temporary("compiles", ""), proof);
}

Test(cuda, nvrtc_compiles_every_fixture) {
  const char* toolkit = real_toolkit();
  const char* error = NULL;
  Strings options = WORDS("--Ofast-compile=max"); // NVRTC has it from 12.9
  if (!cuda_compile("", NULL, options, &error)) options = NO_WORDS;
  Strings parts = test_glob("fixtures/emitted/*.named");
  cr_assert_gt(parts.count, 10);
  FOR_EACH(part, parts) {
    TestForms forms = test_forms(path_stem(part));
    FOR_EACH(form, forms) expect_nvrtc_to_compile(form, toolkit, options);
  }
}
