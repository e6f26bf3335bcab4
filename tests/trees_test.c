// flatten-forks and simd-leaves: the same output on one thread and several, and the right remarks.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "support/ledger.h"
#include "support/support.h"

#define FLATTEN "flatten-forks"
#define SIMD "simd-leaves"
#define BOTH FLATTEN "," SIMD

// Depths below a gang, of exactly one, and of many. Odd and even seeds take different paths.
#define DEPTHS "0 1,1 2,2 3,3 4,4 7,5 2,6 1,9 3,14 8"

typedef struct {
  const char* fixture;
  const char* runs; // arguments, with a comma between runs
  int flattened, in_lanes;
} Sample;

static const Sample samples[] = {
    {"lane_arithmetic", DEPTHS ",16 2026", 5, 5},
    {"lane_control", DEPTHS, 5, 5},
    {"lane_trees", DEPTHS, 4, 4},
    {"lane_arrays", DEPTHS, 4, 4},
    {"lane_errors", "0 47,0 48,1 47,2 42,2 43", 3, 3},
    {"lane_missed", "0 1,3 2,9 3", 2, 0},
    {"kernel_joins", DEPTHS, 4, 4},
    {"kernel_shared", "0 2,3 2,11 3", 3, 0},
    {"orbit", "0 1,6 3", 1, 1},
    {"empty_bang", "0 1,6 3,19 2", 1, 1},
    {"hash_sum", "0 1,4 4294967290,21 9", 1, 1},
    {"fractal", "0 9,3 0,7 300", 1, 1},
    {"nbody", "0 9,3 0,10 200", 1, 1},
    {"stencil", "2 3,6 3,9 2", 1, 1},
    {"plasma", "6 3,17 2", 1, 1},
};
enum { SAMPLE_COUNT = sizeof samples / sizeof samples[0] };

static Strings runs_of(const char* runs) { return string_split(runs, ","); }

