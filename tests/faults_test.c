// Whatever goes wrong, the old output stays and no temporary file is left. test_desk_run checks
// the second after every command.
#include <signal.h>
#include <unistd.h>

#include "base/arena.h"
#include "support/desk.h"
#include "support/support.h"

static const char* const COPY = "bendopt in.c --passes=none";

static TestDesk desk_with_old_outputs(void) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "echo old | tee out.c prog >r.json");
  return desk;
}

static void expect_untouched(TestDesk desk) {
  cr_expect_str_eq(test_desk_listing(desk), "in.c out.c prog r.json");
  cr_expect_str_eq(test_desk_ok(desk, "cat out.c prog r.json").out, "old\nold\nold\n");
}

Test(faults, full_disk) {
  TestDesk desk = desk_with_old_outputs();
  test_expect_error(test_desk_run(desk, "ulimit -f 4; %s -o out.c --report=r.json", COPY),
                    "out.c: File too large");
  test_expect_error(test_desk_run(desk, "ulimit -f 4; %s -o prog", COPY), "File too large");
  test_expect_error(test_desk_run(desk, "%s -o - >/dev/full", COPY), "<stdout>: No space left");
  test_expect_error(test_desk_run(desk, "%s -o out.c --report=- >/dev/full", COPY), "No space");
  test_expect_error(test_desk_run(desk, "bendopt --help >/dev/full"), "No space left");
  expect_untouched(desk);
}

Test(faults, folder_that_cannot_be_written) {
  TestDesk desk = desk_with_old_outputs();
  test_expect_error(test_desk_run(desk, "%s -o none/out.c", COPY), "none/out.c: No such file");
  test_expect_error(test_desk_run(desk, "%s -o in.c/out.c", COPY), "Not a directory");
  test_expect_error(test_desk_run(desk, "%s -o .", COPY), "Is a directory");
  test_expect_error(test_desk_run(desk, "%s -o out.c --report=none/r.json", COPY), "none/r.json");
  test_expect_error(test_desk_run(desk, "TMPDIR=none %s -o prog", COPY), "temporary folder");
  // Root writes anywhere, unless it gives that up.
  const char* as_user = geteuid() ? "" : "setpriv --bounding-set=-dac_override";
  if (test_desk_run(desk, "chmod 555 .; %s test ! -w .", as_user).status == 0)
    test_expect_error(test_desk_run(desk, "%s %s -o out.c", as_user, COPY),
                      "out.c: Permission denied");
  else
    test_note("not run: a read-only folder, since this user can write to any");
  test_desk_ok(desk, "chmod 755 .");
  expect_untouched(desk);
}

Test(faults, closed_pipe_or_stream) {
  TestDesk desk = desk_with_old_outputs();
  const char* closed_pipe = "exec 3> >(:); wait $!";
  test_expect_error(test_desk_run(desk, "%s; %s -o - --report=r.json >&3", closed_pipe, COPY),
                    "<stdout>: Broken pipe");
  test_expect_error(test_desk_run(desk, "%s -o - >&-", COPY), "<stdout>: Bad file");
  test_expect_error(test_desk_run(desk, "bendopt - -o out.c <&-"), "<stdin>: Bad file");
  expect_untouched(desk);
  test_desk_ok(desk, "%s -o out.c --time-passes 2>&- && cmp in.c out.c", COPY);
}

Test(faults, compiler_that_fails_or_dies) {
  static const char* const cases[][2] = {{"exit 3", "can't build prog: clang exited with code 3"},
                                         {"kill -KILL $$", "clang was killed by SIGKILL"},
                                         {"rm \"$binary\"", "wrote no program"}};
  TestDesk desk = desk_with_old_outputs();
  for (int i = 0; i < COUNT_OF(cases); i++) {
    test_desk_compiler(
        desk, "clang", 19,
        string_format("echo half | tee \"$binary\" >\"$TMPDIR/x.o\"; %s", cases[i][0]));
    test_expect_error(test_desk_run(desk, "%s -o prog --report=r.json", COPY), cases[i][1]);
  }
  expect_untouched(desk);
}

// The compiler's own child would write `late` if it outlived bendopt.
Test(faults, signal_during_a_build) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
  TestDesk desk = desk_with_old_outputs();
  for (int i = 0; i < COUNT_OF(signals); i++) {
    test_desk_compiler(desk, "clang", 19,
                       string_format("echo half | tee \"$binary\" >\"$TMPDIR/x.o\"\n"
                                     "(sleep 2; touch late) & kill -%d $PPID; wait",
                                     signals[i]));
    cr_expect_eq(test_desk_run(desk, "exec %s -o prog --report=r.json", COPY).status,
                 128 + signals[i]);
  }
  sleep(3);
  expect_untouched(desk);
}

Test(faults, signal_while_reading) {
  TestDesk desk = desk_with_old_outputs();
  TestOutcome ended = test_desk_run(desk, "exec 3< <(sleep 60); feeder=$!; bendopt - -o out.c <&3 &"
                                          "until ls -d .bendopt-* 2>/dev/null; do sleep 0.05; done;"
                                          "kill $!; wait $!; code=$?; kill $feeder; exit $code");
  cr_expect_eq(ended.status, 128 + SIGTERM);
  expect_untouched(desk);
}

Test(faults, an_ignored_hangup_stays_ignored) {
  TestDesk desk = test_desk("dot");
  test_desk_compiler(desk, "clang", 19, "kill -HUP $PPID; echo new >\"$binary\"");
  test_desk_ok(desk, "trap '' HUP; %s -o prog", COPY);
  cr_expect_str_eq(test_desk_read(desk, "prog"), "new\n");
}

Test(faults, parallel_runs_keep_apart) {
  TestDesk desk = test_desk("dot");
  test_desk_compiler(desk, "clang", 19, "sleep 0.3; cp \"$source\" \"$binary\"");
  test_write(string_format("%s/Makefile", desk.folder),
             "all: a/prog b/prog c/prog same-1 same-2 same-3\n"
             "%/prog:\n"
             "\tmkdir $* && (cat in.c; echo '// $*') >$*/in.c\n"
             "\tbendopt $*/in.c --passes=none -o $@ && cmp $@ $*/in.c\n"
             "same-%:\n"
             "\tbendopt in.c --passes=none -o out.c && cmp out.c in.c\n");
  test_desk_ok(desk, "make -j6");
  cr_expect_str_eq(test_desk_listing(desk), "Makefile a b c in.c out.c");
}
