// lanes on the mock driver. The test runtime has no rings, so wide grids need Bend's own.

#include <criterion/criterion.h>
#include <string.h>

#include "support/gpu.h"
#include "support/support.h"

static const char* built(TestForm form, const char* passes) {
  TestOptimized optimized = test_optimize(form.path, passes);
  cr_assert_eq(test_applied(optimized, "lanes"), 1, "%s: %s", form.label, optimized.remarks);
  return test_mock_build(optimized.path);
}

static void expect_groups(TestForm form, const char* binary, Strings settings, int groups) {
  TestMockRun run = test_mock_compare(form, binary, WORDS("14 1"), settings);
  cr_expect(strstr(run.log, string_format("launch bend_dev %d 128\n", groups)) &&
                !strstr(run.log, string_format("launch bend_dev %d 128\n", 2 * groups)),
            "%s, %s: %.600s", form.label, strings_join(settings, " "), run.log);
}

static TestForms real_forms(const char* fixture) {
  TestForms forms = test_real_forms(fixture);
  if (forms.count == 0) cr_skip_test("a grid past 16,384 lanes needs Bend's own runtime: set BEND");
  return forms;
}

Test(lanes, the_grid_follows_the_multiprocessors) {
  TestForms forms = test_forms("empty_bang");
  FOR_EACH(form, forms) {
    const char* binary = built(form, "lanes");
    expect_groups(form, binary, WORDS("MOCK_CUDA_MULTIPROCESSORS=1"), 16);
    expect_groups(form, binary, WORDS("MOCK_CUDA_MULTIPROCESSORS=14"), 64);
    expect_groups(form, binary, WORDS("MOCK_CUDA_MULTIPROCESSORS=68"), 128);
    expect_groups(form, binary, WORDS("BENDOPT_GPU_LANES=5000"), 32);
  }
}

Test(lanes, a_bad_count_is_refused) {
  TestForm form = test_form("empty_bang");
  const char* binary = built(form, "lanes");
  Strings counts = WORDS("", "0", "-1", "many", "16k");
  FOR_EACH(count, counts) {
    Strings setting = WORDS(string_format("BENDOPT_GPU_LANES=%s", count));
    TestOutcome outcome = test_mock_run(form, binary, NO_WORDS, "6 3", setting).outcome;
    cr_expect(outcome.status == 1 && strstr(outcome.err, "BENDOPT_GPU_LANES"), "`%s`", count);
  }
}

Test(lanes, says_why_the_grid_stays_narrow) {
  TestForms forms = test_stored_forms("empty_bang");
  const char* path = forms.items[0].path;
  cr_expect(test_remarked(test_optimize(path, "lanes"), "lanes", "need the device-heap pass"));
  cr_expect(test_remarked(test_optimize(path, "device-heap,lanes"), "lanes", "`rings`"));
}

Test(lanes, a_large_card_gets_a_wide_grid_if_it_has_the_memory) {
  TestForms forms = real_forms("empty_bang");
  const char* large = "MOCK_CUDA_MULTIPROCESSORS=132";
  FOR_EACH(form, forms) {
    const char* binary = built(form, "device-heap,lanes");
    expect_groups(form, binary, WORDS(large, "MOCK_CUDA_MEGABYTES=16384"), 256);
    expect_groups(form, binary, WORDS(large, "MOCK_CUDA_MEGABYTES=8192"), 128);
    Strings busy = WORDS(large, "MOCK_CUDA_MEGABYTES=16384", "MOCK_CUDA_TAKEN_MEGABYTES=15000");
    expect_groups(form, binary, busy, 128);
  }
}

Test(lanes, wide_grids_give_the_cpus_results_and_errors) {
  TestForms forms = real_forms("heap_handover");
  FOR_EACH(form, forms) {
    const char* binary = built(form, "device-heap,lanes");
    for (int lanes = 32768; lanes <= 65536; lanes *= 2) {
      Strings wide =
          WORDS(string_format("BENDOPT_GPU_LANES=%d", lanes), "MOCK_CUDA_MEGABYTES=3500");
      TestMockRun run = test_mock_compare(form, binary, WORDS("3 9", "0 17", "1 17"), wide);
      cr_expect(strstr(run.log, "launch bendopt_lanes_share"), "%s", form.label);
      TestOutcome deep = test_mock_run(form, binary, NO_WORDS, "3 14", wide).outcome;
      cr_expect(deep.status == 1 && strstr(deep.err, "stack"), "%s: %s", form.label, deep.err);
    }
  }
}

// leaf-kernel runs a bang's first steps on the host, which then deals tasks to its own rings.
Test(lanes, a_wide_grid_takes_over_what_the_host_dealt) {
  TestForms forms = real_forms("heap_handover");
  FOR_EACH(form, forms) {
    const char* binary = built(form, "device-heap,lanes,leaf-kernel");
    Strings wide = WORDS("BENDOPT_GPU_LANES=32768", "MOCK_CUDA_MEGABYTES=3500");
    test_mock_compare(form, binary, WORDS("0 15", "1 15"), wide);
  }
}
