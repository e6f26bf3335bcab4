// The paging without Bend and without CUDA: tests/paging/scenes.c checks it against a model.

#include <criterion/criterion.h>
#include <signal.h>

#include "support/support.h"

static TestOutcome play(const char* scene) {
  const char* binary = string_format("%s/scenes", test_folder());
  test_run_ok(WORDS("clang-19", "-std=c11", "-D_GNU_SOURCE", "-O1", "-I.", "-fsanitize=undefined",
                    "-fsanitize-trap=undefined", "tests/paging/scenes.c", "-lpthread", "-o",
                    binary));
  return test_run(WORDS(binary, scene));
}

static void expect_to_hold(const char* scene) {
  TestOutcome outcome = play(scene);
  cr_expect_eq(outcome.status, 0, "%s ended with %d: %s", scene, outcome.status, outcome.err);
}

Test(paging, moves_arrays_in_bulk_and_only_one_way) { expect_to_hold("bulk"); }
Test(paging, fetches_nothing_that_was_never_allocated) { expect_to_hold("fresh"); }
Test(paging, steady_rounds_take_no_faults) { expect_to_hold("steady"); }
Test(paging, threads_may_touch_a_page_at_once) { expect_to_hold("threads"); }
Test(paging, system_calls_may_be_given_heap_addresses) { expect_to_hold("files"); }
Test(paging, a_system_call_may_outlast_turns) { expect_to_hold("waiting"); }
Test(paging, the_programs_handler_gets_other_faults) { expect_to_hold("handler"); }
Test(paging, other_faults_still_end_the_program) {
  cr_expect_eq(play("crash").status, 128 + SIGSEGV);
}
