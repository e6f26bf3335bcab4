// A spin or segment with its temporaries gone: each read or effect once and in order, over pure
// expressions. It is read from tokens, because a diff needs every body and libclang takes seconds
// on a large program. Nothing here decides what a pass may do.
#pragma once

#include "compare/constants.h"
#include "compare/expression.h"

typedef enum {
  STEP_PLAIN, // results = expression
  STEP_IF,    // expression ? then : otherwise
  STEP_LOOP,  // the head that STEP_AGAIN goes back to
  STEP_AGAIN,
  STEP_LEAVE, // a return or a jump
} StepKind;

typedef struct Step Step;
typedef LIST(Step*) Steps;

struct Step {
  StepKind kind;
  Expression* expression;
  Expressions results;
  Steps then, otherwise;
  bool is_kept; // even if its results are unused
};

// False if the body holds C that Bend is not known to emit.
bool body_read(const Program* program, const Definition* definition, Constants* constants,
               Steps* steps);

// Takes out the steps that only compute something unused, and counts each expression's uses.
void body_prune(Steps* steps);
const char* body_print(Steps steps); // once, after body_prune; as a listing's text
