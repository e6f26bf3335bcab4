// The translation to Slang: what it computes, on lavapipe, and what it refuses.
#include <stdlib.h>
#include <string.h>

#include "emit/slang.h"
#include "support/support.h"
#include "support/vulkan.h"

static TestOutcome run_probe(const char* definitions, const char* probe, Strings settings) {
  test_need_vulkan();
  const char* text = string_format("%s%s%s", test_read(test_form("empty_bang").path), definitions,
                                   test_read(probe));
  Strings flags = WORDS("--passes=device-heap,vulkan");
  const char* optimized = test_vulkan_optimize(test_temporary("probe.c", text), flags).path;
  return test_vulkan_run(WORDS(test_vulkan_build(optimized)), settings).outcome;
}

static Strings lines_of_probe(const char* probe, Strings settings) {
  TestOutcome outcome = run_probe("", probe, settings);
  cr_assert_eq(outcome.status, 0, "%s", outcome.err);
  return string_split(outcome.out, "\n");
}

Test(slang, c_means_the_same_on_the_device) {
  const char* differences = strings_join(lines_of_probe("tests/vulkan/language.h", NO_WORDS), ", ");
  cr_expect_str_eq(differences, "conversions 0, side_effects 0, control 0, pointers 0, tables 0");
}

Test(slang, floats_have_the_bits_of_the_cpu) {
  Strings lines = lines_of_probe("tests/vulkan/floats.h", WORDS("SAMPLES=100000"));
  cr_assert_eq(lines.count, 2 + 34, "%s", strings_join(lines, "\n"));
  for (int i = 2; i < lines.count; i++) {
    Strings columns = string_split(lines.items[i], " ");
    long counts[5]; // samples, differences, the most ulps; tiny samples, differences
    for (int k = 0; k < 5; k++) counts[k] = strtol(columns.items[1 + k], NULL, 10);
    // The host's pow too is off by a little, which shows where the true result is all but a tie.
    long allowed = string_is(columns.items[0], "pow") ? 10 : 0;
    cr_expect(counts[0] > 50000 && counts[3] > 10000, "%s", lines.items[i]);
    cr_expect(counts[1] <= allowed && counts[2] <= 1 && counts[4] == 0, "%s", lines.items[i]);
  }
}

static TestOutcome run_match(int cases) {
  Text match = {0};
  text_printf(&match, "#define PROBE_MATCH ");
  for (int i = 0; i < cases; i++)
    text_printf(&match, "if (x == %d) *y = %du / (x + 1); else ", i, 1000 + i);
  text_printf(&match, "*y = 7;\n");
  return run_probe(text_string(&match), "tests/vulkan/nesting.h", NO_WORDS);
}

Test(slang, a_match_too_deep_for_lavapipe_is_never_a_wrong_result) {
  cr_expect_str_eq(run_match(60).out, "0 differ\n");
  TestOutcome deep = run_match(120);
  cr_expect(deep.status == 1 ? strstr(deep.err, "can't nest branches this deep") != NULL
                             : string_is(deep.out, "0 differ\n"),
            "%s%s", deep.out, deep.err);
}

static SlangProgram translate(const char* declarations, const char* body) {
  const char* text = string_format("typedef unsigned long long u64;\n%s\n"
                                   "extern \"C\" __global__ void kernel(u64* H, u64 n) {%s}\n",
                                   declarations, body);
  View* view = view_of_text(text, (int)strlen(text), VIEW_DEVICE, NO_WORDS);
  SlangProgram program = slang_translate(view, WORDS("kernel"), NO_WORDS);
  view_close(view);
  return program;
}

static void expect_refusal(const char* declarations, const char* body, const char* cause) {
  const char* error = translate(declarations, body).error;
  cr_expect(error && strstr(error, cause), "%s: wanted \"%s\", got \"%s\"", body, cause,
            error ? error : "no error");
}

Test(slang, what_has_no_translation_is_refused_by_name) {
  expect_refusal("", "again: if (--n) goto again;", "kernel: goto");
  expect_refusal("u64 f(u64 n) { return n ? f(n - 1) : 1; }", "*H = f(n);", "recursive call to f");
  expect_refusal("u64 f(u64 n);", "*H = f(n);", "a call to f");
  expect_refusal("u64 f() { return 1; }", "u64 (*p)() = f; *H = p();", "pointer to the function");
  expect_refusal("", "*H = (u64)(n * 0.1);", "the type double");
  expect_refusal("", "*(char*)H = 1;", "fewer than 32 bits");
  expect_refusal("", "u64 a; *(n ? &a : H) = 1;", "pointers into different variables");
  expect_refusal("", "u64 a, *p = H; p = &a; *p = 1;", "kept where other pointers are");
  expect_refusal("struct S { u64* p; };", "u64 a; S s = {&a};", "kept in a record");
  expect_refusal("u64* f(u64* p) { return p; }", "u64 a; *f(&a) = 1;",
                 "f: a pointer to a variable");
  expect_refusal("void f(u64* p, u64* q) { *p = *q; }", "u64 a[2]; f(a, a + 1);", "two pointers");
  expect_refusal("", "u64 a[2]; ((unsigned*)a)[1] = 1;", "is used as one of");
  expect_refusal("", "u64 a; *H = (u64)&a;", "used as a number");
  expect_refusal("", "asm(\"trap;\");", "kernel: ");
  expect_refusal("", "*H = unknown;", "doesn't compile");
}

Test(slang, code_that_the_device_never_runs_is_left_out) {
  SlangProgram program = translate("void host_only();", "if (!1 && n) host_only(); *H = n;");
  cr_expect_null(program.error, "%s", program.error);
  cr_expect_eq(test_count(text_string(&program.source), "host_only"), 0);
}

Test(slang, a_table_at_a_constant_index_is_read_while_translating) {
  SlangProgram program = translate("static const unsigned T[] = {11, 4242};"
                                   "unsigned row(unsigned i) { return T[i]; }",
                                   "*H = row(1);");
  cr_expect_eq(test_count(text_string(&program.source), "return 4242u;"), 1);
}

static void expect_source(const char* body, const char* wanted) {
  SlangProgram program = translate("u64 f(u64 x) { return x; }", body);
  cr_expect_null(program.error, "%s", program.error);
  cr_expect(strstr(text_string(&program.source), wanted), "%s: no %s", body, wanted);
}

static int unrolled_loops(int steps) {
  const char* body =
      string_format("for (int k = 0; k < %d; k++) { if (H[k] == n) return; }", steps);
  SlangProgram program = translate("", body);
  cr_assert_null(program.error, "%s", program.error);
  return test_count(text_string(&program.source), "[unroll]");
}

Test(slang, only_a_short_loop_is_unrolled) {
  cr_expect_eq(unrolled_loops(12), unrolled_loops(4096) + 1);
}

// NVIDIA's driver gets it wrong. Only a GPU shows the effect, on mask_shared and sink_shapes.
Test(slang, the_driver_sees_no_saturating_difference) {
  expect_source("*H = n < 6 ? 0 : n - 6;", "? 0ull : bendopt_difference(n_1, 6ull)");
  expect_source("*H = n == 0 ? 0 : n + ~0ull;", "? 0ull : bendopt_difference(n_1, 1ull)");
}
