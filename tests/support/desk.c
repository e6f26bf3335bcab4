#include "support/desk.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/support.h"

TestDesk test_desk(const char* fixture) {
  TestDesk desk = {test_folder(), test_folder(), test_folder()};
  test_write(string_format("%s/in.c", desk.folder), test_read(test_form(fixture).path));
  cr_assert_eq(symlink(test_bendopt(), string_format("%s/bendopt", desk.tools)), 0);
  return desk;
}

const char* test_desk_read(TestDesk desk, const char* name) {
  return test_read(string_format("%s/%s", desk.folder, name));
}

static const char* listing(const char* folder) {
  TestOutcome listed = test_run_ok(WORDS("env", "LC_ALL=C", "ls", "-A", folder));
  return strings_join(string_split(listed.out, "\n"), " ");
}

const char* test_desk_listing(TestDesk desk) { return listing(desk.folder); }

TestOutcome test_desk_run(TestDesk desk, const char* pattern, ...) {
  Text command = {0};
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&command, pattern, arguments);
  va_end(arguments);
  Strings environment = WORDS(string_format("PATH=%s:%s", desk.tools, getenv("PATH")),
                              string_format("TMPDIR=%s", desk.temporary), "CC", "BEND", "MAKEFLAGS",
                              "MAKELEVEL", "TERM=xterm");
  TestOutcome outcome =
      test_run_with(WORDS("env", "--default-signal", "bash", "-c", command.bytes),
                    (TestSetting){.directory = desk.folder, .environment = environment});
  cr_expect_not(outcome.timed_out, "%s", command.bytes);
  cr_expect_str_empty(listing(desk.temporary), "%s left temporary files", command.bytes);
  cr_expect_null(strstr(listing(desk.folder), ".bendopt-"), "%s left a draft", command.bytes);
  return outcome;
}

TestOutcome test_desk_expect_ok(TestOutcome outcome) {
  cr_assert_eq(outcome.status, 0, "exit %d\n%s%s", outcome.status, outcome.out, outcome.err);
  return outcome;
}

void test_expect_holds(const char* text, const char* part) {
  cr_expect_not_null(strstr(text, part), "no '%s' in:\n%.2000s", part, text);
}

void test_expect_error(TestOutcome outcome, const char* part) {
  cr_expect_eq(outcome.status, 2, "exit %d for '%s': %s", outcome.status, part, outcome.err);
  cr_expect_str_empty(outcome.out);
  cr_expect_eq(test_count(outcome.err, "\n"), 1, "not one line: %s", outcome.err);
  test_expect_holds(outcome.err, part);
}

void test_desk_tool(TestDesk desk, const char* name, const char* script) {
  const char* path = string_format("%s/%s", desk.tools, name);
  test_write(path, string_format("#!/bin/sh\n%s\n", script));
  cr_assert_eq(chmod(path, 0755), 0);
}

void test_desk_compiler(TestDesk desk, const char* name, int version, const char* script) {
  test_desk_tool(desk, name,
                 string_format("[ \"$1\" = --version ] && echo 'clang version %d.0.1' && exit\n"
                               "for word; do\n"
                               "  case $previous in -O3) source=$word ;; -o) binary=$word ;; esac\n"
                               "  previous=$word\n"
                               "done\n%s",
                               version, script));
}

void test_desk_bend(TestDesk desk) {
  const char* emitted = test_temporary("emitted.c", test_desk_read(desk, "in.c"));
  test_desk_tool(desk, "bend", string_format("[ -f \"$1\" ] && cp '%s' \"$3\"", emitted));
}
