// Typed C syntax after macro expansion: what the front end makes of a function in any view.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"

// Byte offsets into the input. Code that a macro produced has the range of the macro's use.
typedef struct {
  int begin, end;
} Range;

typedef enum {
  TYPE_OTHER,
  TYPE_VOID,
  TYPE_BOOL,
  TYPE_INTEGER, // enumerations too
  TYPE_FLOAT,
  TYPE_POINTER,
  TYPE_ARRAY,
  TYPE_RECORD,
  TYPE_FUNCTION,
} TypeKind;

typedef struct Type Type;

typedef struct {
  const char* name;
  const Type* type;
  int offset; // in bytes
} Field;

struct Type {
  TypeKind kind;
  const char* name; // as written, such as "Term"; _Atomic is looked through
  int64_t size;     // in bytes; 0 if unknown
  bool is_signed, is_const, is_volatile, is_union;
  const Type* element; // of a pointer or array; a function's result
  int64_t length;      // of an array; -1 if unknown
  LIST(Field) fields;
};

typedef enum {
  OPERATOR_NONE, // a plain assignment
  OPERATOR_ADD,
  OPERATOR_SUBTRACT,
  OPERATOR_MULTIPLY,
  OPERATOR_DIVIDE,
  OPERATOR_REMAINDER,
  OPERATOR_AND,
  OPERATOR_OR,
  OPERATOR_XOR,
  OPERATOR_SHIFT_LEFT,
  OPERATOR_SHIFT_RIGHT,
  OPERATOR_EQUAL,
  OPERATOR_NOT_EQUAL,
  OPERATOR_LESS,
  OPERATOR_LESS_EQUAL,
  OPERATOR_GREATER,
  OPERATOR_GREATER_EQUAL,
  OPERATOR_LOGICAL_AND,
  OPERATOR_LOGICAL_OR,
  OPERATOR_COMMA,
  OPERATOR_PLUS,
  OPERATOR_NEGATE,
  OPERATOR_COMPLEMENT,
  OPERATOR_LOGICAL_NOT,
  OPERATOR_ADDRESS,
  OPERATOR_DEREFERENCE,
  OPERATOR_PRE_INCREMENT,
  OPERATOR_PRE_DECREMENT,
  OPERATOR_POST_INCREMENT,
  OPERATOR_POST_DECREMENT,
} Operator;

// The comment gives the children. Parentheses and conversions that change nothing are dropped.
typedef enum {
  NODE_UNKNOWN, // `name` says what it was
  NODE_INTEGER, // sizeof and enumerators too; `name` is the macro or enumerator written, if any
  NODE_FLOAT,
  NODE_STRING,      // `name` is the literal with its quotes
  NODE_NAME,        // `symbol`
  NODE_UNARY,       // operand
  NODE_BINARY,      // left, right
  NODE_ASSIGN,      // target, value; `op` is that of a compound assignment
  NODE_CONDITIONAL, // condition, then, else
  NODE_CAST,        // operand; written or implied, array decay included
  // An atomic builtin is a call with no `symbol`, and takes the pointer, the order, then the rest.
  NODE_CALL,          // arguments; `symbol` and `name` are the function's
  NODE_INDIRECT_CALL, // function pointer, arguments
  NODE_INDEX,         // base, index
  NODE_MEMBER,        // record or pointer to it; `name`, and `integer` is its offset in bytes
  NODE_INITIALIZER,   // elements, in order; a compound literal too
  NODE_BLOCK,         // statements; an expression is a statement
  NODE_DECLARE,       // initial value, if any; `symbol`. `int a, b;` gives two.
  NODE_IF,            // condition, then, else or NULL
  // `integer` is the N of a `#pragma unroll N` above it.
  NODE_FOR,     // start, condition, step (each may be NULL), body; a while loop too
  NODE_DO,      // body, condition
  NODE_SWITCH,  // value, body
  NODE_CASE,    // value, first statement
  NODE_DEFAULT, // first statement
  NODE_BREAK,
  NODE_CONTINUE,
  NODE_RETURN, // value, if any
  NODE_GOTO,   // `name`
  NODE_LABEL,  // statement; `name`
} NodeKind;

typedef struct Node Node;
typedef struct Symbol Symbol;

struct Node {
  NodeKind kind;
  Operator op;
  Range range;      // of statements and calls only
  const Type* type; // of expressions only
  const char* name;
  Symbol* symbol;
  union {
    uint64_t integer;
    double real;
  };
  LIST(Node*) children;
};

typedef enum { SYMBOL_LOCAL, SYMBOL_PARAMETER, SYMBOL_GLOBAL, SYMBOL_FUNCTION } SymbolKind;

struct Symbol {
  SymbolKind kind;
  const char* name;
  const Type* type;
  Range range;    // a function's or global's whole definition; {-1, -1} if not in the input
  bool is_static; // a local that is static or extern
  int index;      // of a parameter or local: its place in its function's `variables`

  Strings attributes; // each annotate("x") as "x"

  // Filled in by view_symbol.
  Node* body; // a function's block or a global's initial value; NULL if there is none
  int parameter_count;
  LIST(Symbol*) variables; // the parameters, then the locals
};

static inline Node* node_child(const Node* node, int index) {
  return index < node->children.count ? node->children.items[index] : NULL;
}

const char* operator_text(Operator op);
const Node* node_uncast(const Node* node);
bool node_calls(const Node* node, const char* function); // is this very node such a call?

// Visits `node` and all below it in source order, until `visit` returns true.
typedef bool NodeVisitor(const Node* node, void* context);
bool node_search(const Node* node, NodeVisitor* visit, void* context);