static bool has_lanes(void) {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

ParameterizedTestParameters(trees, both_passes_keep_the_output) {
  static int indices[SAMPLE_COUNT];
  for (int i = 0; i < SAMPLE_COUNT; i++) indices[i] = i;
  return cr_make_param_array(int, indices, SAMPLE_COUNT);
}

ParameterizedTest(const int* index, trees, both_passes_keep_the_output) {
  Sample sample = samples[*index];
  if (!has_lanes()) test_note("this CPU has no AVX2, so only the scalar code runs");
  TestForms forms = test_forms(sample.fixture);
  FOR_EACH(form, forms) {
    TestOptimized optimized = test_compare(form, BOTH, runs_of(sample.runs));
    // Bend 2.0.36's U32.pow recurses, so the tree that calls it needs the stack.
    int left = form.is_numbered && test_count(test_read(form.path), "FID_U32_POW") > 0;
    cr_expect_geq(test_applied(optimized, FLATTEN), sample.flattened - left, "%s:\n%s", form.label,
                  optimized.remarks);
    cr_expect_geq(test_applied(optimized, SIMD), sample.in_lanes - left, "%s:\n%s", form.label,
                  optimized.remarks);
  }
}

Test(trees, each_pass_works_alone) {
  TestForms forms = test_forms("lane_trees");
  FOR_EACH(form, forms) {
    TestOptimized flat = test_compare(form, FLATTEN, runs_of(DEPTHS));
    cr_expect_eq(test_applied(flat, FLATTEN), 4, "%s", form.label);
    cr_expect_eq(test_count(test_read(flat.path), "bendopt_simd"), 0);
    cr_expect_eq(test_applied(test_compare(form, SIMD, runs_of(DEPTHS)), SIMD), 4, "%s",
                 form.label);
  }
}

Test(trees, the_default_passes_include_both) {
  TestOptimized optimized = test_compare(test_form("lane_arrays"), NULL, runs_of(DEPTHS));
  cr_expect_eq(test_applied(optimized, FLATTEN), 4);
  cr_expect_eq(test_applied(optimized, SIMD), 4);
}

Test(trees, builds_without_vectors) {
  TestForm form = test_form("lane_control");
  test_compare_file(form, test_optimize(form.path, BOTH).path, WORDS("-DBENDOPT_SIMD=0"),
                    runs_of("3 1,9 2"));
}

Test(trees, a_build_for_a_cpu_with_fma_rounds_the_same) {
  if (!has_lanes()) cr_skip_test("this CPU has no AVX2");
  TestForm form = test_form("nbody");
  test_compare_file(form, test_optimize(form.path, BOTH).path, WORDS("-march=native"),
                    runs_of("8 300"));
}

Test(trees, lanes_that_are_off_touch_nothing_undefined) {
  TestForm form = test_form("lane_arrays");
  test_compare_file(form, test_optimize(form.path, BOTH).path,
                    WORDS("-O1", "-fsanitize=undefined", "-fsanitize-trap=undefined"),
                    runs_of("3 1,7 2"));
}

Test(trees, clang_14_builds_the_same) {
  if (!test_which("clang-14")) cr_skip_test("clang-14 is not installed");
  Strings fixtures = WORDS("lane_arithmetic", "lane_arrays");
  FOR_EACH(fixture, fixtures) {
    TestForm form = test_form(fixture);
    const char* before = test_build(form.path, NO_WORDS);
    const char* after = test_build_by("clang-14", test_optimize(form.path, BOTH).path, NO_WORDS);
    test_expect_same(test_run_threads(form, before, 1, "12 5"),
                     test_run_threads(form, after, 1, "12 5"), form.label);
  }
}

// Leaf 5 is about to fail when its loop ends, and the lanes beside it would go on for days.
Test(trees, an_error_does_not_wait_for_other_lanes) {
  TestForms forms = test_forms("lane_errors");
  FOR_EACH(form, forms) {
    const char* binary = test_build(test_optimize(form.path, BOTH).path, NO_WORDS);
    TestOutcome overflow = test_run_threads(form, test_build(form.path, NO_WORDS), 1, "0 48");
    cr_expect_eq(overflow.status, 1, "%s", form.label);
    test_expect_same(overflow, test_run_threads(form, binary, 1, "1 48"), form.label);
  }
}

// Each gang that is run prints a dot.
static int count_gangs(TestForm form, int threads, const char* arguments) {
  const char* text = test_read(test_optimize(form.path, BOTH).path);
  text = test_replace(text, "bool is_done = ", "fputc('.', stderr); bool is_done = ");
  const char* binary = test_build(test_temporary("counted.c", text), NO_WORDS);
  return test_count(test_run_threads(form, binary, threads, arguments).err, ".");
}

Test(trees, a_small_tree_gets_gangs_for_every_thread) {
  if (!has_lanes()) cr_skip_test("this CPU has no AVX2");
  TestForms forms = test_forms("nbody");
  FOR_EACH(form, forms) {
    cr_expect_eq(count_gangs(form, 1, "7 9"), 1, "%s", form.label);
    cr_expect_geq(count_gangs(form, 4, "7 9"), 8, "%s", form.label);
    cr_expect_eq(count_gangs(form, 64, "5 9"), 0, "%s: one leaf a thread is better", form.label);
  }
}

Test(trees, gangs_that_lose_are_soon_left_out) {
  if (!has_lanes()) cr_skip_test("this CPU has no AVX2");
  TestForm form = test_form("lane_lonely");
  int tried = count_gangs(form, 1, "17 1");
  cr_expect(tried > 0 && tried < 400, "%d gangs for 131072 leaves", tried);
  test_compare(form, BOTH, runs_of("14 1"));
}

Test(trees, nothing_leaks) {
  Strings fixtures = WORDS("kernel_shared", "lane_trees", "lane_arrays");
  FOR_EACH(fixture, fixtures) {
    TestForm form = test_form(fixture);
    const char* paths[] = {form.path, test_optimize(form.path, BOTH).path};
    long live[2];
    for (int i = 0; i < 2; i++) {
      const char* binary = test_build(test_with_ledger(paths[i], ""), NO_WORDS);
      live[i] =
          test_read_ledger(test_run_threads(form, binary, 4, "9 2"), form.label).last_live_words;
    }
    cr_expect_eq(live[0], live[1], "%s", form.label);
  }
}

Test(trees, missed_trees_are_explained) {
  TestForms forms = test_forms("lane_missed");
  FOR_EACH(form, forms) {
    TestOptimized optimized = test_optimize(form.path, BOTH);
    cr_expect_eq(test_applied(optimized, SIMD), 0, "%s", optimized.remarks);
    Strings causes = WORDS("libm calls", "build or free data", "counts down");
    FOR_EACH(cause, causes) cr_expect(test_remarked(optimized, SIMD, cause), "%s", cause);
    cr_expect(test_remarked(optimized, FLATTEN, "needs Bend's stack"), "%s", optimized.remarks);
  }
}

Test(trees, stores_in_lanes_stand_behind_a_guard) {
  TestOptimized optimized = test_optimize(test_form("lane_arrays").path, BOTH);
  cr_expect_eq(test_count(optimized.remarks, "where their cells are apart"), 1, "%s",
               optimized.remarks);
}
