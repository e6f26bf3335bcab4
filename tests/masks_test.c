// Programs whose output changes if a mask is wrongly removed or a loop wrongly reordered, before
// and after each array pass and all passes together.
#include <criterion/criterion.h>
#include <criterion/parameterized.h>

#include "support/support.h"

typedef struct {
  const char* fixture;
  const char* runs;   // arguments, with a comma between runs
  const char* passes; // those that must apply
} Sample;

#define TRIALS "1 9,2026 8"
#define WORKLOAD "2 3,6 3,9 2"
#define MASK_PASSES "hoist-masks,strip-masks"
#define ARRAY_PASSES MASK_PASSES ",vectorize"

static const Sample samples[] = {
    {"mask_strides", TRIALS, MASK_PASSES},
    {"mask_cells", "1 8", MASK_PASSES},
    {"mask_control", TRIALS, MASK_PASSES},
    {"mask_handles", TRIALS, MASK_PASSES},
    {"mask_shared", TRIALS, ARRAY_PASSES},
    {"vector_overlaps", TRIALS, ARRAY_PASSES},
    {"vector_sums", TRIALS, ARRAY_PASSES},
    {"short_loops", "0 999,1 99,2 99,3 999,4 99", MASK_PASSES},
    {"loop_errors", "0 4999,0 5000,1 47,1 48,2 99,2 100,3 0", MASK_PASSES},
    {"dot", WORKLOAD ",13 3", ARRAY_PASSES},
    {"gemv", WORKLOAD, ARRAY_PASSES},
    {"saxpy", WORKLOAD ",0 5,13 3", ARRAY_PASSES},
    {"matmul", "0 1,5 2", ARRAY_PASSES},
    {"stencil", WORKLOAD, MASK_PASSES},
    {"plasma", "6 3,17 2", MASK_PASSES},
};
enum { SAMPLE_COUNT = sizeof samples / sizeof samples[0] };

// Parameters cross into each test's own process, so they are indices and not pointers.
static struct criterion_test_params each_sample(void) {
  static int indices[SAMPLE_COUNT];
  for (int i = 0; i < SAMPLE_COUNT; i++) indices[i] = i;
  return cr_make_param_array(int, indices, SAMPLE_COUNT);
}

static void check(Sample sample, const char* passes) {
  Strings asked = string_split(passes ? passes : ARRAY_PASSES, ",");
  Strings required = string_split(sample.passes, ",");
  TestForms forms = test_forms(sample.fixture);
  FOR_EACH(form, forms) {
    TestOptimized optimized = test_compare(form, passes, string_split(sample.runs, ","));
    FOR_EACH(pass, asked) {
      if (strings_have(required, pass))
        cr_expect(test_applied(optimized, pass), "%s: %s did not apply", form.label, pass);
    }
  }
}

ParameterizedTestParameters(masks, hoist_masks) { return each_sample(); }
ParameterizedTest(const int* index, masks, hoist_masks) { check(samples[*index], "hoist-masks"); }

ParameterizedTestParameters(masks, strip_masks) { return each_sample(); }
ParameterizedTest(const int* index, masks, strip_masks) { check(samples[*index], "strip-masks"); }

ParameterizedTestParameters(masks, vectorize) { return each_sample(); }
ParameterizedTest(const int* index, masks, vectorize) {
  check(samples[*index], "strip-masks,vectorize");
}

ParameterizedTestParameters(masks, default_passes) { return each_sample(); }
ParameterizedTest(const int* index, masks, default_passes) { check(samples[*index], NULL); }

// Case by case, so that a pass can't give up on one kind of loop unnoticed. Only the named layout
// keeps the names of defs.
static void expect_remarks(const char* fixture, const char* pass, const char* cases) {
  TestForms forms = test_forms(fixture);
  Strings names = string_split(cases, " ");
  FOR_EACH(form, forms) {
    if (form.is_numbered) continue;
    TestOptimized optimized = test_optimize(form.path, NULL);
    FOR_EACH(name, names) {
      cr_expect(test_applied_to(optimized, pass, name), "%s: %s skipped %s", form.label, pass,
                name);
    }
  }
}

Test(masks, every_kind_of_affine_loop_is_stripped) {
  expect_remarks(
      "mask_strides", "strip-masks",
      "unit_stride zero_stride negative_stride odd_stride huge_stride runtime_stride scaled_index "
      "shifted_index countdown_index opposite_strides neighbours fetch_ahead nat_index");
  expect_remarks("mask_cells", "strip-masks",
                 "pair_cells padded_cells nat_cells boxed_cells boxed_pair_cells atomic_cells");
  expect_remarks("mask_control", "strip-masks",
                 "early_exit conditional_read conditional_write inner_row segment_loop");
  expect_remarks("mask_handles", "strip-masks", "helper_chain permuted_and_back");
  expect_remarks("mask_shared", "strip-masks", "same_index runtime_distance write_read_back");
}

Test(masks, unbounded_indices_get_a_hoisted_mask) {
  expect_remarks("mask_control", "hoist-masks", "gathered_index quadratic_index geometric_index");
}

Test(masks, every_kind_of_vector_loop_is_taken) {
  expect_remarks("mask_shared", "vectorize", "same_index runtime_distance");
  expect_remarks("vector_overlaps", "vectorize", "in_place dead_read stored_then_read");
  expect_remarks("vector_sums", "vectorize",
                 "rotating_four rotating_eight independent_alike product_sum multiply_add");
}

// If an index past the end lands one cell too far, every case must print something else.
// Otherwise a case that never wraps would pass whatever became of its masks.
Test(masks, every_case_depends_on_its_masks) {
  for (int i = 0; i < SAMPLE_COUNT; i++) {
    if (!string_starts(samples[i].fixture, "mask_") &&
        !string_starts(samples[i].fixture, "vector_"))
      continue;
    TestForm form = test_form(samples[i].fixture);
    const char* broken = test_replace(test_read(form.path), "return ((u32)index &",
                                      "return (((u32)index + ((u32)index >= elements)) &");
    const char* binary = test_build(test_temporary("broken.c", broken), WORDS("-O1"));
    TestOutcome wrong = test_run_threads(form, binary, 1, "1 7");
    TestOutcome right = test_run_threads(form, test_build(form.path, NO_WORDS), 1, "1 7");
    cr_assert(wrong.status == 0 && right.status == 0, "%s", form.label);
    Strings wrong_lines = string_split(wrong.out, "\n"), lines = string_split(right.out, "\n");
    FOR_EACH(line, lines) {
      cr_expect(string_is(line, "done") || !strings_have(wrong_lines, line), "%s: %s", form.label,
                line);
    }
  }
}
