// The test support itself: a fault here would let other tests pass unseen.
#include "support/support.h"

Test(support, captures_streams_and_status) {
  TestSetting setting = {.input = "in", .environment = WORDS("WORD=set")};
  TestOutcome outcome = test_run_with(WORDS("sh", "-c", "cat; echo $WORD >&2; exit 3"), setting);
  cr_expect_str_eq(outcome.out, "in");
  cr_expect_str_eq(outcome.err, "set\n");
  cr_expect_eq(outcome.status, 3);
  cr_expect_not(outcome.timed_out);
}

Test(support, ends_a_command_that_hangs) {
  TestOutcome outcome = test_run_with(WORDS("sleep", "100"), (TestSetting){.seconds = 1});
  cr_expect(outcome.timed_out);
  cr_expect_neq(outcome.status, 0);
}

Test(support, caches_builds_by_content_and_flags) {
  const char* text = "int main(void) { return CODE; }\n";
  const char* four = test_build(test_temporary("a.c", text), WORDS("-DCODE=4"));
  const char* five = test_build(test_temporary("a.c", text), WORDS("-DCODE=5"));
  cr_expect_str_eq(four, test_build(test_temporary("b.c", text), WORDS("-DCODE=4")));
  cr_expect_eq(test_run(WORDS(four)).status, 4);
  cr_expect_eq(test_run(WORDS(five)).status, 5);
}
