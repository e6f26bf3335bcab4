#include "emit/edits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/embedded.h"

enum { RANK_CLOSES = -1, RANK_PLAIN, RANK_OPENS };

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static const char* whole_lines(const char* text) {
  return !*text || string_ends(text, "\n") ? text : string_format("%s\n", text);
}

static const char* unless_metal(const char* text) {
  return string_format("#if BENDOPT_ACTIVE\n%s#endif\n", whole_lines(text));
}

// Ranges that close at one offset close in the reverse of the order they opened in.
static void add(Edits* edits, int offset, int rank, const char* text) {
  int order = rank == RANK_CLOSES ? -edits->insertions.count : edits->insertions.count;
  LIST_PUSH(&edits->insertions, (Edit){offset, rank, order, text});
}

void edits_insert(Edits* edits, int offset, const char* text) {
  add(edits, offset, RANK_PLAIN, unless_metal(text));
}

void edits_include(Edits* edits, int offset, const char* embedded_path) {
  if (map_get(&edits->included, embedded_path)) return;
  map_put(&edits->included, embedded_path, edits);
  edits_insert(edits, offset, embedded_text(embedded_path));
}

void edits_replace(Edits* edits, Range range, const char* condition, const char* text) {
  add(edits, range.begin, RANK_OPENS,
      string_format("#if BENDOPT_ACTIVE && (%s)\n%s#else\n", condition, whole_lines(text)));
  add(edits, range.end, RANK_CLOSES, "#endif\n");
}

void edits_rename(Edits* edits, Range range, const char* name, const char* new_name) {
  add(edits, range.begin, RANK_OPENS, unless_metal(string_format("#define %s %s", name, new_name)));
  add(edits, range.end, RANK_CLOSES, unless_metal(string_format("#undef %s", name)));
}

static int edit_compare(const void* left, const void* right) {
  const Edit *a = left, *b = right;
  if (a->offset != b->offset) return a->offset < b->offset ? -1 : 1;
  if (a->rank != b->rank) return a->rank - b->rank;
  return a->order - b->order;
}

static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// The start of a line, if only blanks lie between it and `offset`.
static int nearest_line_start(const Program* program, int offset) {
  int at = offset;
  while (at > 0 && is_blank(program->text[at - 1])) at--;
  if (at == 0 || program->text[at - 1] == '\n') return at;
  for (at = offset; at < program->length && is_blank(program->text[at]);) at++;
  return at < program->length && program->text[at] == '\n' ? at + 1 : offset;
}

// The markers are directives, which formatters and comment strippers leave alone.
static void add_marked(Text* output, const char* text) {
  if (output->length && output->bytes[output->length - 1] != '\n') text_add(output, "\n");
  text_add(output, "#define BENDOPT_ADDED\n");
  text_add(output, text);
  text_add(output, "#undef BENDOPT_ADDED\n");
}

static const char* file_header(Strings passes) {
  Text header = {0};
  text_printf(&header, "#define BENDOPT_PASSES \"%s\"\n", strings_join(passes, ","));
  FOR_EACH(pass, passes) {
    char* macro = string_format("BENDOPT_PASS_%s", pass);
    for (char* c = macro; *c; c++) *c = (char)(*c == '-' ? '_' : toupper(*c));
    text_printf(&header, "#define %s 1\n", macro);
  }
  text_add(&header, embedded_text("runtime-patches/header.h"));
  return header.bytes;
}

Text edits_apply(const Edits* edits, const Program* program, Strings passes) {
  int count = edits->insertions.count, copied = 0;
  Text output = {0};
  if (count) {
    Edit* sorted = NEW_ARRAY(Edit, count);
    memcpy(sorted, edits->insertions.items, (size_t)count * sizeof(Edit));
    qsort(sorted, (size_t)count, sizeof(Edit), edit_compare);
    // NVRTC rejects the mark, and after our header no compiler would take it.
    if (string_starts(program->text, BYTE_ORDER_MARK)) copied = (int)strlen(BYTE_ORDER_MARK);
    add_marked(&output, file_header(passes));
    for (int i = 0; i < count;) {
      int offset = nearest_line_start(program, sorted[i].offset);
      Text together = {0};
      for (; i < count && nearest_line_start(program, sorted[i].offset) == offset; i++)
        text_add(&together, sorted[i].text);
      if (offset < copied) offset = copied;
      text_append(&output, program->text + copied, (size_t)(offset - copied));
      copied = offset;
      add_marked(&output, text_string(&together));
    }
  }
  text_append(&output, program->text + copied, (size_t)(program->length - copied));
  return output;
}
