// What counts as a difference between two files, and what the counts count.
#include <string.h>

#include "base/arena.h"
#include "compare/body.h"
#include "compare/comparison.h"
#include "compare/costs.h"
#include "front/lexer.h"
#include "support/desk.h"
#include "support/runtimes.h"
#include "support/support.h"

static const char WORKLOADS[] =
    "dot gemv saxpy matmul orbit stencil plasma empty_bang tree_drop tree_owned";

static Comparison compare(const char* old, const char* new) {
  return comparison_of(snapshot_of(test_program(old)), snapshot_of(test_program(new)));
}

// Such as "changed dot, added twice".
static const char* names_of(Changes changes) {
  Strings names = {0};
  FOR_EACH(change, changes) {
    LIST_PUSH(&names, string_format("%s %s", change_names[change.kind], change.name));
  }
  return strings_join(names, ", ");
}

static const char* stored(const char* fixture) { return test_read(test_form(fixture).path); }

static const char* replace_all(const char* text, const char* old, const char* replacement) {
  cr_assert_not_null(strstr(text, old), "no %s", old);
  Text changed = {0};
  for (const char* at; (at = strstr(text, old)); text = at + strlen(old))
    text_printf(&changed, "%.*s%s", (int)(at - text), text, replacement);
  text_add(&changed, text);
  return changed.bytes;
}

static const char* insert_at(const char* text, int offset, const char* more) {
  return string_format("%.*s%s%s", offset, text, more, text + offset);
}

Test(diff, reads_every_body_that_bend_emits) {
  Strings paths = test_glob("fixtures/emitted/*.named");
  FOR_EACH(path, paths) {
    const char* name = strrchr(path, '/') + 1;
    TestForms forms = test_stored_forms(arena_string(name, strcspn(name, ".")));
    FOR_EACH(form, forms) {
      Program* program = test_program(test_read(form.path));
      Constants* constants = constants_read(program, items_read(program));
      FOR_EACH(definition, program->definitions) {
        cr_expect(definition->is_runtime || body_read(program, definition, constants, &(Steps){0}),
                  "%s: %s", form.label, definition->name);
      }
    }
  }
}

Test(diff, the_spellings_of_two_compilers_are_no_difference) {
  Strings fixtures = WORDS("dot", "matmul", "tree_drop");
  FOR_EACH(fixture, fixtures) {
    TestForms forms = test_forms(fixture);
    cr_assert_geq(forms.count, 2);
    FOR_EACH(form, forms) {
      Comparison comparison = compare(stored(fixture), test_read(form.path));
      cr_expect_str_empty(names_of(comparison.program), "%s: %s", form.label,
                          names_of(comparison.program));
      cr_expect_eq(comparison.runtime_differs, form.compiler || form.is_numbered, "%s", form.label);
    }
  }
}

Test(diff, names_are_no_difference) {
  const char *old = stored("dot"), *new = old;
  static const char* const renames[][2] = {
      {"spin_noise", "spin_hiss"},     {"spin_dot", "spin_17"},         {"_at_1", "_where"},
      {"FID_cli_number", "FID_parse"}, {"FID_main_k3", "FID_main_k88"}, {"CID_Nil", "CID_Empty"}};
  for (int i = 0; i < COUNT_OF(renames); i++) new = replace_all(new, renames[i][0], renames[i][1]);
  cr_expect_str_empty(names_of(compare(old, new).program));
}

Test(diff, order_layout_and_the_runtimes_local_names_are_no_difference) {
  const char* old = stored("matmul");
  Program* program = test_program(old);
  Range first = program->definitions.items[0]->range;
  const char* moved = insert_at(old, program->after_spins,
                                arena_string(old + first.begin, (size_t)(first.end - first.begin)));
  moved = string_format("%.*s%s", first.begin, moved, moved + first.end);
  moved = replace_all(replace_all(moved, "doomed", "condemned"), "(slot)", "(place)");
  const char* path = test_temporary("in.c", replace_all(moved, "\n\n", "\n\n/* nothing */\n"));
  const char* new = test_read(path);
  if (test_which("clang-format-19"))
    new = test_run_ok(
              WORDS("clang-format-19",
                    "--style={BasedOnStyle: GNU, SortIncludes: Never, BreakStringLiterals: false}",
                    path))
              .out;
  Comparison comparison =
      compare(old, string_format("\xEF\xBB\xBF%s", replace_all(new, "\n", "\r\n")));
  cr_expect_not(comparison.differs, "%s; %s", names_of(comparison.program),
                names_of(comparison.runtime));
}

