// device-heap on the mock driver, whose device memory is apart from the host's.

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/gpu.h"
#include "support/support.h"

static const char* built(TestForm form) {
  TestOptimized optimized = test_optimize(form.path, "device-heap");
  cr_assert_eq(test_applied(optimized, "device-heap"), 1, "%s: %s", form.label, optimized.remarks);
  return test_mock_build(optimized.path);
}

static void expect_same_on_mock(const char* fixture, Strings runs) {
  TestForms forms = test_forms(fixture);
  FOR_EACH(form, forms) {
    TestMockRun run = test_mock_compare(form, built(form), runs, NO_WORDS);
    cr_expect(run.turns > 0 && !strstr(run.log, "managed"), "%s: %.500s", form.label, run.log);
  }
}

static void expect_error(TestMockRun run, const char* part, const char* label) {
  cr_expect(run.outcome.status == 1 && strstr(run.outcome.err, part), "%s: exit %d, %s", label,
            run.outcome.status, run.outcome.err);
}

Test(device_heap, arrays_give_the_cpus_results) {
  expect_same_on_mock("stencil", WORDS("0 1", "6 3", "9 2"));
  expect_same_on_mock("plasma", WORDS("6 3"));
}

Test(device_heap, trees_give_the_cpus_results) {
  expect_same_on_mock("tree_drop", WORDS("6 3", "12 20"));
}

Test(device_heap, values_cross_both_ways_and_to_host_threads) {
  expect_same_on_mock("heap_handover", WORDS("0 17", "1 17", "2 16", "3 8", "4 20", "5 10"));
}

Test(device_heap, nothing_depends_on_new_memory_or_on_the_order_of_lanes) {
  TestForms forms = test_forms("heap_handover");
  Strings settings = WORDS("MOCK_CUDA_POISON=1", "MOCK_CUDA_REVERSE=1", "MOCK_CUDA_MEGABYTES=700");
  FOR_EACH(form, forms) test_mock_compare(form, built(form), WORDS("1 14", "2 12"), settings);
}

Test(device_heap, a_round_moves_at_most_64_kilobytes_whatever_the_arrays_size) {
  TestForms forms = test_forms("stencil");
  FOR_EACH(form, forms) {
    const char* binary = built(form);
    TestMockRun few = test_mock_run(form, binary, NO_WORDS, "9 4", NO_WORDS);
    TestMockRun many = test_mock_run(form, binary, NO_WORDS, "9 24", NO_WORDS);
    long moved = many.bytes_up + many.bytes_down - few.bytes_up - few.bytes_down;
    long turns = many.turns - few.turns;
    // The test runtime takes a turn for each level of a fork tree, where Bend takes one in all.
    cr_expect(turns >= 20 && moved <= turns * 65536 && (!form.compiler || turns == 20),
              "%s: %ld bytes in %ld turns", form.label, moved, turns);
    cr_expect_lt(test_count(few.log, "load "), 150, "%s moved 2 MB page by page", form.label);
  }
}

Test(device_heap, device_errors_give_bends_message_and_exit_code) {
  TestForms forms = test_forms("heap_handover");
  FOR_EACH(form, forms) {
    const char* binary = built(form);
    expect_error(test_mock_run(form, binary, NO_WORDS, "3 14", NO_WORDS), "stack", form.label);
    expect_error(test_mock_run(form, binary, NO_WORDS, "4 30", NO_WORDS), "memory", form.label);
    for (int launch = 1; launch <= 4; launch++) {
      Strings fault = WORDS(string_format("MOCK_CUDA_FAULT_AT=%d", launch));
      expect_error(test_mock_run(form, binary, NO_WORDS, "0 4", fault), "device fault", form.label);
    }
  }
  expect_same_on_mock("loop_errors", WORDS("0 5000", "1 48", "1 47"));
}

Test(device_heap, a_host_stack_overflow_is_still_reported) {
  TestForm form = test_form("heap_handover");
  TestMockRun run = test_mock_compare(form, built(form), WORDS("5 30"), NO_WORDS);
  cr_expect(strstr(run.outcome.err, "stack"), "%s", run.outcome.err);
}

