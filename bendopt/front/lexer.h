// Splits C into tokens without expanding anything: enough to outline a file before parsing it.
#pragma once

#include <stdbool.h>

#include "ir/syntax.h"

typedef enum {
  TOKEN_END,
  TOKEN_NAME,
  TOKEN_NUMBER,
  TOKEN_STRING,      // a character literal too
  TOKEN_PUNCTUATION, // one character
  TOKEN_DIRECTIVE,   // from `#` to the end of its last line
} TokenKind;

typedef struct {
  TokenKind kind;
  Range range;
} Token;

typedef struct {
  const char* text;
  int at, end;
  bool in_directive; // `#` is then punctuation
} Lexer;

Lexer lexer_over(const char* text, Range range);
Lexer lexer_inside(const char* text, Range directive); // from the word after the `#`
Token lexer_next(Lexer* lexer);
Token lexer_peek(Lexer lexer);

bool token_is(const char* text, Token token, const char* spelling);
bool token_starts(const char* text, Token token, const char* prefix);
const char* token_string(const char* text, Token token);