static void expect_each_edit_is_found_alone(TestForm form) {
  const char* old = test_read(form.path);
  Program* program = test_program(old);
  FOR_EACH(definition, program->definitions) {
    if (definition->is_runtime) continue;
    const char* head = definition->kind == DEFINITION_SPIN ? "wpoll = 0;" : "WL_OPEN";
    int offset = (int)(strstr(old + definition->range.begin, head) - old + (int)strlen(head));
    Comparison comparison = compare(old, insert_at(old, offset, " term_sink(e, 77);"));
    cr_assert_eq(comparison.program.count, 1, "%s: %s: %s", form.label, definition->name,
                 names_of(comparison.program));
    Change change = comparison.program.items[0];
    cr_expect(change.kind == CHANGE_CHANGED && string_is(change.old->symbol, definition->name));
    cr_expect(test_count(change.patch, "\n+") == 1 && !test_count(change.patch, "\n-"), "%s",
              change.patch);
    cr_expect_not(comparison.runtime_differs);
  }
}

Test(diff, an_edit_to_any_definition_reports_it_and_no_other) {
  TestForms forms = test_stored_forms("tree_drop");
  FOR_EACH(form, forms) expect_each_edit_is_found_alone(form);
  expect_each_edit_is_found_alone(test_form("matmul"));
}

// Every workload hashes with this constant, in one def.
Test(diff, changing_one_def_of_a_workload_reports_only_where_it_went) {
  if (!test_compilers().count) cr_skip_test("it needs Bend: set BEND");
  Strings fixtures = string_split(WORKLOADS, " ");
  FOR_EACH(fixture, fixtures) {
    const char *folder = test_folder(), *path = string_format("%s/%s.bend", folder, fixture);
    test_write(string_format("%s/cli.bend", folder), test_read("fixtures/programs/cli.bend"));
    test_write(path, replace_all(test_read(string_format("fixtures/programs/%s.bend", fixture)),
                                 "16777619", "(16777619 + 424242 : U32)"));
    TestForms old = test_real_forms(fixture), new = test_real_forms(path);
    for (int i = 0; i < old.count; i++) {
      Comparison comparison = compare(test_read(old.items[i].path), test_read(new.items[i].path));
      cr_expect(comparison.program.count > 0 && !comparison.runtime_differs, "%s",
                old.items[i].label);
      FOR_EACH(change, comparison.program) {
        cr_expect(change.kind == CHANGE_CHANGED && strstr(change.patch, "424242"), "%s: %s",
                  old.items[i].label, names_of(comparison.program));
      }
    }
  }
}

// The normal form must not lose anything: no number in a body can change unseen.
Test(diff, every_number_in_a_loop_counts) {
  const char* old = stored("dot");
  Lexer lexer = lexer_over(old, program_find(test_program(old), "spin_dot")->range);
  int edits = 0;
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.kind != TOKEN_NUMBER || !edits++) continue; // the first starts the poll's counter
    const char* names = names_of(compare(old, insert_at(old, token.range.begin, "1")).program);
    cr_expect_str_eq(names, "changed dot", "at %.40s: %s", old + token.range.begin - 20, names);
  }
  cr_expect_gt(edits, 10);
}

Test(diff, a_patch_shows_only_the_lines_that_changed) {
  const char* old = stored("dot");
  const char* new =
      test_replace(old, "Term _at_2 = blk_loc(e.mem, _got_y_0);",
                   "Term _at_2 = blk_loc(e.mem, _got_y_0); Term _n = nat_chk(e, _next_0);");
  Comparison comparison = compare(
      old, test_replace(new, "r1 = U32_BIN(_next_0, +, 1);", "r1 = U32_BIN(_next_0, +, 2);"));
  cr_assert_str_eq(names_of(comparison.program), "changed dot");
  const char* patch = comparison.program.items[0].patch;
  test_expect_holds(patch, " = nat_chk(e, v2)\n");
  test_expect_holds(patch, "\n-      v2 = u32(v2 + 1)\n+      v2 = u32(v2 + 2)\n");
  cr_expect(test_count(patch, "\n+") == 2 && test_count(patch, "\n-") == 1, "%s", patch);
}

Test(diff, a_call_to_another_definition_is_a_difference) {
  const char* old = stored("dot");
  const char* new =
      test_replace(old, "if (spin_cells(e, _o_0, _log_0)", "if (spin_noise(e, _o_0, _log_0)");
  Comparison comparison = compare(old, new);
  cr_assert_str_eq(names_of(comparison.program), "changed filled");
  test_expect_holds(comparison.program.items[0].patch, "\n+v1 = try noise(e, out, p0)\n");
}

Test(diff, names_what_is_added_and_removed) {
  const char* old = stored("dot");
  const char* spin = "\nINLINE Term spin_extra(Env e, THR Term* o) { o[0] = 5; return 1; }";
  const char* new = insert_at(old, test_program(old)->after_spins, spin);
  cr_expect_str_eq(names_of(compare(old, new).program), "added extra");
  cr_expect_str_eq(names_of(compare(new, old).program), "removed extra");
  cr_expect_str_eq(compare(old, new).program.items[0].patch,
                   "@@ -0,0 +1,3 @@\n+takes\n+o[0] = 5\n+return 1\n");
}

