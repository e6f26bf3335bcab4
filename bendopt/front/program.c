#include "ir/program.h"

#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "front/front.h"
#include "front/marks.h"
#include "front/outline.h"
#include "front/tables.h"

static const char* check_text(const char* text, int length) {
  if (length == 0) return "it is empty";
  if (length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0))
    return "it is UTF-16, which clang can't read; save it as UTF-8";
  if (memchr(text, '\0', (size_t)length)) return "it is not C: it holds binary data";
  if (!memchr(text, '\n', (size_t)length) && memchr(text, '\r', (size_t)length))
    return "its lines end in a carriage return alone; convert them to LF or CRLF";
  return NULL;
}

Program* program_read(const char* path, const char* text, int length, Strings parser_flags,
                      const char** error) {
  Program* program = NEW(Program);
  program->path = path;
  program->parser_flags = parser_flags;
  program->front = NEW(Front);
  *error = check_text(text, length);
  if (!*error) *error = marks_remove(program, text, length);
  if (!*error) *error = outline_read(program);
  if (!*error) *error = tables_read(program);
  return *error ? NULL : program;
}

void program_close(Program* program) {
  FOR_EACH(view, program->front->views) view_close(view);
  program->front->views.count = 0;
}

Definition* program_find(const Program* program, const char* name) {
  return map_get(&program->definitions_by_name, name);
}

bool definition_mentions(const Definition* definition, const char* name) {
  return strings_have(definition->mentions, name);
}

int program_line(Program* program, int offset, int* column) {
  Front* front = program->front;
  if (!front->line_starts.count) {
    LIST_PUSH(&front->line_starts, 0);
    for (int at = 0; at < program->length; at++)
      if (program->text[at] == '\n') LIST_PUSH(&front->line_starts, at + 1);
  }
  int line = 0;
  for (int after = front->line_starts.count; after - line > 1;) {
    int middle = line + (after - line) / 2;
    *(front->line_starts.items[middle] <= offset ? &line : &after) = middle;
  }
  if (column) *column = offset - front->line_starts.items[line] + 1;
  FOR_EACH(removal, front->removals) {
    if (removal.offset > offset) break;
    line += removal.lines;
  }
  return line + 1;
}

View* view_of_runtime(Program* program, ViewKind kind, Insertions probes) {
  Pieces pieces = {0};
  int at = 0, probe = 0;
  for (int i = 0; i <= program->definitions.count; i++) {
    bool is_last = i == program->definitions.count;
    if (!is_last && program->definitions.items[i]->is_runtime) continue;
    Range skipped =
        is_last ? (Range){program->length, program->length} : program->definitions.items[i]->range;
    for (; probe < probes.count && probes.items[probe].offset <= skipped.begin; probe++) {
      int offset = probes.items[probe].offset > at ? probes.items[probe].offset : at;
      LIST_PUSH(&pieces, (Piece){.range = {at, offset}});
      LIST_PUSH(&pieces, (Piece){.text = probes.items[probe].text});
      at = offset;
    }
    LIST_PUSH(&pieces, (Piece){.range = {at, skipped.begin}});
    at = skipped.end;
  }
  View* view = view_of_pieces(program->text, pieces, kind, program->parser_flags);
  LIST_PUSH(&program->front->views, view);
  return view;
}