Test(device_heap, needs_no_concurrent_managed_access) {
  TestForms forms = test_forms("empty_bang");
  Strings as_on_wsl = WORDS("MOCK_CUDA_MANAGED=0");
  FOR_EACH(form, forms) {
    test_mock_compare(form, built(form), WORDS("6 3"), as_on_wsl);
    const char* original = test_mock_build(form.path);
    expect_error(test_mock_run(form, original, WORDS("--gpu", "on"), "6 3", as_on_wsl), "managed",
                 form.label);
  }
}

static long megabytes_allocated(TestMockRun run) {
  cr_assert(string_starts(run.log, "allocate "), "%s%.200s", run.outcome.err, run.log);
  return strtol(run.log + strlen("allocate "), NULL, 10) >> 20;
}

Test(device_heap, the_span_fits_free_memory_and_follows_the_flag) {
  TestForms forms = test_forms("empty_bang");
  Strings busy = WORDS("MOCK_CUDA_MEGABYTES=8192", "MOCK_CUDA_TAKEN_MEGABYTES=5120");
  FOR_EACH(form, forms) {
    const char* binary = built(form);
    long span = megabytes_allocated(test_mock_run(form, binary, NO_WORDS, "6 3", busy));
    cr_expect(span > 2048 && span <= 3072 - 512, "%s took %ld MB", form.label, span);
    TestMockRun sized = test_mock_run(form, binary, WORDS("--gpu", "1GB"), "6 3", busy);
    cr_expect_eq(megabytes_allocated(sized), 1024);
    expect_error(test_mock_run(form, binary, WORDS("--gpu", "4GB"), "6 3", busy),
                 "no room for a span of 4096MB", form.label);
    expect_error(test_mock_run(form, binary, WORDS("--gpu", "1MB"), "6 3", busy), "GPU span",
                 form.label);
    TestMockRun off = test_mock_run(form, binary, WORDS("--gpu", "off"), "6 3", busy);
    cr_expect(string_is(off.outcome.out, sized.outcome.out) && !*off.log, "%s", off.log);
  }
}

Test(device_heap, a_full_card_is_not_used) {
  TestForms forms = test_forms("empty_bang");
  Strings full = WORDS("MOCK_CUDA_TAKEN_MEGABYTES=1800");
  FOR_EACH(form, forms) {
    const char* binary = built(form);
    TestMockRun run = test_mock_run(form, binary, NO_WORDS, "6 3", full);
    cr_expect(string_is(run.outcome.out, "280030169\n") && !*run.log, "%s", run.outcome.err);
    cr_expect_eq(test_mock_run(form, binary, WORDS("--gpu", "on"), "6 3", full).outcome.status, 1);
  }
}

Test(device_heap, a_cpu_build_is_unchanged) {
  cr_expect(test_applied(test_compare(test_form("stencil"), "device-heap,lanes", WORDS("6 3")),
                         "device-heap"));
}

Test(device_heap, a_program_without_bangs_is_left_alone) {
  TestForm form = test_form("dot");
  TestOptimized optimized = test_optimize(form.path, "device-heap,lanes");
  cr_expect_str_eq(test_read(optimized.path), test_read(form.path));
}

static TestOptimized optimized_with_change(const char* old, const char* replacement) {
  TestForms forms = test_stored_forms("empty_bang");
  const char* text = test_replace(test_read(forms.items[0].path), old, replacement);
  TestOptimized optimized = test_optimize(test_temporary("changed.c", text), "device-heap,lanes");
  cr_expect_eq(test_applied(optimized, "device-heap"), 0);
  cr_expect(!strstr(test_read(optimized.path), "bendopt_mirror"));
  return optimized;
}

Test(device_heap, refuses_a_runtime_that_waits_in_another_way) {
  TestOptimized optimized = optimized_with_change("cuCtxSynchronize()", "cuStreamSynchronize(0)");
  cr_expect(test_remarked(optimized, "device-heap", "calls cuStreamSynchronize"), "%s",
            optimized.remarks);
}

Test(device_heap, refuses_a_runtime_that_starts_a_bang_in_another_way) {
  TestOptimized optimized = optimized_with_change("ring_push(H, 0, task)", "ring_push(H, 1, task)");
  cr_expect(test_remarked(optimized, "device-heap", "`bangs`"), "%s", optimized.remarks);
}
