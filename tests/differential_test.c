// The generator of differential/. `make differential` is the long run.
#include "support/support.h"

static TestOutcome compare(const char* bendopt, const char* folder) {
  Strings compilers = test_compilers();
  if (!compilers.count) cr_skip_test("generated programs need Bend");
  return test_run_with(
      WORDS("python3", "-B", "differential/compare.py", "loops", "--count=4", "--alone=0",
            "--shrink=1", "--bendopt", bendopt, "--folder", folder),
      (TestSetting){.environment = WORDS(string_format("BEND=%s", compilers.items[0])),
                    .seconds = 900});
}

Test(differential, generator_and_shrinker) {
  test_run_ok(WORDS("python3", "-B", "differential/self_test.py"));
}

Test(differential, a_few_programs_stay_the_same) {
  TestOutcome outcome = compare(getenv("BENDOPT"), test_folder());
  cr_expect_eq(outcome.status, 0, "%s%s", outcome.out, outcome.err);
  cr_expect(strstr(outcome.out, "| Programs | 4 |"), "%s", outcome.out);
  cr_expect(strstr(outcome.out, "| `strip-masks` applied |"), "%s", outcome.out);
}

// This bendopt lets an index that runs past its array's end land one cell too far.
Test(differential, a_wrong_wrap_is_found_and_shrunk) {
  const char* script = "#!/bin/sh\n"
                       "\"$BENDOPT\" \"$@\" --passes=none || exit\n"
                       "sed -i -E 's/= blk_at\\((\\w+), (\\w+), 0\\)/= blk_at(\\1, \\2 + "
                       "(blk_at(\\1, \\2, 0) != \\2), 0)/' \"$3\"\n";
  const char* wrong = test_temporary("bendopt", script);
  const char* folder = test_folder();
  test_run_ok(WORDS("chmod", "+x", wrong));
  TestOutcome outcome = compare(wrong, folder);
  cr_expect_eq(outcome.status, 1, "%s%s", outcome.out, outcome.err);
  cr_expect_eq(test_glob(string_format("%s/*/loops_*.bend", folder)).count, 1, "%s", outcome.out);
}
