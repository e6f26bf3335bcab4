// Programs with a `!` give on lavapipe what they give on the CPU, with the validation layers
// silent.
#include <stdlib.h>
#include <string.h>

#include "support/support.h"
#include "support/vulkan.h"

TestSuite(vulkan, .init = test_need_vulkan);

static void expect_same_on_lavapipe(TestForm form, TestOptimized optimized, Strings runs) {
  const char* original = test_build(form.path, NO_WORDS);
  const char* binary = test_vulkan_build(optimized.path);
  FOR_EACH(arguments, runs) {
    const char* label = string_format("%s, `%s` on lavapipe", form.label, arguments);
    Strings command = test_command(form, binary, WORDS("--gpu", "1GB"), arguments);
    TestVulkanRun run = test_vulkan_run(command, NO_WORDS);
    if (run.outcome.status == 1 && strstr(run.outcome.err, "cut a long loop short")) {
      test_note("%s: this lavapipe can't run loops that long; see mk/vulkan.mk", label);
      continue;
    }
    TestOutcome before = test_run_threads(form, original, 1, arguments);
    test_expect_same(before, run.outcome, label);
    cr_expect(before.status != 0 || run.dispatches > 0, "%s dispatched nothing", label);
  }
}

// With the target's default passes. `pass` must have applied.
static void check(const char* fixture, const char* pass, Strings runs) {
  TestForms forms = test_forms(fixture);
  if (forms.count == 0) cr_skip_test("%s needs Bend", fixture);
  FOR_EACH(form, forms) {
    TestOptimized optimized = test_vulkan_optimize(form.path, NO_WORDS);
    cr_expect(test_applied(optimized, pass), "%s: %s did not apply", form.label, pass);
    expect_same_on_lavapipe(form, optimized, runs);
  }
}

// Each of these is a dozen programs in one kernel, which lavapipe takes minutes to compile.
static void check_large(const char* fixture, const char* pass, Strings runs) {
  if (!getenv("TEST_SLOW")) {
    test_note("%s runs on lavapipe only with TEST_SLOW=1; translating it only", fixture);
    cr_expect(test_applied(test_vulkan_optimize(test_form(fixture).path, NO_WORDS), pass));
    return;
  }
  check(fixture, pass, runs);
}

// Everything on Bend's own kernel.
static void check_plain(const char* fixture, Strings runs) {
  TestForms forms = test_forms(fixture);
  FOR_EACH(form, forms) {
    Strings flags = WORDS("--passes=device-heap,vulkan");
    expect_same_on_lavapipe(form, test_vulkan_optimize(form.path, flags), runs);
  }
}

Test(vulkan, empty_bang) { check("empty_bang", "leaf-kernel", WORDS("6 3", "0 2", "16 1")); }
Test(vulkan, matmul) { check("matmul", "hoist-masks", WORDS("4 2")); }
Test(vulkan, orbit) { check("orbit", "batch-poll", WORDS("6 3")); }
Test(vulkan, plasma) { check("plasma", "spread", WORDS("6 3", "17 1")); }
Test(vulkan, stencil) { check("stencil", "spread", WORDS("6 3", "9 1")); }
Test(vulkan, tree_drop) { check("tree_drop", "parallel-sink", WORDS("6 3", "14 2")); }
Test(vulkan, tree_owned) { check("tree_owned", "vulkan", WORDS("6 3")); }

Test(vulkan, fractal) { check("fractal", "vulkan", WORDS("5 60")); }
Test(vulkan, nbody) { check("nbody", "vulkan", WORDS("5 20")); }

Test(vulkan, plain_arrays) { check_plain("plasma", WORDS("6 3")); }
Test(vulkan, plain_trees) { check_plain("tree_drop", WORDS("10 2")); }

Test(vulkan, heap_handover) {
  check("heap_handover", "device-heap", WORDS("0 12", "1 12", "2 12", "3 8", "4 16", "5 10"));
}

Test(vulkan, loop_errors) {
  check("loop_errors", "batch-poll", WORDS("0 4999", "0 5000", "1 47", "1 48", "2 99", "2 100"));
}

Test(vulkan, kernel_bare) { check("kernel_bare", "vulkan", WORDS("")); }
Test(vulkan, kernel_constants) { check("kernel_constants", "leaf-kernel", WORDS("3 1")); }
Test(vulkan, kernel_errors) { check("kernel_errors", "leaf-kernel", WORDS("0 6", "1 6", "2 6")); }
Test(vulkan, kernel_heap) { check("kernel_heap", "leaf-kernel", WORDS("7 2")); }
Test(vulkan, kernel_joins) { check("kernel_joins", "leaf-kernel", WORDS("6 1")); }
Test(vulkan, kernel_missed) { check("kernel_missed", "vulkan", WORDS("5 1")); }
Test(vulkan, kernel_nested) { check("kernel_nested", "leaf-kernel", WORDS("3 4")); }
Test(vulkan, kernel_shared) { check("kernel_shared", "leaf-kernel", WORDS("6 2")); }
Test(vulkan, kernel_steps) { check("kernel_steps", "spread", WORDS("40 1")); }
Test(vulkan, kernel_wrappers) { check("kernel_wrappers", "leaf-kernel", WORDS("6 2")); }

Test(vulkan, mask_cells) { check_large("mask_cells", "hoist-masks", WORDS("1 4")); }
Test(vulkan, mask_control) { check_large("mask_control", "hoist-masks", WORDS("1 4")); }
Test(vulkan, mask_handles) { check_large("mask_handles", "hoist-masks", WORDS("1 4")); }
Test(vulkan, mask_shared) { check_large("mask_shared", "hoist-masks", WORDS("1 4")); }
Test(vulkan, mask_strides) { check_large("mask_strides", "strip-masks", WORDS("1 4")); }
Test(vulkan, vector_overlaps) { check_large("vector_overlaps", "hoist-masks", WORDS("1 4")); }
Test(vulkan, vector_sums) { check_large("vector_sums", "hoist-masks", WORDS("1 4")); }
Test(vulkan, lane_arrays) { check_large("lane_arrays", "vulkan", WORDS("6 1")); }
Test(vulkan, lane_trees) { check_large("lane_trees", "vulkan", WORDS("6 1")); }
Test(vulkan, sink_owners) { check_large("sink_owners", "parallel-sink", WORDS("14 0", "14 3")); }
Test(vulkan, sink_places) { check_large("sink_places", "parallel-sink", WORDS("14 0", "14 3")); }
Test(vulkan, sink_shapes) { check_large("sink_shapes", "parallel-sink", WORDS("14 0", "14 3")); }
