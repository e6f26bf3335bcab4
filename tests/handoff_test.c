// The hand-off to Bend and to clang, and how tools are run.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "support/desk.h"
#include "support/support.h"
#include "toolchain/process.h"

static const char* const BUILD = "bendopt in.c --passes=none -o prog";
static const char* const RECORD = "echo \"${0##*/} $*\" >\"$binary\"";
static const char* const DOT_HASH = "1049812029\n";

Test(handoff, builds_a_program_that_works) {
  TestDesk desk = test_desk("dot");
  TestOutcome built = test_desk_ok(desk, "bendopt in.c -o 'my prog; $x'");
  cr_expect_str_empty(built.err);
  cr_expect_str_eq(test_desk_listing(desk), "in.c my prog; $x");
  cr_expect_str_eq(test_desk_ok(desk, "'./my prog; $x' 6 3").out, DOT_HASH);
}

Test(handoff, runs_the_real_bend) {
  Strings compilers = test_compilers();
  if (!compilers.count) test_note("not run: bendopt prog.bend with the real Bend");
  TestDesk desk = test_desk("dot");
  FOR_EACH(compiler, compilers) {
    TestOutcome run = test_desk_ok(desk, "BEND='%s' bendopt '%s' -o prog && ./prog 6 3", compiler,
                                   test_absolute("fixtures/programs/dot.bend"));
    cr_expect_str_eq(run.out, DOT_HASH);
  }
}

Test(handoff, uses_bends_line_and_libraries) {
  TestDesk desk = test_desk("dot");
  test_desk_compiler(desk, "clang", 14, RECORD);
  TestOutcome shown = test_desk_ok(desk, "%s -v", BUILD);
  const char* line = test_desk_read(desk, "prog");
  cr_expect_str_eq(shown.err, line);
  cr_expect(string_starts(line, "clang -std=c11 -O3 /"), "%s", line);
  test_expect_holds(line, "/prog.opt.c -lpthread -lm -o /");
  test_desk_ok(desk,
               "printf '#if 0\\n#include <X11/Xlib.h>\\n#include <alsa/asoundlib.h>\\n#endif\\n' "
               ">>in.c; %s",
               BUILD);
  test_expect_holds(test_desk_read(desk, "prog"), " -lm -lX11 -ldl -lasound -o ");
}

static void expect_compiler(TestDesk desk, const char* setting, const char* name) {
  test_desk_ok(desk, "PATH='%s' %s %s", desk.tools, setting, BUILD);
  const char* line = test_desk_read(desk, "prog");
  cr_expect(string_starts(line, string_format("%s ", name)), "not %s: %s", name, line);
}

Test(handoff, chooses_the_compiler_as_bend_does) {
  TestDesk desk = test_desk("dot");
  test_expect_error(test_desk_run(desk, "PATH='%s' %s", desk.tools, BUILD), "needs clang 14");
  test_desk_compiler(desk, "clang", 13, RECORD);
  test_expect_error(test_desk_run(desk, "PATH='%s' %s", desk.tools, BUILD), "clang is version 13");
  test_desk_compiler(desk, "clang-15", 15, RECORD);
  test_desk_compiler(desk, "clang-100", 100, RECORD);
  expect_compiler(desk, "", "clang-100");
  test_desk_compiler(desk, "clang", 14, RECORD);
  expect_compiler(desk, "", "clang");
  expect_compiler(desk, "CC=clang-15", "clang-15");
  test_desk_tool(desk, "gcc", "echo 'gcc 14.2.0'");
  expect_compiler(desk, "CC=gcc", "clang");
}

Test(handoff, builds_for_cuda_only_when_asked) {
  TestDesk desk = test_desk("orbit");
  const char* toolkit = string_format("CUDA_HOME='%s/mock-cuda'", test_absolute(getenv("BUILD")));
  test_desk_compiler(desk, "clang", 14, RECORD);
  test_desk_ok(desk, "%s bendopt in.c -o prog", toolkit);
  cr_expect_null(strstr(test_desk_read(desk, "prog"), "BEND_CUDA"));
  test_desk_ok(desk, "%s MOCK_CUDA_DEVICES=0 bendopt in.c -o prog --gpu-arch=sm_90", toolkit);
  cr_expect_str_eq(test_desk_listing(desk), "in.c prog prog.gpu");
  cr_expect_str_eq(test_desk_ok(desk, "MOCK_CUDA_LOG=log ./prog 6 3").out, "2932544043\n");
  test_expect_holds(test_desk_read(desk, "log"), "launch ");
}

Test(handoff, never_falls_back_to_the_managed_heap) {
  TestDesk desk = test_desk("orbit");
  test_desk_ok(desk, "sed -i 's/\\bcorpus_eval\\b/corpus_run/g' in.c");
  TestOutcome refused = test_desk_run(desk, "bendopt in.c -o prog --target=cuda");
  cr_expect_eq(refused.status, 2);
  test_expect_holds(refused.err, "can't build prog: device-heap did not apply");
  cr_expect_str_eq(test_desk_listing(desk), "in.c");
}

