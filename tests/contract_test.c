// The contract holds on every known layout, however the runtime is written, and each entry fails
// once the runtime means something else.
#include <string.h>

#include "base/arena.h"
#include "front/lexer.h"
#include "passes/pass.h"
#include "support/runtimes.h"
#include "support/support.h"

// These describe Bend's rings and banks, which the test runtime may lack.
static const char* const GPU_ENTRIES = "free_lists rings";

static const char* failure_of(const char* text, const char* entry) {
  Program* program = test_program(text);
  const char* failure = contract_failure(contract_open(program), entry);
  program_close(program);
  return failure;
}

static void expect_all_hold(TestForm form, const char* text, const char* variant) {
  Program* program = test_program(text);
  Contract* contract = contract_open(program);
  Strings entries = contract_entries();
  FOR_EACH(entry, entries) {
    if (!form.compiler && strstr(GPU_ENTRIES, entry)) continue;
    const char* failure = contract_failure(contract, entry);
    cr_expect_null(failure, "%s, %s: %s: %s", form.label, variant, entry, failure);
  }
  program_close(program);
}

Test(contract, holds_on_every_layout) {
  Strings fixtures = WORDS("dot", "matmul", "tree_drop");
  FOR_EACH(fixture, fixtures) {
    TestForms forms = test_forms(fixture);
    FOR_EACH(form, forms) expect_all_hold(form, test_read(form.path), "as emitted");
  }
}

Test(contract, has_the_entries_that_passes_need_and_documents_them) {
  Strings entries = contract_entries();
  for (const Pass* const* pass = pass_table; *pass; pass++) {
    Strings needs = string_split((*pass)->needs, " ");
    FOR_EACH(entry, needs) {
      cr_expect(strings_have(entries, entry), "%s needs %s", (*pass)->name, entry);
    }
  }
  const char* page = test_read("docs/contract.md");
  FOR_EACH(entry, entries) {
    cr_expect(string_ends(contract_summary(entry), "."), "%s has no summary", entry);
    cr_expect(strstr(page, string_format("| `%s` |", entry)), "docs/contract.md lacks %s", entry);
  }
  cr_expect_not_null(failure_of(test_read(test_form("dot").path), "no-such-entry"));
}

// One token a line, with a comment on each, and other names for some locals and parameters.
static const char* disguised(const char* text) {
  Strings renamed = WORDS("t", "term", "lgs", "loc", "value", "array", "index");
  Lexer lexer = lexer_over(text, (Range){0, (int)strlen(text)});
  Text changed = {0};
  text_add(&changed, "\xEF\xBB\xBF");
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    const char* word = token_string(text, token);
    if (token.kind == TOKEN_DIRECTIVE) {
      text_printf(&changed, "\r\n%s\r\n", word);
      continue;
    }
    text_printf(&changed, "%s%s", word, strings_have(renamed, word) ? "_renamed" : "");
    if (strchr(" \n", text[token.range.end])) text_add(&changed, " /* } */\r\n");
  }
  return changed.bytes;
}

Test(contract, ignores_layout_comments_and_local_names) {
  TestForms forms = test_forms("matmul");
  FOR_EACH(form, forms) expect_all_hold(form, disguised(test_read(form.path)), "disguised");
}

Test(contract, accepts_the_same_meaning_written_another_way) {
  TestForms forms = test_forms("matmul");
  FOR_EACH(form, forms) {
    const char* text = test_read(form.path);
    text =
        test_prepend(text, VIEW_HOST, "blk_at", "return ((u32)$1 << $2) & ~(~0u << blk_cls($0));");
    text = test_prepend(text, VIEW_HOST, "term_loc", "return $0 - ($0 >> 40 << 40);");
    text = test_prepend(text, VIEW_HOST, "f32_unbox",
                        "f32 f; __builtin_memcpy(&f, &$0, 4); return f;");
    text = test_redefine(text, "WL_POPN", "sp = &STK(-($0))");
    expect_all_hold(form, text, "rewritten");
  }
}

Test(contract, looks_past_a_foreign_header_that_is_missing) {
  TestForm form = test_form("matmul");
  const char* foreign =
      "#if !DEVICE\n#include <not_here.h>\nstatic Absent open_it(void) { return 0; }\n#endif\n";
  expect_all_hold(form, string_format("%s%s", test_read(form.path), foreign), "with an effect");
}

Test(contract, a_name_that_is_gone_breaks_only_the_entries_that_use_it) {
  const char* text = test_read(test_form("dot").path);
  Program* program = test_program(text);
  text = string_format("%.*s#undef err_spun\n#define err_spun(H, n) gone\n%s",
                       program->before_spins, text, text + program->before_spins);
  const char* failure = failure_of(text, "loops");
  cr_expect(failure && strstr(failure, "gone"), "%s", failure);
  cr_expect_null(failure_of(text, "arrays"));
}

Test(contract, checks_the_device_only_if_the_program_can_run_there) {
  const char* statement = "if (DEVICE) return 0;";
  const char* host_only =
      test_prepend(test_read(test_form("dot").path), VIEW_HOST, "blk_at", statement);
  const char* with_bang =
      test_prepend(test_read(test_form("matmul").path), VIEW_HOST, "blk_at", statement);
  cr_expect_null(failure_of(host_only, "arrays"));
  cr_expect_str_eq(
      failure_of(with_bang, "arrays"),
      "expected on the device that blk_at takes the index modulo the array's size, but "
      "it does something else");
}

Test(contract, floats_must_not_be_contracted) {
  const char* text = test_read(test_form("dot").path);
  const char* pragma = "#pragma clang fp contract(off)";
  Strings broken =
      WORDS("", "#pragma clang fp contract(fast)", "#if 0\n#pragma clang fp contract(off)\n#endif",
            "#pragma clang fp contract(off)\n#pragma clang fp reassociate(on)");
  FOR_EACH(other, broken) {
    cr_expect_not_null(failure_of(test_replace(text, pragma, other), "words"), "%s", other);
  }
  cr_expect_null(failure_of(test_replace(text, pragma, "#  pragma STDC FP_CONTRACT OFF"), "words"));
}
