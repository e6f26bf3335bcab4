// What holds of every output: Bend's bytes stay, Metal sees none of ours, and a second run adds
// only what the first did not. Files as editors and formatters leave them give the same program.
#include <criterion/criterion.h>
#include <string.h>

#include "base/arena.h"
#include "ir/program.h"
#include "support/support.h"

static const char* const FIXTURES[] = {"dot", "matmul", "stencil", "tree_drop", "mask_control"};

static const char* optimized_text(const char* path, const char* passes) {
  return test_read(test_optimize(path, passes).path);
}

static const char* without_additions(const char* text) {
  const char* error = NULL;
  Program* program = program_read("out.c", text, (int)strlen(text), NO_WORDS, &error);
  cr_assert(program, "%s", error);
  return program->text;
}

static const char* replace_all(const char* text, const char* old, const char* replacement) {
  Text result = {0};
  for (const char* found; (found = strstr(text, old)); text = found + strlen(old)) {
    text_append(&result, text, (size_t)(found - text));
    text_add(&result, replacement);
  }
  text_add(&result, text);
  return result.bytes;
}

Test(output, a_second_run_changes_nothing_and_bends_bytes_stay) {
  for (int i = 0; i < COUNT_OF(FIXTURES); i++) {
    TestForms forms = test_forms(FIXTURES[i]);
    FOR_EACH(form, forms) {
      const char *once = test_optimize(form.path, NULL).path, *text = test_read(once);
      cr_expect(!string_is(text, test_read(form.path)), "%s", form.label);
      cr_expect(string_is(optimized_text(form.path, NULL), text), "%s", form.label);
      cr_expect(string_is(optimized_text(once, NULL), text), "%s", form.label);
      cr_expect(string_is(replace_all(without_additions(text), "\n", ""),
                          replace_all(test_read(form.path), "\n", "")),
                "%s", form.label);
    }
  }
}

Test(output, passes_in_two_runs_give_what_they_give_in_one) {
  TestForms forms = test_forms("matmul");
  FOR_EACH(form, forms) {
    const char* first = test_optimize(form.path, "strip-masks,flatten-forks").path;
    cr_expect(
        string_is(optimized_text(first, "hoist-masks,vectorize"),
                  optimized_text(form.path, "hoist-masks,strip-masks,vectorize,flatten-forks")),
        "%s", form.label);
  }
}

// The tokens after preprocessing, with no header included and no source embedded.
static const char* preprocessed(const char* text, const char* macro) {
  text = replace_all(replace_all(text, "#include", "//"), "#embed", "//");
  text = replace_all(text, "#error", "//");
  TestOutcome outcome = test_run_with(WORDS("clang-19", "-E", "-P", "-w", macro, "-xc", "-"),
                                      (TestSetting){.input = text});
  cr_assert(outcome.status == 0, "%s", outcome.err);
  return strings_join(string_split(outcome.out, " \t\n"), "");
}

Test(output, metal_sees_the_original_on_both_sides) {
  const char* every_pass =
      "hoist-masks,strip-masks,batch-poll,vectorize,parallel-sink,flatten-forks,"
      "simd-leaves,device-heap,lanes,leaf-kernel,spread";
  Strings macros = WORDS("-DBEND_METAL=1", "-D__METAL_VERSION__=320");
  for (int i = 0; i < COUNT_OF(FIXTURES); i++) {
    TestForms forms = test_forms(FIXTURES[i]);
    FOR_EACH(form, forms) {
      const char* after = optimized_text(form.path, every_pass);
      FOR_EACH(macro, macros) {
        cr_expect(string_is(preprocessed(after, macro), preprocessed(test_read(form.path), macro)),
                  "%s with %s", form.label, macro);
      }
    }
  }
}

static const char* applied_counts(TestOptimized optimized) {
  Text counts = {0};
  const cJSON* pass = NULL;
  cJSON_ArrayForEach(pass, cJSON_GetObjectItem(optimized.report, "passes")) {
    text_printf(&counts, "%d ", cJSON_GetObjectItem(pass, "applied")->valueint);
  }
  return counts.bytes;
}

static void expect_same_program(TestForm form, const char* name, const char* text) {
  TestOptimized variant = test_optimize(test_temporary(name, text), NULL);
  cr_expect_str_eq(applied_counts(variant), applied_counts(test_optimize(form.path, NULL)),
                   "%s as %s:\n%s", form.label, name, variant.remarks);
  cr_expect(string_is(optimized_text(variant.path, NULL), test_read(variant.path)), "%s as %s",
            form.label, name);
  test_compare_file(form, variant.path, NO_WORDS, WORDS("6 2"));
}

Test(output, files_as_they_come_give_the_same_program) {
  TestForms forms = test_forms("matmul");
  FOR_EACH(form, forms) {
    const char* text = test_read(form.path);
    expect_same_program(form, "crlf.c", replace_all(text, "\n", "\r\n"));
    expect_same_program(form, "marked.c", string_format("\xEF\xBB\xBF%s", text));
    expect_same_program(form, "d\xC3\xA9j\xC3\xA0 vu.c",
                        string_format("%.*s", (int)strlen(text) - 1, text));
  }
}

static const char* formatted(const char* path) {
  return test_run_ok(
             WORDS("clang-format-19", "--style={BasedOnStyle: LLVM, SortIncludes: Never}", path))
      .out;
}

Test(output, formatting_before_or_after_makes_no_difference) {
  if (!test_which("clang-format-19")) cr_skip_test("clang-format-19 is not installed");
  TestForms forms = test_forms("matmul");
  FOR_EACH(form, forms) {
    expect_same_program(form, "before.c", formatted(form.path));
    expect_same_program(form, "after.c", formatted(test_optimize(form.path, NULL).path));
  }
}

Test(output, a_foreign_effect_may_need_a_header_that_is_missing_here) {
  TestForms forms = test_forms("dot");
  FOR_EACH(form, forms) {
    const char* text = test_replace(test_read(form.path), "\nint main(",
                                    "\n#include <absent/device.h>\n"
                                    "static int effect(void) { return absent_open(ABSENT_MODE); }\n"
                                    "int main(");
    TestOptimized variant = test_optimize(test_temporary("foreign.c", text), NULL);
    cr_expect_str_eq(applied_counts(variant), applied_counts(test_optimize(form.path, NULL)), "%s",
                     form.label);
  }
}

Test(output, a_def_may_be_named_like_a_helper) {
  TestForms forms = test_forms("dot");
  FOR_EACH(form, forms) {
    if (form.is_numbered) continue;
    const char* text =
        replace_all(test_read(form.path), "spin_fill", "spin_bendopt_unmasked_spin_dot");
    expect_same_program(form, "named.c", replace_all(text, "_salt_0", "_bendopt_words_0"));
  }
}
