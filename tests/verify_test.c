// bendopt verify. To get a wrong program on demand, most tests use a compiler whose programs are
// shell scripts that depend on what is in the source.
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "ir/program.h"
#include "support/desk.h"
#include "support/support.h"
#include "support/vulkan.h"

static const char* const IS_OPTIMIZED = "grep -q 'define BENDOPT_PASS_' \"$source\"";

// The program is `wrong` where the shell `condition` holds for $source, and `right` elsewhere.
static void compiler_giving(TestDesk desk, const char* condition, const char* right,
                            const char* wrong) {
  test_desk_compiler(
      desk, "clang", 19,
      string_format("if %s; then cp '%s' \"$binary\"; else cp '%s' \"$binary\"; fi\n"
                    "chmod +x \"$binary\"",
                    condition, test_temporary("wrong", string_format("#!/bin/sh\n%s\n", wrong)),
                    test_temporary("right", string_format("#!/bin/sh\n%s\n", right))));
}

static const char* mismatch_of(TestDesk desk, const char* options) {
  TestOutcome outcome = test_desk_run(desk, "bendopt verify in.c %s", options);
  cr_expect_eq(outcome.status, 1, "%s%s", outcome.out, outcome.err);
  return outcome.out;
}

Test(verify, agrees_on_a_real_build) {
  TestDesk desk = test_desk("dot");
  TestOutcome outcome = test_desk_ok(desk, "bendopt verify in.c -- 6 3");
  cr_expect_str_empty(outcome.err);
  test_expect_holds(outcome.out, "in.c: same stdout, stderr and exit code (exited with code 0)\n");
  test_expect_holds(outcome.out, "strip-masks");
  test_expect_holds(outcome.out, "\nspeed-up: ");
  cr_expect_str_eq(test_desk_listing(desk), "in.c");
}

Test(verify, runs_both_under_one_name_with_the_same_input) {
  TestDesk desk = test_desk("dot");
  const char* echo = test_temporary(
      "echo.c", "#include <stdio.h>\n"
                "int main(int count, char** words) {\n"
                "  for (int i = 0; i < count; i++) fprintf(stderr, \"%s|\", words[i]);\n"
                "  return putchar(getchar()) != 'x';\n"
                "}\n");
  test_desk_compiler(desk, "clang", 19, string_format("clang-19 '%s' -o \"$binary\"", echo));
  TestOutcome outcome = test_desk_ok(desk, "echo x | bendopt verify in.c --stdin=- -- 'a b' -v");
  test_expect_holds(outcome.out, "(exited with code 0)");
  test_expect_holds(test_desk_ok(desk, "bendopt verify in.c").err, "both programs failed");
}

Test(verify, sees_each_kind_of_difference) {
  static const char* const cases[][2] = {
      {"echo 1; echo 3", "  stdout, line 2\n    before: 2\n    after:  3\n"},
      {"echo 1", "after:  (nothing more)\n"},
      {"echo 1; printf 2", "after:  2 (no newline)\n"},
      {"echo 1; echo 2; printf '\\033x\\n' >&2", "stderr, line 1\n    before: (nothing more)\n"
                                                 "    after:  \\x1bx\n"},
      {"echo 1; echo 2; exit 4", "before: exited with code 0\n    after:  exited with code 4\n"},
      {"echo 1; echo 2; kill -SEGV $$", "after:  was killed by SIGSEGV\n"},
      {"sleep 100", "after:  ran out of time\n"},
  };
  TestDesk desk = test_desk("dot");
  for (int i = 0; i < COUNT_OF(cases); i++) {
    compiler_giving(desk, IS_OPTIMIZED, "echo 1; echo 2", cases[i][0]);
    test_expect_holds(mismatch_of(desk, "--passes=strip-masks --time-limit=2"), cases[i][1]);
  }
}

Test(verify, an_error_that_two_threads_print_counts_once) {
  TestDesk desk = test_desk("dot");
  const char* twice = "printf 'note\\nbend: full\\nbend: full\\n' >&2; exit 1";
  compiler_giving(desk, IS_OPTIMIZED, twice, "printf 'note\\nbend: full\\n' >&2; exit 1");
  test_expect_holds(test_desk_ok(desk, "bendopt verify in.c --passes=strip-masks").out, "same");
  compiler_giving(desk, IS_OPTIMIZED, twice, "printf 'note\\nbend: deep\\n' >&2; exit 1");
  test_expect_holds(mismatch_of(desk, "--passes=strip-masks"), "after:  bend: deep\n");
  compiler_giving(desk, IS_OPTIMIZED, "printf 'note\\nnote\\n' >&2; exit 1",
                  "echo note >&2; exit 1");
  test_expect_holds(mismatch_of(desk, "--passes=strip-masks"), "stderr, line 2\n");
}

