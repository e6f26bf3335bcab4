// A libclang translation unit, shared by the files that parse and lower it.
#pragma once

#include <clang-c/Index.h>

#include "front/front.h"
#include "front/lexer.h"

// Where a piece of the parsed buffer came from.
typedef struct {
  int begin;  // in the buffer
  int source; // in the input; -1 for inserted text
} Origin;

typedef struct {
  int offset; // in the buffer; -1 if in a header
  const char* message;
} ParseError;

typedef struct {
  CXCursor cursor; // its definition, if it has one
  Symbol* symbol;
  bool is_lowered;
} Declaration;

struct View {
  CXIndex index;
  CXTranslationUnit unit; // NULL once closed, or if libclang gave up
  CXFile file;
  char* buffer;
  int length;
  LIST(Origin) origins;
  LIST(ParseError) errors;
  Map declarations; // name -> Declaration
  Strings names;
  Map types;   // by libclang's own pointer
  Map symbols; // likewise
};

const char* string_take(CXString string);
Range view_buffer_range(const View* view, CXCursor cursor); // {-1, -1} if in a header
Range view_input_range(const View* view, Range in_buffer);

// The tokens from where the cursor's first one is spelled, which may be in a macro or a header.
Lexer view_spelling(View* view, CXCursor cursor);

const Type* lower_type(View* view, CXType written);
Symbol* lower_symbol(View* view, CXCursor declaration);
void lower_body(View* view, CXCursor definition, Symbol* symbol);
