// The loop passes on the device, run by the mock CUDA driver, against the original on the CPU.
#include "support/gpu.h"
#include "support/support.h"

// Each pair is the last run that ends well and the first that overflows. In the last three, loops
// would go on for hours if a poll were lost.
#define ERROR_RUNS "0 4999,0 5000,1 47,1 48,2 99,2 100,3 5000,4 5000,5 5000"

static void check(const char* fixture, const char* passes, const char* runs) {
  TestForms forms = test_forms(fixture);
  FOR_EACH(form, forms) {
    Strings flags = WORDS("--target=cuda", string_format("--passes=device-heap,%s", passes));
    TestOptimized optimized = test_optimize_with(form.path, flags);
    Strings asked = string_split(passes, ",");
    FOR_EACH(pass, asked) {
      cr_expect(test_applied(optimized, pass), "%s: %s did not apply", form.label, pass);
    }
    test_mock_compare(form, test_mock_build(optimized.path), string_split(runs, ","), NO_WORDS);
  }
}

#define LOOP_PASSES "hoist-masks,strip-masks,batch-poll"
#define VECTOR_PASSES LOOP_PASSES ",vectorize"

Test(polls, an_error_stops_batched_loops) { check("loop_errors", "batch-poll", ERROR_RUNS); }
Test(polls, an_error_stops_stripped_loops) { check("loop_errors", LOOP_PASSES, ERROR_RUNS); }

// The trials include step counts just under, at and over one and two blocks.
Test(polls, batching_keeps_every_step) { check("mask_strides", "batch-poll", "1 8"); }
Test(polls, batching_keeps_exits_and_nests) { check("mask_control", "batch-poll", "1 8"); }

Test(polls, strides_with_all_loop_passes) { check("mask_strides", VECTOR_PASSES, "1 8"); }
Test(polls, control_with_all_loop_passes) { check("mask_control", VECTOR_PASSES, "1 8"); }
Test(polls, cells_with_all_loop_passes) { check("mask_cells", LOOP_PASSES, "1 6"); }
Test(polls, aliases_with_all_loop_passes) { check("mask_shared", VECTOR_PASSES, "1 8"); }
Test(polls, overlaps_with_all_loop_passes) { check("vector_overlaps", VECTOR_PASSES, "1 8"); }
Test(polls, sums_with_all_loop_passes) { check("vector_sums", VECTOR_PASSES, "1 8"); }

// Shows that those last runs test something.
Test(polls, without_a_poll_the_loops_go_on) {
  TestForm form = test_form("loop_errors");
  const char* deaf = test_replace(test_read(form.path), "if (err_seen(e.mem)) return 0; }", "}");
  const char* binary = test_mock_build(test_temporary("deaf.c", deaf));
  Strings command = test_command(form, binary, WORDS("--gpu", "1GB"), "4 5000");
  cr_expect(test_run_with(command, (TestSetting){.seconds = 2}).timed_out);
}
