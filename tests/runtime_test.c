// The test runtime and the stored parts, without bendopt: other suites take them for granted.
#include <string.h>

#include "support/support.h"

static void expect_everywhere(const char* fixture, const char* arguments, const char* expected) {
  TestForms forms = test_forms(fixture);
  FOR_EACH(form, forms) {
    const char* binary = test_build(form.path, NO_WORDS);
    for (int threads = 1; threads <= 4; threads *= 4) {
      TestOutcome outcome = test_run_threads(form, binary, threads, arguments);
      cr_expect(outcome.status == 0 && string_is(outcome.out, expected),
                "%s on %d threads: %s%s, not %s", form.label, threads, outcome.out, outcome.err,
                expected);
    }
  }
}

Test(runtime, workloads_print_their_known_hashes) {
  static const char* const hashes[][2] = {
      {"dot", "1049812029\n"},        {"gemv", "4151262332\n"},      {"saxpy", "2042817109\n"},
      {"matmul", "3022052576\n"},     {"orbit", "2932544043\n"},     {"stencil", "3242650470\n"},
      {"plasma", "3575559393\n"},     {"empty_bang", "280030169\n"}, {"tree_drop", "3048268984\n"},
      {"tree_owned", "3048268984\n"},
  };
  for (size_t i = 0; i < sizeof hashes / sizeof hashes[0]; i++)
    expect_everywhere(hashes[i][0], "6 3", hashes[i][1]);
}

Test(runtime, twins_print_what_their_workloads_do) {
  Strings workloads = WORDS("dot", "gemv", "saxpy", "matmul");
  FOR_EACH(workload, workloads) {
    const char* source = string_format("fixtures/twins/%s.c", workload);
    const char* twin = test_build(source, WORDS("-ffp-contract=off"));
    expect_everywhere(workload, "5 4", test_run_ok(WORDS(twin, "5", "4")).out);
  }
}

// With Bend at hand this also shows a stored part that is out of date.
Test(runtime, all_forms_of_a_program_agree) {
  Strings fixtures = WORDS("mask_cells", "mask_control", "mask_handles", "mask_shared",
                           "mask_strides", "vector_overlaps", "vector_sums");
  FOR_EACH(fixture, fixtures) {
    TestForm form = test_form(fixture);
    const char* first = test_run_threads(form, test_build(form.path, NO_WORDS), 1, "1 7").out;
    cr_expect(string_ends(first, "done\n"), "%s: %s", form.label, first);
    expect_everywhere(fixture, "1 7", first);
  }
}

Test(runtime, every_stored_part_has_its_program) {
  Strings parts = test_glob("fixtures/emitted/*");
  cr_assert(parts.count);
  FOR_EACH(part, parts) {
    const char* name = string_split(strrchr(part, '/'), "/.").items[0];
    cr_expect(test_exists(string_format("fixtures/programs/%s.bend", name)), "%s is stale", part);
  }
}

Test(runtime, threads_do_not_race) {
  Strings fixtures = WORDS("tree_drop", "mask_shared");
  FOR_EACH(fixture, fixtures) {
    TestForm form = test_form(fixture);
    TestOutcome plain = test_run_threads(form, test_build(form.path, NO_WORDS), 1, "9 4");
    const char* checked = test_build(form.path, WORDS("-O1", "-fsanitize=thread"));
    test_expect_same(plain, test_run_threads(form, checked, 4, "9 4"), form.label);
  }
}
