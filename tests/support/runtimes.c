#include "support/runtimes.h"

#include <string.h>

#include "base/arena.h"
#include "front/lexer.h"
#include "support/support.h"

Program* test_program(const char* text) {
  const char* error = NULL;
  Program* program = program_read("in.c", text, (int)strlen(text), NO_WORDS, &error);
  cr_assert_not_null(program, "%s", error);
  return program;
}

static void add_filled(Text* text, const char* pattern, Strings parameters, const char* old) {
  for (const char* at = pattern; *at; at++) {
    if (*at != '$') {
      text_append(text, at, 1);
    } else if (*++at == '*') {
      text_add(text, old);
    } else {
      cr_assert(*at - '0' < parameters.count, "%s needs more parameters", pattern);
      text_add(text, parameters.items[*at - '0']);
    }
  }
}

const char* test_prepend(const char* text, ViewKind view, const char* function,
                         const char* statements) {
  Program* program = test_program(text);
  const Symbol* symbol = view_symbol(view_of_runtime(program, view, (Insertions){0}), function);
  cr_assert(symbol && symbol->body, "the runtime has no %s", function);
  Strings parameters = {0};
  FOR_EACH(variable, symbol->variables) LIST_PUSH(&parameters, variable->name);
  int inside = symbol->body->range.begin + 1;
  Text changed = {0};
  text_append(&changed, text, (size_t)inside);
  add_filled(&changed, statements, parameters, "");
  text_add(&changed, text + inside);
  program_close(program);
  return changed.bytes;
}

const char* test_redefine(const char* text, const char* macro, const char* body) {
  const Macro* first = map_get(&test_program(text)->macros, macro);
  cr_assert_not_null(first, "the runtime has no %s", macro);
  Text changed = {0};
  int at = 0;
  for (const Macro* found = first; found; found = found->next) {
    Range old = found->body;
    Strings words = string_split(
        arena_string(text + found->range.begin, (size_t)(old.begin - found->range.begin)), "# (,)");
    Strings parameters = {.items = words.items + 2, .count = words.count - 2};
    Lexer lexer = lexer_over(text, old);
    lexer.in_directive = true;
    old.end = old.begin; // a comment after it stays there
    for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer))
      old.end = token.range.end;
    text_printf(&changed, "%.*s ", old.begin - at, text + at);
    add_filled(&changed, body, parameters,
               arena_string(text + old.begin, (size_t)(old.end - old.begin)));
    at = old.end;
  }
  text_add(&changed, text + at);
  return changed.bytes;
}
