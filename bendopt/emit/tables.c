#include "emit/tables.h"

#include <assert.h>

#include "front/lexer.h"

// A term has 16 bits for a segment's number. A row either packs its two flags into one column or
// gives each its own.
enum { MOST_SEGMENTS = 1 << 16, PACKED_COLUMNS = 3, SEPARATE_COLUMNS = 4 };

typedef struct {
  int rows, columns;
  int rows_end;            // just past the last row of FID_T
  const Macro* dispatch;   // WL_TABLE, which lists the segments by number up to FID_EXIT
  const Definition* enter; // it has the last number, and no place in either table
  bool case_opens_brace;
} Layout;

static void measure_rows(const Program* program, Layout* layout) {
  int depth = 0;
  Lexer lexer = lexer_over(program->text, program->fid_table);
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token_is(program->text, token, "{")) depth++;
    if (depth == 2 && layout->rows == 0 && token.kind == TOKEN_NUMBER) layout->columns++;
    if (token_is(program->text, token, "}") && --depth == 1) {
      layout->rows++;
      layout->rows_end = token.range.end;
    }
  }
}

static int count_tokens(const Program* program, Range range, const char* spelling) {
  int count = 0;
  Lexer lexer = lexer_over(program->text, range);
  lexer.in_directive = true;
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer))
    count += token_is(program->text, token, spelling);
  return count;
}

static bool read_layout(const Program* program, Layout* layout) {
  const Macro* head = map_get(&program->macros, "WL_CASE");
  *layout = (Layout){.dispatch = map_get(&program->macros, "WL_TABLE"),
                     .enter = program_find(program, "FID_ENTER")};
  if (!head || !layout->enter || !layout->dispatch || layout->dispatch->next) return false;
  measure_rows(program, layout);
  layout->case_opens_brace = count_tokens(program, head->body, "{") != 0;
  return (layout->columns == PACKED_COLUMNS || layout->columns == SEPARATE_COLUMNS) &&
         layout->rows <= layout->enter->id &&
         count_tokens(program, layout->dispatch->body, "WL_X") == layout->enter->id;
}

int tables_room(const Tables* tables, const Program* program) {
  Layout layout;
  if (!read_layout(program, &layout)) return 0;
  return MOST_SEGMENTS - (layout.enter->id + 1 + tables->names.count);
}

static void print_row(Text* text, const Layout* layout, NewSegment segment) {
  text_printf(text, ", { %d, %d, ", segment.arity, segment.result_words);
  if (layout->columns == PACKED_COLUMNS)
    text_printf(text, "%d }", segment.is_bang + 2 * segment.is_fork_free);
  else
    text_printf(text, "%d, %d }", segment.is_bang, segment.is_fork_free);
}

static void print_segment(Text* text, const Layout* layout, NewSegment segment) {
  if (!segment.on_device) text_add(text, "#if !DEVICE\n");
  text_printf(text, "  WL_CASE(%s)%s\n%s  }}\n", segment.name, layout->case_opens_brace ? "" : " {",
              segment.body);
  if (!segment.on_device) text_add(text, "#endif\n");
}

// FID_ENTER fills its own place in the list, so that the new segments get theirs.
static void print_dispatch(Text* text, const Program* program, const Layout* layout,
                           Strings names) {
  Range old = layout->dispatch->body;
  text_add(text, "#undef WL_TABLE\n#define WL_TABLE ");
  text_append(text, program->text + old.begin, (size_t)(old.end - old.begin));
  text_add(text, " \\\n  WL_X(FID_ENTER)");
  FOR_EACH(name, names) text_printf(text, " WL_X(%s)", name);
  text_add(text, "\n");
}

void tables_add(Tables* tables, Edits* edits, const Program* program, NewSegments segments) {
  Layout layout;
  if (!segments.count || !read_layout(program, &layout)) return;
  assert(segments.count <= tables_room(tables, program));
  Text rows = {0}, macros = {0}, code = {0};
  for (int id = layout.rows; !tables->names.count && id <= layout.enter->id; id++)
    print_row(&rows, &layout, (NewSegment){0});
  FOR_EACH(segment, segments) {
    assert(segment.arity <= TABLES_WIDEST_SEGMENT);
    LIST_PUSH(&tables->names, segment.name);
    text_printf(&macros, "#define %s %d\n", segment.name, layout.enter->id + tables->names.count);
    print_row(&rows, &layout, segment);
    print_segment(&code, &layout, segment);
  }
  print_dispatch(&macros, program, &layout, tables->names);
  edits_insert(edits, layout.rows_end, text_string(&rows));
  edits_insert(edits, program->before_spins, text_string(&macros));
  edits_insert(edits, layout.enter->range.begin, text_string(&code));
}