// A shell condition: $source has lines that in.c lacks, inside the definition called `name`.
static const char* changes_definition(TestDesk desk, const char* name) {
  const char *text = test_desk_read(desk, "in.c"), *error = NULL;
  Program* program = program_read("in.c", text, (int)strlen(text), NO_WORDS, &error);
  cr_assert_not_null(program, "%s", error);
  Range range = program_find(program, name)->range;
  int column, first = program_line(program, range.begin, &column);
  int last = program_line(program, range.end, &column);
  program_close(program);
  return string_format("diff -d in.c \"$source\" | awk '/^[0-9]/ && $0 + 0 >= %d && $0 + 0 < %d "
                       "{ found = 1 } END { exit !found }'",
                       first, last);
}

Test(verify, finds_the_pass_and_the_definition) {
  TestDesk desk = test_desk("vector_sums");
  const cJSON* report =
      test_json(test_desk_ok(desk, "bendopt in.c --passes=strip-masks --report=-").out);
  Strings changed = {0};
  const cJSON* remark;
  cJSON_ArrayForEach(remark,
                     cJSON_GetObjectItem(cJSON_GetObjectItem(report, "passes")->child, "remarks")) {
    if (string_is(cJSON_GetObjectItem(remark, "kind")->valuestring, "applied"))
      LIST_PUSH(&changed, cJSON_GetObjectItem(remark, "symbol")->valuestring);
  }
  cr_assert_gt(changed.count, 2);
  const char* culprit = changed.items[changed.count / 2];
  const char* condition =
      string_format("grep -q 'define BENDOPT_PASS_STRIP_MASKS' \"$source\" && %s",
                    changes_definition(desk, culprit));
  compiler_giving(desk, condition, "echo 1", "echo 2");
  const char* verdict = mismatch_of(desk, "--passes=hoist-masks,strip-masks,vectorize");
  test_expect_holds(verdict, "to blame: pass strip-masks, in definition ");
  test_expect_holds(verdict, string_format("(%s, in.c:", culprit));
  test_expect_holds(verdict, "--skip=strip-masks");
}

Test(verify, names_passes_that_fail_only_together) {
  TestDesk desk = test_desk("dot");
  compiler_giving(desk, "[ $(grep -c 'define BENDOPT_PASS_\\(STRIP\\|VECTOR\\)' \"$source\") = 2 ]",
                  "echo 1", "echo 2");
  test_expect_holds(mismatch_of(desk, "--passes=hoist-masks,strip-masks,vectorize"),
                    "to blame: pass vectorize (together with strip-masks)");
}

Test(verify, compares_an_optimized_file_with_its_original) {
  TestDesk desk = test_desk("dot");
  compiler_giving(desk, IS_OPTIMIZED, "echo 1", "echo 2");
  test_desk_ok(desk, "bendopt in.c -o in.c --passes=strip-masks");
  test_expect_holds(mismatch_of(desk, "--passes=none"), "to blame: pass strip-masks");
}

Test(verify, refuses_a_reference_that_proves_nothing) {
  TestDesk desk = test_desk("dot");
  compiler_giving(desk, "false", "echo $$", "");
  test_expect_error(test_desk_run(desk, "bendopt verify in.c"), "change from run to run");
  compiler_giving(desk, "false", "sleep 100", "");
  test_expect_error(test_desk_run(desk, "bendopt verify in.c --time-limit=0.2"),
                    "did not end within 0.2 s");
}

Test(verify, runs_on_the_device_for_cuda) {
  TestDesk desk = test_desk("orbit");
  const char* verify = string_format(
      "CUDA_HOME='%s/mock-cuda' bendopt verify in.c --passes=device-heap,batch-poll -- 3 1",
      test_absolute(getenv("BUILD")));
  test_expect_holds(test_desk_ok(desk, "MOCK_CUDA_LOG=log %s", verify).out, "(exited with code 0)");
  test_expect_holds(test_desk_read(desk, "log"), "launch bend_dev");
  cr_expect_null(strstr(test_desk_read(desk, "log"), "managed"));
  test_expect_error(test_desk_run(desk, "MOCK_CUDA_DEVICES=0 %s", verify), "found no GPU");
}

Test(verify, compares_vulkan_with_the_cpu_and_flags_libm) {
  test_need_slangc();
  TestDesk desk = test_desk("matmul");
  test_desk_ok(desk, "sed -i 's/f32_rewrap(f32_unbox(/f32_rewrap(sin(1.0f) + f32_unbox(/' in.c");
  const char* record = "echo \"$*\" >>runs";
  compiler_giving(desk, IS_OPTIMIZED, record, record);
  TestOutcome outcome =
      test_desk_ok(desk, "bendopt verify in.c --target=vulkan --passes=vulkan -- +RTS --gpu 1GB");
  test_expect_holds(outcome.err, "warning: in.c: not comparable bit for bit: ");
  test_expect_holds(test_desk_read(desk, "runs"), "+RTS --gpu 1GB +RTS --gpu off -RTS\n"
                                                  "+RTS --gpu on -RTS +RTS --gpu 1GB\n");
}

Test(verify, takes_a_square_root_on_vulkan_as_exact) {
  test_need_slangc();
  TestDesk desk = test_desk("nbody");
  compiler_giving(desk, IS_OPTIMIZED, "echo 1", "echo 1");
  cr_expect_str_empty(test_desk_ok(desk, "bendopt verify in.c --target=vulkan").err);
}
