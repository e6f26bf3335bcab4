// Builds emitted files, runs them, and compares a program before and after bendopt.
#pragma once

#include "support/forms.h"
#include "support/optimize.h"

// Bend's own build line, with `flags` after the file. The binary is cached by the file's content
// and the line, so leave it as it is. Headers and libraries that `flags` name are not in the key.
const char* test_build(const char* path, Strings flags);
const char* test_build_by(const char* compiler, const char* path, Strings flags);

// The command for a binary made from `form`: runtime flags, such as WORDS("--gpu", "1GB"), are
// spelled as its layout wants them. `arguments` is split at spaces.
Strings test_command(TestForm form, const char* binary, Strings runtime_flags,
                     const char* arguments);
TestOutcome test_run_threads(TestForm form, const char* binary, int threads, const char* arguments);

// Expects equal output, messages and exit code, and that neither run hung or crashed.
void test_expect_same(TestOutcome before, TestOutcome after, const char* label);

// Optimizes `form` and expects the same of both programs, on 1 and on 4 threads, for each of
// `runs`, as in WORDS("6 3", "0 1"). The original must print something in every run.
TestOptimized test_compare(TestForm form, const char* passes, Strings runs);

// The same for a file that is already optimized. `flags` go to its build alone.
void test_compare_file(TestForm form, const char* optimized, Strings flags, Strings runs);
