#include "front/marks.h"

#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "front/front.h"
#include "front/lexer.h"

static const char MARKER[] = "BENDOPT_ADDED";

static bool directive_is(Lexer* words, const char* verb, const char* name) {
  Lexer rest = *words;
  if (!token_is(rest.text, lexer_next(&rest), verb)) return false;
  if (!token_is(rest.text, lexer_next(&rest), name)) return false;
  *words = rest;
  return true;
}

// A formatter may have cut the list into several literals.
static Strings read_pass_list(Lexer* words) {
  Text list = {0};
  for (Token token = lexer_next(words); token.kind == TOKEN_STRING; token = lexer_next(words)) {
    int length = token.range.end - token.range.begin - 2;
    if (length > 0) text_append(&list, words->text + token.range.begin + 1, (size_t)length);
  }
  return string_split(text_string(&list), ", ");
}

static int count_lines(const char* text, Range range) {
  int lines = 0;
  for (int at = range.begin; at < range.end; at++) lines += text[at] == '\n';
  return lines;
}

const char* marks_remove(Program* program, const char* text, int length) {
  char* kept = arena_string(text, (size_t)length);
  program->text = kept;
  program->length = length;
  if (!memmem(text, (size_t)length, MARKER, strlen(MARKER))) return NULL;

  int size = 0, copied = 0, opened = -1;
  Lexer lexer = lexer_over(text, (Range){0, length});
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.kind != TOKEN_DIRECTIVE) continue;
    Lexer words = lexer_inside(text, token.range);
    if (directive_is(&words, "define", "BENDOPT_PASSES")) {
      program->earlier_passes = read_pass_list(&words);
    } else if (directive_is(&words, "define", MARKER)) {
      if (opened >= 0) break;
      opened = token.range.begin;
    } else if (directive_is(&words, "undef", MARKER)) {
      if (opened < 0) return "an addition of bendopt's has lost its first line";
      memcpy(kept + size, text + copied, (size_t)(opened - copied));
      size += opened - copied;
      copied = token.range.end < length ? token.range.end + 1 : length;
      LIST_PUSH(&program->front->removals,
                (Removal){size, count_lines(text, (Range){opened, copied})});
      opened = -1;
    }
  }
  if (opened >= 0) return "it is truncated: an addition of bendopt's has no end";
  memcpy(kept + size, text + copied, (size_t)(length - copied));
  program->length = size + length - copied;
  kept[program->length] = '\0';
  return NULL;
}
