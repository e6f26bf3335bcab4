#include "front/tables.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/text.h"
#include "front/front.h"
#include "front/lexer.h"

enum { MOST_COLUMNS = 4, RUNTIME_ROWS = 2 };

typedef struct {
  int columns[MOST_COLUMNS];
  int width;
} Row;
typedef LIST(Row) Rows;

static int token_number(const char* text, Token token) {
  return (int)(strtoul(text + token.range.begin, NULL, 0) & 0xFFFFFF);
}

static Rows read_rows(const char* text, Range table) {
  Rows rows = {0};
  int depth = 0;
  Lexer lexer = lexer_over(text, table);
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token_is(text, token, "{") && ++depth == 2) LIST_PUSH(&rows, (Row){0});
    if (token_is(text, token, "}")) depth--;
    if (depth != 2 || token.kind != TOKEN_NUMBER) continue;
    Row* row = &LIST_LAST(rows);
    if (row->width < MOST_COLUMNS) row->columns[row->width++] = token_number(text, token);
  }
  return rows;
}

// -1 if `name` is not a macro for a number.
static int macro_number(const Program* program, const char* name) {
  const Macro* macro = map_get(&program->macros, name);
  if (!macro) return -1;
  Token token = lexer_peek(lexer_over(program->text, macro->body));
  return token.kind == TOKEN_NUMBER ? token_number(program->text, token) : -1;
}

static const char* read_segments(Program* program) {
  Rows rows = read_rows(program->text, program->fid_table);
  FOR_EACH(segment, program->definitions) {
    if (segment->kind != DEFINITION_SEGMENT) continue;
    segment->id = macro_number(program, segment->name);
    if (segment->id < 0)
      return string_format("it is not a whole Bend program: %s has no number", segment->name);
    // The runtime's segments come last, and those that no task names have no row.
    segment->is_runtime = segment->id >= rows.count - RUNTIME_ROWS;
    if (segment->id >= rows.count) continue;
    const Row* row = &rows.items[segment->id];
    bool packs_flags = row->width < MOST_COLUMNS;
    segment->arity = row->columns[0];
    segment->result_words = row->columns[1];
    segment->is_bang = row->columns[2] & 1;
    segment->is_fork_free = packs_flags ? row->columns[2] & 2 : row->columns[3];
  }
  return NULL;
}

static void read_constructors(Program* program) {
  Rows rows = read_rows(program->text, program->front->cid_table);
  FOR_EACH(row, rows) {
    LIST_PUSH(&program->constructors, (Constructor){.id = program->constructors.count,
                                                    .arity = row.columns[0],
                                                    .is_hot = row.columns[1]});
  }
  Lexer lexer = lexer_over(program->text, (Range){0, program->before_spins});
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.kind != TOKEN_DIRECTIVE) continue;
    Lexer words = lexer_inside(program->text, token.range);
    lexer_next(&words);
    Token word = lexer_next(&words);
    if (!token_starts(program->text, word, "CID_")) continue;
    const char* name = token_string(program->text, word);
    int id = macro_number(program, name);
    if (id >= 0 && id < program->constructors.count) program->constructors.items[id].name = name;
  }
}

static void find_device_spins(Program* program) {
  Definitions reached = {0};
  FOR_EACH(definition, program->definitions) {
    definition->on_device &= program->has_bangs;
    if (definition->on_device) LIST_PUSH(&reached, definition);
  }
  for (int i = 0; i < reached.count; i++) {
    FOR_EACH(callee, reached.items[i]->callees) {
      if (callee->kind != DEFINITION_SPIN || callee->on_device) continue;
      callee->on_device = true;
      LIST_PUSH(&reached, callee);
    }
  }
}

const char* tables_read(Program* program) {
  program->has_bangs = macro_number(program, "BANGS") != 0;
  program->shares_arrays = macro_number(program, "BLK_SHR") != 0;
  read_constructors(program);
  find_device_spins(program);
  return read_segments(program);
}
