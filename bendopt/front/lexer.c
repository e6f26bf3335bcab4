#include "front/lexer.h"

#include <string.h>

#include "base/arena.h"

Lexer lexer_over(const char* text, Range range) {
  return (Lexer){.text = text, .at = range.begin, .end = range.end};
}

Lexer lexer_inside(const char* text, Range directive) {
  return (Lexer){
      .text = text, .at = directive.begin + 1, .end = directive.end, .in_directive = true};
}

static int ahead(const Lexer* lexer, int distance) {
  return lexer->at + distance < lexer->end ? (unsigned char)lexer->text[lexer->at + distance] : 0;
}

static bool is_digit(int c) { return c >= '0' && c <= '9'; }

static bool is_word(int c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static bool skip_line_splice(Lexer* lexer) {
  if (ahead(lexer, 0) != '\\') return false;
  int newline = ahead(lexer, 1) == '\r' ? 2 : 1;
  if (ahead(lexer, newline) != '\n') return false;
  lexer->at += newline + 1;
  return true;
}

static bool skip_comment(Lexer* lexer) {
  if (ahead(lexer, 0) != '/') return false;
  if (ahead(lexer, 1) == '/') {
    while (lexer->at < lexer->end && ahead(lexer, 0) != '\n')
      if (!skip_line_splice(lexer)) lexer->at++;
    return true;
  }
  if (ahead(lexer, 1) != '*') return false;
  const char* rest = lexer->text + lexer->at + 2;
  const char* close = memmem(rest, (size_t)(lexer->end - lexer->at - 2), "*/", 2);
  lexer->at = close ? (int)(close - lexer->text) + 2 : lexer->end;
  return true;
}

// An unclosed literal ends with its line, as in text that the preprocessor skips.
static void skip_literal(Lexer* lexer) {
  int quote = ahead(lexer, 0);
  lexer->at++;
  while (lexer->at < lexer->end && ahead(lexer, 0) != '\n') {
    if (skip_line_splice(lexer)) continue;
    int c = ahead(lexer, 0);
    lexer->at += c == '\\' && ahead(lexer, 1) ? 2 : 1;
    if (c == quote) return;
  }
}

static void skip_directive(Lexer* lexer) {
  while (lexer->at < lexer->end && ahead(lexer, 0) != '\n') {
    int c = ahead(lexer, 0);
    if (c == '"' || c == '\'')
      skip_literal(lexer);
    else if (!skip_line_splice(lexer) && !skip_comment(lexer))
      lexer->at++;
  }
}

static void skip_blanks(Lexer* lexer) {
  while (lexer->at < lexer->end) {
    int c = ahead(lexer, 0);
    if (c == ' ' || (c >= '\t' && c <= '\r'))
      lexer->at++;
    else if (!skip_line_splice(lexer) && !skip_comment(lexer))
      return;
  }
}

Token lexer_next(Lexer* lexer) {
  skip_blanks(lexer);
  Token token = {TOKEN_PUNCTUATION, {lexer->at, lexer->at}};
  int c = ahead(lexer, 0);
  if (lexer->at >= lexer->end) {
    token.kind = TOKEN_END;
  } else if (is_word(c)) {
    token.kind = is_digit(c) ? TOKEN_NUMBER : TOKEN_NAME;
    while (is_word(ahead(lexer, 0))) lexer->at++;
  } else if (c == '"' || c == '\'') {
    token.kind = TOKEN_STRING;
    skip_literal(lexer);
  } else if (c == '#' && !lexer->in_directive) {
    token.kind = TOKEN_DIRECTIVE;
    skip_directive(lexer);
  } else {
    lexer->at++;
  }
  token.range.end = lexer->at;
  return token;
}

Token lexer_peek(Lexer lexer) { return lexer_next(&lexer); }

bool token_starts(const char* text, Token token, const char* prefix) {
  size_t length = strlen(prefix);
  return (size_t)(token.range.end - token.range.begin) >= length &&
         memcmp(text + token.range.begin, prefix, length) == 0;
}

bool token_is(const char* text, Token token, const char* spelling) {
  return (size_t)(token.range.end - token.range.begin) == strlen(spelling) &&
         token_starts(text, token, spelling);
}

const char* token_string(const char* text, Token token) {
  return arena_string(text + token.range.begin, (size_t)(token.range.end - token.range.begin));
}
