// A user's folder for tests of the command line: an emitted in.c, its own TMPDIR, and stand-ins
// for the tools that bendopt starts.
#pragma once

#include "support/process.h"

typedef struct {
  const char* folder; // holds in.c
  const char* temporary;
  const char* tools; // first on PATH, and holds `bendopt`
} TestDesk;

TestDesk test_desk(const char* fixture);
const char* test_desk_read(TestDesk desk, const char* name);
const char* test_desk_listing(TestDesk desk); // hidden files too, separated by spaces

// Runs a shell command there, with CC and BEND unset. Expects it to leave no temporary file.
TestOutcome test_desk_run(TestDesk desk, const char* pattern, ...)
    __attribute__((format(printf, 2, 3)));

// The same, and fails the test unless it exits with 0.
#define test_desk_ok(desk, ...) test_desk_expect_ok(test_desk_run(desk, __VA_ARGS__))
TestOutcome test_desk_expect_ok(TestOutcome outcome);

// Expects exit code 2, no output, and one line on stderr that holds `part`.
void test_expect_error(TestOutcome outcome, const char* part);
void test_expect_holds(const char* text, const char* part);

void test_desk_tool(TestDesk desk, const char* name, const char* script);

// A compiler that claims to be clang `version`. Its script finds the paths in $source and $binary.
void test_desk_compiler(TestDesk desk, const char* name, int version, const char* script);

// A `bend` that emits what in.c holds now.
void test_desk_bend(TestDesk desk);