Test(handoff, passes_on_include_folders_and_macros) {
  TestDesk desk = test_desk("dot");
  test_desk_compiler(desk, "clang", 19, "exec clang-19 \"$@\" -O0");
  test_desk_ok(desk, "mkdir 'my include' source; echo '#define FAR 1' >'my include/far.h';"
                     "echo '#define NEAR 2' >source/near.h; mv in.c source;"
                     "printf '#include <far.h>\\n#include \"near.h\"\\n"
                     "_Static_assert(FAR + NEAR == SUM, \"\");\\n' >>source/in.c");
  TestOutcome run =
      test_desk_ok(desk, "bendopt source/in.c -I 'my include' -DSUM=3 -o prog && ./prog 6 3");
  cr_expect_str_eq(run.out, DOT_HASH);
}

Test(handoff, shows_a_failure_as_it_is) {
  TestDesk desk = test_desk("dot");
  test_desk_compiler(desk, "clang", 19, "printf 'x.c:1: error:\\n\\tno\\n' >&2; exit 1");
  cr_expect_str_eq(test_desk_run(desk, "%s", BUILD).err,
                   "x.c:1: error:\n\tno\n"
                   "bendopt: error: can't build prog: clang exited with code 1\n");
  test_desk_tool(desk, "bend", "echo 'Error: no main'; exit 1");
  TestOutcome failed = test_desk_run(desk, ": >app.bend; bendopt app.bend -o -");
  cr_expect_eq(failed.status, 2);
  cr_expect_str_empty(failed.out);
  cr_expect_str_eq(failed.err,
                   "Error: no main\nbendopt: error: app.bend: bend exited with code 1\n");
}

Test(handoff, runs_bend_on_a_bend_file) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, ": >app.bend");
  test_expect_error(test_desk_run(desk, "PATH='%s' bendopt app.bend -o out.c", desk.tools),
                    "no bend on PATH");
  test_desk_bend(desk);
  test_expect_error(test_desk_run(desk, "bendopt none.bend -o out.c"), "none.bend: No such file");
  test_expect_error(test_desk_run(desk, "bendopt app.bend -o app.bend"), "not a .bend file");
  test_expect_error(test_desk_run(desk, "BEND=./none bendopt app.bend -o out.c"), "BEND names");
  TestOutcome run = test_desk_ok(desk, "BEND=bend:none bendopt app.bend -o out.c --remarks");
  cr_expect(string_starts(run.err, "app.bend: remark: "), "%s", run.err);
  test_desk_ok(desk, "bendopt in.c -o - | cmp - out.c");
}

Test(handoff, keeps_intermediate_files_when_asked) {
  TestDesk desk = test_desk("dot");
  test_desk_bend(desk);
  test_desk_compiler(desk, "clang", 19, "cp \"$source\" \"$binary\"");
  TestOutcome run =
      test_desk_ok(desk, ": >app.bend; bendopt app.bend -o app --keep-temps --remarks");
  cr_expect(string_starts(run.err, "app.temps/app.bend.c:"), "%s", run.err);
  test_desk_ok(desk, "cmp app.temps/app.bend.c in.c && cmp app.temps/app.opt.c app");
  test_desk_ok(desk, "%s --keep-temps=a/b && cmp a/b/prog.opt.c in.c", BUILD);
}

Test(handoff, shows_progress_on_a_terminal_only) {
  TestDesk desk = test_desk("dot");
  test_desk_compiler(desk, "clang", 19, "sleep 3; : >\"$binary\"");
  TestOutcome run = test_desk_ok(desk, "%s & script -qec '%s' /dev/null; wait $!", BUILD, BUILD);
  cr_expect_str_empty(run.err);
  test_expect_holds(run.out, "\rbendopt: compiling prog... ");
  cr_expect(string_ends(run.out, "\r\033[K"), "the line was not cleared");
}

Test(handoff, captures_both_streams_and_the_ending) {
  const char* script = "head -c 300000 /dev/zero >&2; printf '%s %s ' \"$0\" \"$X\"; cat; exit 7";
  ProcessResult result = process_run(&(Command){.arguments = WORDS("called", "-c", script),
                                                .program = "sh",
                                                .environment = WORDS("X=set"),
                                                .input_path = test_temporary("input", "fed")});
  cr_expect_str_eq(text_string(&result.output.text), "called set fed");
  cr_expect_eq(result.errors.size, 300000);
  cr_expect_str_eq(process_failure(&result), "exited with code 7");
  result = process_run(&(Command){.arguments = WORDS("./no such program")});
  test_expect_holds(process_failure(&result), "could not be started: No such file");
}

Test(handoff, never_waits_for_ever, .timeout = 60) {
  ProcessResult result = process_run(
      &(Command){.arguments = WORDS("sh", "-c", "exec sleep 100 >&- 2>&-"), .time_limit = 0.2});
  cr_expect(result.timed_out);
  cr_expect_eq(result.signal, SIGKILL);
  result = process_run(&(Command){.arguments = WORDS("sh", "-c", "sleep 100 & echo done")});
  cr_expect_null(process_failure(&result));
  cr_expect_str_eq(text_string(&result.output.text), "done\n");
}
