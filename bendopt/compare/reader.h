// The state that body_read's two halves share: expressions (read_expression.c) and statements
// (read_body.c).
#pragma once

#include <setjmp.h>

#include "compare/body.h"
#include "front/lexer.h"

// A local, a register, or one element of a local array.
typedef struct Local Local;
struct Local {
  Expression* value; // NULL until it is set
  bool is_u32;
  int serial;            // in order of declaration; 0 for a register
  LIST(Local*) elements; // of an array
};

typedef struct {
  Local* local;
  Expression* value;
} Binding;
typedef LIST(Binding) Bindings;

typedef struct {
  const Definition* definition;
  Constants* constants;
  const char* text;
  Lexer lexer;
  Token token; // the next one

  Map known, locals;
  Bindings declared;  // with their first values
  Bindings registers; // by number, likewise
  Bindings carried;   // round the loop, with their variables
  Bindings trail;     // each local that was set, with the value it had
  Steps* steps;       // being added to

  int depth;
  int undecided; // inside an arm of ?:, && or ||, whose effects must stay in place
  jmp_buf give_up;
} Reader;

_Noreturn void reader_give_up(Reader* reader);
const char* reader_take(Reader* reader);
bool reader_sees(const Reader* reader, const char* spelling);
bool reader_accepts(Reader* reader, const char* spelling);
void reader_expect(Reader* reader, const char* spelling);
bool reader_sees_type(const Reader* reader);
void reader_descend(Reader* reader); // counts `depth` up, within a limit

Local* reader_local(Reader* reader); // takes the next tokens if they name one; else NULL
void reader_set(Reader* reader, Local* local, Expression* value);
Step* reader_add(Reader* reader, StepKind kind, Expression* expression);

// A read or an effect at the top of the expression is left for the caller to place.
Expression* read_unsettled(Reader* reader);
Expression* read_expression(Reader* reader);
