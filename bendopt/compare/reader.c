#include "compare/reader.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"

enum { DEEPEST = 2500, MOST_REGISTERS = 1024 };

void reader_give_up(Reader* reader) { longjmp(reader->give_up, 1); }

static void advance(Reader* reader) { reader->token = lexer_next(&reader->lexer); }

const char* reader_take(Reader* reader) {
  if (reader->token.kind != TOKEN_NAME && reader->token.kind != TOKEN_NUMBER)
    reader_give_up(reader);
  const char* spelling = token_string(reader->text, reader->token);
  advance(reader);
  return spelling;
}

// The lexer gives an operator one character at a time.
bool reader_sees(const Reader* reader, const char* spelling) {
  const char* here = reader->text + reader->token.range.begin;
  if (reader->token.kind == TOKEN_END || *here != *spelling) return false;
  if (reader->token.kind != TOKEN_PUNCTUATION)
    return token_is(reader->text, reader->token, spelling);
  return !spelling[1] || here[1] == spelling[1];
}

bool reader_accepts(Reader* reader, const char* spelling) {
  if (!reader_sees(reader, spelling)) return false;
  if (reader->token.kind == TOKEN_PUNCTUATION && spelling[1]) advance(reader);
  advance(reader);
  return true;
}

void reader_expect(Reader* reader, const char* spelling) {
  if (!reader_accepts(reader, spelling)) reader_give_up(reader);
}

bool reader_sees_type(const Reader* reader) {
  return reader_sees(reader, "Term") || reader_sees(reader, "u32") || reader_sees(reader, "u64") ||
         reader_sees(reader, "f32");
}

void reader_descend(Reader* reader) {
  if (++reader->depth > DEEPEST) reader_give_up(reader);
}

// r0, r1 and so on are never declared in a segment.
static Local* find_register(Reader* reader, const char* name, size_t length) {
  if (*name != 'r' || length < 2 || length > 5 || strspn(name + 1, "0123456789") != length - 1)
    return NULL;
  long number = strtol(name + 1, NULL, 10);
  if (number >= MOST_REGISTERS) return NULL;
  while (reader->registers.count <= number) {
    Local* local = NEW(Local);
    local->value = expression_word(&reader->known, string_format("r%d", reader->registers.count));
    LIST_PUSH(&reader->registers, (Binding){local, local->value});
  }
  return reader->registers.items[number].local;
}

Local* reader_local(Reader* reader) {
  if (reader->token.kind != TOKEN_NAME) return NULL;
  const char* name = reader->text + reader->token.range.begin;
  size_t length = (size_t)(reader->token.range.end - reader->token.range.begin);
  Local* local = map_get_bytes(&reader->locals, name, length);
  if (!local) local = find_register(reader, name, length);
  if (!local) return NULL;
  advance(reader);
  if (!local->elements.count || !reader_accepts(reader, "[")) return local;
  const Expression* index = read_expression(reader);
  reader_expect(reader, "]");
  if (!index->is_number || index->number >= (uint64_t)local->elements.count) reader_give_up(reader);
  return local->elements.items[index->number];
}

void reader_set(Reader* reader, Local* local, Expression* value) {
  if (reader->undecided || local->elements.count) reader_give_up(reader);
  LIST_PUSH(&reader->trail, (Binding){local, local->value});
  local->value = local->is_u32 ? expression_cast(&reader->known, "u32", value) : value;
}

Step* reader_add(Reader* reader, StepKind kind, Expression* expression) {
  Step* step = NEW(Step);
  *step = (Step){.kind = kind, .expression = expression};
  LIST_PUSH(reader->steps, step);
  return step;
}
