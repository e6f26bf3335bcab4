// emit/tables: added segments have the rows, numbers and code that were asked for.
#include <string.h>

#include "emit/tables.h"
#include "support/support.h"

static const char BODY[] = "    WL_OPEN\n    r0 = 0;\n    WL_RETN(1);\n";

// Prints each new row, and whether its number leads to its code, before the program starts.
static const char PRINT_ROWS[] =
    "#ifndef fid_bangs\n#define fid_bangs(id) FID_T[id].bangs\n#endif\n"
    "#define ROW(id) printf(\"%d %d %d %d %d %d, \", id - FID_ENTER, fid_arity(id), \\\n"
    "  fid_resw(id), fid_bangs(id), fid_nofk(id), wl_tab[id] == WL_##id);\n"
    "__attribute__((constructor)) static void print_rows(void) {\n"
    "  ROW(FID_first) ROW(FID_second) ROW(FID_third)\n}\n";

static Program* read_program(const char* text) {
  const char* error = NULL;
  Program* program = program_read("in.c", text, (int)strlen(text), NO_WORDS, &error);
  cr_assert(program, "%s", error);
  return program;
}

Test(tables, adds_segments_in_two_batches) {
  TestForms forms = test_forms("tree_drop");
  FOR_EACH(form, forms) {
    Program* program = read_program(test_read(form.path));
    Tables tables = {0};
    Edits edits = {0};
    NewSegments first = {0}, second = {0};
    LIST_PUSH(&first, (NewSegment){.name = "FID_first", .arity = 2, .is_bang = true, .body = BODY});
    LIST_PUSH(&second, (NewSegment){.name = "FID_second", .is_fork_free = true, .body = BODY});
    LIST_PUSH(&second,
              (NewSegment){.name = "FID_third", .arity = 247, .result_words = 1, .body = BODY});
    int room = tables_room(&tables, program);
    tables_add(&tables, &edits, program, first);
    tables_add(&tables, &edits, program, second);
    cr_expect(room == 65535 - program_find(program, "FID_ENTER")->id, "%s", form.label);
    cr_expect(tables_room(&tables, program) == room - 3, "%s", form.label);

    Text output = edits_apply(&edits, program, WORDS("parallel-sink"));
    text_add(&output, PRINT_ROWS);
    const char* binary = test_build(test_temporary("rows.c", output.bytes), WORDS("-O1"));
    TestOutcome outcome = test_run_threads(form, binary, 2, "6 3");
    cr_expect(string_is(outcome.out, "1 2 0 1 0 1, 2 0 0 0 1 1, 3 247 1 0 0 1, 3048268984\n"),
              "%s: %s%s", form.label, outcome.out, outcome.err);
    program_close(program);
  }
}

Test(tables, have_no_room_if_the_list_of_segments_is_not_as_expected) {
  const char* text = test_read(test_form("tree_drop").path);
  Program* program = read_program(test_replace(text, " WL_X(FID_EXIT)", ""));
  cr_expect(tables_room(&(Tables){0}, program) == 0);
  program_close(program);
}