Test(diff, a_constant_counts_by_what_it_holds_and_not_where_it_lies) {
  const char* old = stored("dot");
  const char* moved = test_replace(old, "STAT_IMG[] = { ", "STAT_IMG[] = { 1ull, 2ull, ");
  moved =
      test_replace(moved, "term_ctr(CID_SCon, STAT_OFF + 0)", "term_ctr(CID_SCon, STAT_OFF + 2)");
  cr_expect_not(compare(old, moved).differs);
  Comparison edited =
      compare(old, test_replace(old, "STAT_IMG[] = { 48ull", "STAT_IMG[] = { 49ull"));
  cr_assert_eq(edited.program.count, 1);
  test_expect_holds(edited.program.items[0].patch, "SCon<\"1\" #");
}

Test(diff, a_table_counts_by_what_it_holds) {
  const char* text = stored("dot");
  Program* program = test_program(text);
  const char* pattern = "\nCONSTV u64 TAB_%d[] = { 5ull, %dull };\n"
                        "INLINE Term spin_pick(Env e, THR Term* o, u32 r0) { o[0] = TAB_AT(TAB_%d, "
                        "r0, 1); return 1; }";
  const char* files[3];
  for (int i = 0; i < 3; i++)
    files[i] = insert_at(text, program->after_spins, string_format(pattern, i, 6 + i / 2, i));
  cr_expect_not(compare(files[0], files[1]).differs);
  cr_expect_str_eq(names_of(compare(files[1], files[2]).program), "changed pick");
}

Test(diff, a_body_with_unknown_c_is_compared_by_its_tokens) {
  const char* text = stored("dot");
  const char* seed = "u32 _seed_0 = r0;";
  const char* old =
      test_replace(text, seed, "u32 _seed_0 = r0; for (u32 i = 0; i < 3; i++) _seed_0 *= i;");
  const char* same = test_replace(text, seed, "u32 _seed_0=r0;\nfor(u32 k=0;k<3;k++)_seed_0*=k;");
  cr_expect_not(compare(old, same).differs);
  cr_expect_str_eq(names_of(compare(old, test_replace(same, "k<3", "k<4")).program),
                   "changed noise");
}

Test(diff, reports_the_runtime_apart) {
  TestForms forms = test_forms("dot");
  FOR_EACH(form, forms) {
    const char* old = test_read(form.path);
    const char* new =
        test_redefine(test_prepend(old, VIEW_HOST, "blk_at", "$1 += 1;"), "WL_ROOM", "");
    Comparison comparison = compare(old, string_format("%s\nstatic int fresh;\n", new));
    cr_expect_str_eq(names_of(comparison.runtime), "changed WL_ROOM, changed blk_at, added fresh");
    cr_expect_str_empty(names_of(comparison.program));
  }
}

static int cost_in(const char* text, const char* name, Cost cost) {
  Program* program = test_program(text);
  Snapshot* snapshot = snapshot_of(program);
  cr_assert_null(costs_measure(snapshot, program));
  program_close(program);
  FOR_EACH(listing, snapshot->program) {
    if (string_is(listing->name, name)) return listing->costs[cost];
  }
  cr_assert_null(name);
  return snapshot->costs[cost];
}

Test(diff, counts_what_each_step_of_a_loop_pays) {
  const char* dot = stored("dot");
  cr_expect_eq(cost_in(dot, "dot", COST_MASKS), 2);
  cr_expect_eq(cost_in(dot, "rounds", COST_MASKS), 3, "those of the helpers that it calls");
  cr_expect_eq(cost_in(dot, "round", COST_MASKS), 0, "it is no loop");
  cr_expect_eq(cost_in(dot, NULL, COST_POLLS), 0, "the host never polls");
  cr_expect_eq(cost_in(dot, "U32_show_go", COST_ALLOCATIONS), 1);
  cr_expect_eq(cost_in(dot, "U32_read_go", COST_COUNT_OPERATIONS), 1, "the sink is on the way out");
  TestForms forms = test_stored_forms("matmul");
  FOR_EACH(form, forms) {
    cr_expect_eq(cost_in(test_read(form.path), NULL, COST_POLLS), form.is_numbered ? 2 : 1, "%s",
                 form.label);
  }
}

Test(diff, counts_what_is_left_after_the_passes) {
  TestForm dot = test_form("dot"), tree_drop = test_form("tree_drop");
  cr_expect_eq(cost_in(test_read(test_optimize(dot.path, "strip-masks").path), "dot", COST_MASKS),
               0);
  cr_expect_eq(cost_in(test_read(test_optimize(dot.path, "hoist-masks").path), "dot", COST_MASKS),
               2);
  int sinks = cost_in(test_read(tree_drop.path), NULL, COST_SERIAL_SINKS);
  cr_expect_gt(sinks, 0);
  cr_expect_lt(cost_in(test_read(test_optimize(tree_drop.path, "parallel-sink").path), NULL,
                       COST_SERIAL_SINKS),
               sinks);
  cr_expect_eq(cost_in(stored("matmul"), NULL, COST_LEAF_KERNELS), 1);
  cr_expect_eq(cost_in(stored("dot"), NULL, COST_LEAF_KERNELS), 0);
}
