#include "support/programs.h"

#include <criterion/criterion.h>

#include "support/files.h"

enum { CRASHED = 126 }; // this status and those above it: not started, or ended by a signal

const char* test_build_by(const char* compiler, const char* path, Strings flags) {
  const char* key = string_format("%s %s\n%s", compiler, strings_join(flags, " "), test_read(path));
  const char* binary = test_cache_path(key, "program");
  if (test_exists(binary)) return binary;
  const char* made = string_format("%s/program", test_folder());
  Strings line = WORDS(compiler, "-std=c11", "-O3", path, "-o", made, "-lpthread", "-lm");
  test_run_ok(test_concat(line, flags));
  test_keep(made, binary);
  return binary;
}

const char* test_build(const char* path, Strings flags) {
  return test_build_by("clang-19", path, flags);
}

Strings test_command(TestForm form, const char* binary, Strings runtime_flags,
                     const char* arguments) {
  if (!form.is_numbered && runtime_flags.count)
    runtime_flags = test_concat(test_concat(WORDS("+RTS"), runtime_flags), WORDS("-RTS"));
  return test_concat(test_concat(WORDS(binary), runtime_flags), string_split(arguments, " "));
}

TestOutcome test_run_threads(TestForm form, const char* binary, int threads,
                             const char* arguments) {
  Strings flags = WORDS("--threads", string_format("%d", threads));
  return test_run(test_command(form, binary, flags, arguments));
}

void test_expect_same(TestOutcome before, TestOutcome after, const char* label) {
  cr_expect(before.status < CRASHED, "%s: the original %s (%d): %.500s", label,
            before.timed_out ? "hung" : "crashed", before.status, before.err);
  cr_expect(before.status == after.status && string_is(before.out, after.out) &&
                string_is(before.err, after.err),
            "%s:\nbefore, exit %d:\n%.2000s%.500s\nafter, exit %d%s:\n%.2000s%.2000s", label,
            before.status, before.out, before.err, after.status,
            after.timed_out ? " (timed out)" : "", after.out, after.err);
}

void test_compare_file(TestForm form, const char* optimized, Strings flags, Strings runs) {
  const char* original = test_build(form.path, NO_WORDS);
  const char* changed = test_build(optimized, flags);
  FOR_EACH(arguments, runs) {
    TestOutcome before = test_run_threads(form, original, 1, arguments);
    cr_expect(*before.out || *before.err, "%s printed nothing for `%s`", form.label, arguments);
    for (int threads = 1; threads <= 4; threads *= 4) {
      const char* label = string_format("%s as %s, `%s` on %s", form.label, optimized, arguments,
                                        plural(threads, "thread"));
      test_expect_same(before, test_run_threads(form, changed, threads, arguments), label);
    }
  }
}

TestOptimized test_compare(TestForm form, const char* passes, Strings runs) {
  TestOptimized optimized = test_optimize(form.path, passes);
  test_compare_file(form, optimized.path, NO_WORDS, runs);
  return optimized;
}
