// Expressions in normal form. Within one body, equal pure expressions are the same pointer.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "base/map.h"

#define HOLE "\004"

typedef enum { ACT_NOTHING, ACT_READS, ACT_CHANGES } Act;

typedef struct Expression Expression;
typedef LIST(Expression*) Expressions;

struct Expression {
  const char* pattern; // its text, with a HOLE for each operand; NULL for a variable
  const char* callee;  // of a call, as it is written
  Expressions operands;
  Act act;
  bool is_narrow;   // it is below 2^32
  bool is_operator; // as an operand of another, it needs parentheses
  bool is_number;
  uint64_t number;
  int depth;

  // For those who walk a body.
  int uses, name;
  bool is_counted;
};

Expressions expressions_of(int count, Expression* const* items);
#define OPERANDS(...)                                                                              \
  expressions_of(sizeof((Expression*[]){__VA_ARGS__}) / sizeof(Expression*),                       \
                 (Expression*[]){__VA_ARGS__})

// `known` holds the body's pure expressions. These simplify as they build.
Expression* expression_make(Map* known, Expression model);
Expression* expression_variable(bool is_narrow);
Expression* expression_word(Map* known, const char* text);
Expression* expression_number(Map* known, uint64_t number);
Expression* expression_cast(Map* known, const char* type, Expression* operand);
Expression* expression_binary(Map* known, const char* op, Expression* left, Expression* right);
Expression* expression_u32(Map* known, const char* op, Expression* left, Expression* right);
Expression* expression_call(Map* known, const char* callee, const char* shown,
                            Expressions arguments);

// `open`, a HOLE for each of `count` operands with commas between, and `close`.
const char* pattern_of_list(const char* open, int count, const char* close);
