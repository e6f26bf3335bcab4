// libclang's cursors as our syntax.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "front/lexer.h"
#include "front/parse.h"

// Deeper code becomes NODE_UNKNOWN, which keeps every walk over the syntax within the stack.
enum { DEEPEST_NODE = 1000 };

typedef struct {
  View* view;
  Symbol* function;
  int depth;
} Lowering;

static const Operator BINARY_OPERATORS[] = {
    [CXBinaryOperator_Mul] = OPERATOR_MULTIPLY,
    [CXBinaryOperator_Div] = OPERATOR_DIVIDE,
    [CXBinaryOperator_Rem] = OPERATOR_REMAINDER,
    [CXBinaryOperator_Add] = OPERATOR_ADD,
    [CXBinaryOperator_Sub] = OPERATOR_SUBTRACT,
    [CXBinaryOperator_Shl] = OPERATOR_SHIFT_LEFT,
    [CXBinaryOperator_Shr] = OPERATOR_SHIFT_RIGHT,
    [CXBinaryOperator_LT] = OPERATOR_LESS,
    [CXBinaryOperator_GT] = OPERATOR_GREATER,
    [CXBinaryOperator_LE] = OPERATOR_LESS_EQUAL,
    [CXBinaryOperator_GE] = OPERATOR_GREATER_EQUAL,
    [CXBinaryOperator_EQ] = OPERATOR_EQUAL,
    [CXBinaryOperator_NE] = OPERATOR_NOT_EQUAL,
    [CXBinaryOperator_And] = OPERATOR_AND,
    [CXBinaryOperator_Xor] = OPERATOR_XOR,
    [CXBinaryOperator_Or] = OPERATOR_OR,
    [CXBinaryOperator_LAnd] = OPERATOR_LOGICAL_AND,
    [CXBinaryOperator_LOr] = OPERATOR_LOGICAL_OR,
    [CXBinaryOperator_MulAssign] = OPERATOR_MULTIPLY,
    [CXBinaryOperator_DivAssign] = OPERATOR_DIVIDE,
    [CXBinaryOperator_RemAssign] = OPERATOR_REMAINDER,
    [CXBinaryOperator_AddAssign] = OPERATOR_ADD,
    [CXBinaryOperator_SubAssign] = OPERATOR_SUBTRACT,
    [CXBinaryOperator_ShlAssign] = OPERATOR_SHIFT_LEFT,
    [CXBinaryOperator_ShrAssign] = OPERATOR_SHIFT_RIGHT,
    [CXBinaryOperator_AndAssign] = OPERATOR_AND,
    [CXBinaryOperator_XorAssign] = OPERATOR_XOR,
    [CXBinaryOperator_OrAssign] = OPERATOR_OR,
    [CXBinaryOperator_Comma] = OPERATOR_COMMA,
};

static const Operator UNARY_OPERATORS[CXUnaryOperator_Coawait + 1] = {
    [CXUnaryOperator_PostInc] = OPERATOR_POST_INCREMENT,
    [CXUnaryOperator_PostDec] = OPERATOR_POST_DECREMENT,
    [CXUnaryOperator_PreInc] = OPERATOR_PRE_INCREMENT,
    [CXUnaryOperator_PreDec] = OPERATOR_PRE_DECREMENT,
    [CXUnaryOperator_AddrOf] = OPERATOR_ADDRESS,
    [CXUnaryOperator_Deref] = OPERATOR_DEREFERENCE,
    [CXUnaryOperator_Plus] = OPERATOR_PLUS,
    [CXUnaryOperator_Minus] = OPERATOR_NEGATE,
    [CXUnaryOperator_Not] = OPERATOR_COMPLEMENT,
    [CXUnaryOperator_LNot] = OPERATOR_LOGICAL_NOT,
};

// The cursors that need nothing but their children.
static const NodeKind PLAIN_KINDS[CXCursor_LastStmt + 1] = {
    [CXCursor_ConditionalOperator] = NODE_CONDITIONAL,
    [CXCursor_ArraySubscriptExpr] = NODE_INDEX,
    [CXCursor_InitListExpr] = NODE_INITIALIZER,
    [CXCursor_CompoundStmt] = NODE_BLOCK,
    [CXCursor_NullStmt] = NODE_BLOCK,
    [CXCursor_DeclStmt] = NODE_BLOCK,
    [CXCursor_IfStmt] = NODE_IF,
    [CXCursor_DoStmt] = NODE_DO,
    [CXCursor_SwitchStmt] = NODE_SWITCH,
    [CXCursor_CaseStmt] = NODE_CASE,
    [CXCursor_DefaultStmt] = NODE_DEFAULT,
    [CXCursor_BreakStmt] = NODE_BREAK,
    [CXCursor_ContinueStmt] = NODE_CONTINUE,
    [CXCursor_ReturnStmt] = NODE_RETURN,
};

static Node* lower_node(Lowering* lowering, CXCursor cursor);

typedef struct {
  Lowering* lowering;
  Node* parent;
} ChildReader;

static bool is_code(CXCursor cursor) {
  return clang_isExpression(cursor.kind) || clang_isStatement(cursor.kind) ||
         cursor.kind == CXCursor_VarDecl;
}

// A statement's range takes in its semicolon, so that it can be edited whole.
static void set_range(View* view, Node* node, CXCursor cursor, bool is_statement) {
  Range range = view_buffer_range(view, cursor);
  if (is_statement && range.end > 0 && view->buffer[range.end - 1] != '}') {
    Token next = lexer_peek(lexer_over(view->buffer, (Range){range.end, view->length}));
    if (token_is(view->buffer, next, ";")) range.end = next.range.end;
  }
  node->range = view_input_range(view, range);
}

static enum CXChildVisitResult read_child(CXCursor cursor, CXCursor parent, void* data) {
  ChildReader* reader = data;
  if (!is_code(cursor)) return CXChildVisit_Continue;
  bool in_block = parent.kind == CXCursor_CompoundStmt;
  if (in_block && cursor.kind == CXCursor_DeclStmt) return CXChildVisit_Recurse;
  Node* child = lower_node(reader->lowering, cursor);
  if (in_block || !clang_isExpression(cursor.kind))
    set_range(reader->lowering->view, child, cursor, true);
  LIST_PUSH(&reader->parent->children, child);
  return CXChildVisit_Continue;
}

static Node* node_with_children(Lowering* lowering, CXCursor cursor, NodeKind kind) {
  Node* node = NEW(Node);
  node->kind = kind;
  if (clang_isExpression(cursor.kind))
    node->type = lower_type(lowering->view, clang_getCursorType(cursor));
  clang_visitChildren(cursor, read_child, &(ChildReader){lowering, node});
  return node;
}

static Node* node_alone(Lowering* lowering, CXCursor cursor, NodeKind kind) {
  Node* node = NEW(Node);
  node->kind = kind;
  node->type = lower_type(lowering->view, clang_getCursorType(cursor));
  return node;
}

static Node* unknown(Node* node, CXCursor cursor) {
  node->kind = NODE_UNKNOWN;
  node->name = string_take(clang_getCursorKindSpelling(cursor.kind));
  return node;
}

// The macro, such as FID_main, whose whole text is this literal.
static const char* literal_name(View* view, CXCursor cursor) {
  CXFile file = NULL;
  unsigned offset = 0;
  clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, &offset);
  if (!file || !clang_File_isEqual(file, view->file)) return NULL;
  Token used = lexer_peek(lexer_over(view->buffer, (Range){(int)offset, view->length}));
  if (used.kind != TOKEN_NAME) return NULL;
  const char* name = token_string(view->buffer, used);
  Lexer spelled = view_spelling(view, cursor);
  int before = spelled.at, length = (int)strlen(name);
  while (before > 0 && strchr(" \t\r\n\\", spelled.text[before - 1])) before--;
  if (before < length || memcmp(spelled.text + before - length, name, (size_t)length) != 0)
    return NULL;
  int after = lexer_next(&spelled).range.end;
  int next = lexer_peek(spelled).range.begin;
  const char* newline = memchr(spelled.text + after, '\n', (size_t)(next - after));
  return newline && !memchr(spelled.text + after, '\\', (size_t)(newline - spelled.text - after))
             ? name
             : NULL;
}

static Node* lower_constant(Lowering* lowering, CXCursor cursor) {
  Node* node = node_alone(lowering, cursor, NODE_INTEGER);
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
  if (kind == CXEval_Int) {
    node->integer = clang_EvalResult_isUnsignedInt(result)
                        ? clang_EvalResult_getAsUnsigned(result)
                        : (uint64_t)clang_EvalResult_getAsLongLong(result);
    if (cursor.kind == CXCursor_IntegerLiteral) node->name = literal_name(lowering->view, cursor);
  } else if (kind == CXEval_Float) {
    node->kind = NODE_FLOAT;
    node->real = clang_EvalResult_getAsDouble(result);
  } else {
    unknown(node, cursor);
  }
  if (result) clang_EvalResult_dispose(result);
  return node;
}

static Node* lower_name(Lowering* lowering, CXCursor cursor) {
  CXCursor declaration = clang_getCursorReferenced(cursor);
  Node* node = node_alone(lowering, cursor, NODE_NAME);
  if (declaration.kind == CXCursor_EnumConstantDecl) {
    node->kind = NODE_INTEGER;
    node->integer = (uint64_t)clang_getEnumConstantDeclValue(declaration);
    node->name = string_take(clang_getCursorSpelling(declaration));
  } else {
    node->symbol = lower_symbol(lowering->view, declaration);
    node->name = node->symbol->name;
  }
  return node;
}

static bool types_match(const Type* a, const Type* b) {
  if (a == b) return true;
  if (!a || !b || a->kind != b->kind || a->size != b->size || a->is_signed != b->is_signed)
    return false;
  if (a->kind != TYPE_POINTER) return true;
  return a->element->is_volatile == b->element->is_volatile && types_match(a->element, b->element);
}

static Node* lower_cast(Lowering* lowering, CXCursor cursor) {
  Node* node = node_with_children(lowering, cursor, NODE_CAST);
  if (!node->children.count) return unknown(node, cursor);
  if (cursor.kind == CXCursor_UnexposedExpr && node->children.count > 1) {
    // An atomic builtin has no cursor kind of its own.
    Lexer spelled = view_spelling(lowering->view, cursor);
    Token builtin = lexer_next(&spelled);
    node->kind = NODE_CALL;
    node->name = token_string(spelled.text, builtin);
    return strstr(node->name, "_atomic_") ? node : unknown(node, cursor);
  }
  Node* operand = LIST_LAST(node->children);
  if (types_match(node->type, operand->type)) return operand;
  node->children.items[0] = operand;
  node->children.count = 1;
  return node;
}

static Node* lower_call(Lowering* lowering, CXCursor cursor) {
  Node* node = node_with_children(lowering, cursor, NODE_INDIRECT_CALL);
  enum CXCursorKind called = clang_getCursorReferenced(cursor).kind;
  if (called == CXCursor_Constructor && node->children.count == 1) return node->children.items[0];
  if (called == CXCursor_Constructor) {
    node->kind = NODE_INITIALIZER;
  } else if (called == CXCursor_CXXMethod && node->children.count == 3) { // a struct's `=`
    node->kind = NODE_ASSIGN;
    node->children.items[1] = node->children.items[--node->children.count];
  } else if (node->children.count) {
    const Node* callee = node_uncast(node->children.items[0]);
    if (callee->kind != NODE_NAME || callee->symbol->kind != SYMBOL_FUNCTION) return node;
    node->kind = NODE_CALL;
    node->symbol = callee->symbol;
    node->name = callee->name;
    node->children.items++;
    node->children.capacity = --node->children.count;
    set_range(lowering->view, node, cursor, false);
  }
  return node;
}

static Node* lower_operator(Lowering* lowering, CXCursor cursor) {
  Node* node = node_with_children(lowering, cursor, NODE_UNARY);
  if (cursor.kind == CXCursor_UnaryOperator) {
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    node->op = UNARY_OPERATORS[kind];
    if (kind == CXUnaryOperator_Extension) return node->children.items[0];
    return node->op ? node : unknown(node, cursor);
  }
  enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
  bool assigns = kind >= CXBinaryOperator_Assign && kind <= CXBinaryOperator_OrAssign;
  node->kind = assigns ? NODE_ASSIGN : NODE_BINARY;
  node->op = BINARY_OPERATORS[kind];
  return (assigns || node->op) && node->children.count == 2 ? node : unknown(node, cursor);
}

// libclang doesn't show loop pragmas, so this reads the line above.
static uint64_t unroll_count(const View* view, CXCursor loop) {
  static const char pragma[] = "#pragma unroll ";
  int end = view_buffer_range(view, loop).begin;
  while (end > 0 && isspace((unsigned char)view->buffer[end - 1])) end--;
  int digits = end, length = (int)strlen(pragma);
  while (digits > 0 && isdigit((unsigned char)view->buffer[digits - 1])) digits--;
  if (digits < length || memcmp(view->buffer + digits - length, pragma, (size_t)length) != 0)
    return 0;
  return strtoull(view->buffer + digits, NULL, 10);
}

// libclang leaves out the empty parts of a `for`, so its spelling tells which are there.
static Node* lower_loop(Lowering* lowering, CXCursor cursor) {
  Node* node = node_with_children(lowering, cursor, NODE_FOR);
  node->integer = unroll_count(lowering->view, cursor);
  int given = node->children.count - 1;
  bool has_part[3] = {given == 3, given == 3 || cursor.kind == CXCursor_WhileStmt, given == 3};
  if (cursor.kind == CXCursor_ForStmt && given > 0 && given < 3) {
    Lexer lexer = view_spelling(lowering->view, cursor);
    lexer_next(&lexer);
    lexer_next(&lexer);
    for (int part = 0; part < 3; part++) {
      Token token = lexer_next(&lexer);
      has_part[part] = !token_is(lexer.text, token, part < 2 ? ";" : ")");
      while (part < 2 && token.kind != TOKEN_END && !token_is(lexer.text, token, ";"))
        token = lexer_next(&lexer);
    }
  }
  if (has_part[0] + has_part[1] + has_part[2] != given) return unknown(node, cursor);
  Node* const* next = node->children.items;
  memset(&node->children, 0, sizeof node->children);
  for (int part = 0; part < 3; part++) LIST_PUSH(&node->children, has_part[part] ? *next++ : NULL);
  LIST_PUSH(&node->children, *next);
  return node;
}

static void add_variable(Lowering* lowering, Symbol* variable) {
  variable->index = lowering->function->variables.count;
  LIST_PUSH(&lowering->function->variables, variable);
}

static Node* lower_variable(Lowering* lowering, CXCursor cursor) {
  Node* node = NEW(Node);
  node->kind = NODE_DECLARE;
  node->symbol = lower_symbol(lowering->view, cursor);
  node->name = node->symbol->name;
  add_variable(lowering, node->symbol);
  CXCursor initial = clang_Cursor_getVarDeclInitializer(cursor);
  if (clang_Cursor_isNull(initial)) return node;
  Node* value = lower_node(lowering, initial);
  // C++ constructs a struct that C leaves alone.
  bool is_default = initial.kind == CXCursor_CallExpr && value->kind == NODE_INITIALIZER &&
                    !value->children.count;
  if (!is_default) LIST_PUSH(&node->children, value);
  return node;
}

static Node* lower_named(Lowering* lowering, CXCursor cursor, NodeKind kind) {
  Node* node = node_with_children(lowering, cursor, kind);
  CXCursor named = kind == NODE_GOTO ? clang_getCursorReferenced(cursor) : cursor;
  node->name = string_take(clang_getCursorSpelling(named));
  if (kind == NODE_MEMBER)
    node->integer = (uint64_t)clang_Cursor_getOffsetOfField(clang_getCursorReferenced(cursor)) / 8;
  return node;
}

static Node* lower_other(Lowering* lowering, CXCursor cursor) {
  NodeKind kind = cursor.kind <= CXCursor_LastStmt ? PLAIN_KINDS[cursor.kind] : NODE_UNKNOWN;
  Node* node = node_with_children(lowering, cursor, kind);
  bool wraps = cursor.kind == CXCursor_ParenExpr || cursor.kind == CXCursor_CompoundLiteralExpr ||
               cursor.kind == CXCursor_UnexposedStmt; // one with an attribute or a pragma
  if ((wraps && node->children.count) ||
      (cursor.kind == CXCursor_DeclStmt && node->children.count == 1))
    return LIST_LAST(node->children);
  return kind ? node : unknown(node, cursor);
}

static Node* lower_by_kind(Lowering* lowering, CXCursor cursor) {
  switch (cursor.kind) {
  case CXCursor_IntegerLiteral:
  case CXCursor_CharacterLiteral:
  case CXCursor_FloatingLiteral:
  case CXCursor_CXXBoolLiteralExpr:
  case CXCursor_UnaryExpr: return lower_constant(lowering, cursor);
  case CXCursor_CXXNullPtrLiteralExpr:
  case CXCursor_GNUNullExpr: return node_alone(lowering, cursor, NODE_INTEGER);
  case CXCursor_DeclRefExpr: return lower_name(lowering, cursor);
  case CXCursor_UnexposedExpr:
  case CXCursor_CStyleCastExpr:
  case CXCursor_CXXStaticCastExpr:
  case CXCursor_CXXReinterpretCastExpr:
  case CXCursor_CXXFunctionalCastExpr: return lower_cast(lowering, cursor);
  case CXCursor_CallExpr: return lower_call(lowering, cursor);
  case CXCursor_UnaryOperator:
  case CXCursor_BinaryOperator:
  case CXCursor_CompoundAssignOperator: return lower_operator(lowering, cursor);
  case CXCursor_ForStmt:
  case CXCursor_WhileStmt: return lower_loop(lowering, cursor);
  case CXCursor_VarDecl: return lower_variable(lowering, cursor);
  case CXCursor_StringLiteral: return lower_named(lowering, cursor, NODE_STRING);
  case CXCursor_MemberRefExpr: return lower_named(lowering, cursor, NODE_MEMBER);
  case CXCursor_GotoStmt: return lower_named(lowering, cursor, NODE_GOTO);
  case CXCursor_LabelStmt: return lower_named(lowering, cursor, NODE_LABEL);
  default: return lower_other(lowering, cursor);
  }
}

static Node* lower_node(Lowering* lowering, CXCursor cursor) {
  if (lowering->depth >= DEEPEST_NODE)
    return unknown(node_alone(lowering, cursor, NODE_UNKNOWN), cursor);
  lowering->depth++;
  Node* node = lower_by_kind(lowering, cursor);
  lowering->depth--;
  return node;
}

static enum CXChildVisitResult read_function_body(CXCursor cursor, CXCursor parent, void* data) {
  (void)parent;
  Lowering* lowering = data;
  if (cursor.kind != CXCursor_CompoundStmt) return CXChildVisit_Continue;
  lowering->function->body = lower_node(lowering, cursor);
  set_range(lowering->view, lowering->function->body, cursor, false);
  return CXChildVisit_Break;
}

void lower_body(View* view, CXCursor definition, Symbol* symbol) {
  Lowering lowering = {.view = view, .function = symbol};
  symbol->range = view_input_range(view, view_buffer_range(view, definition));
  symbol->type = lower_type(view, clang_getCursorType(definition));
  if (definition.kind == CXCursor_VarDecl) {
    CXCursor initial = clang_Cursor_getVarDeclInitializer(definition);
    if (!clang_Cursor_isNull(initial)) symbol->body = lower_node(&lowering, initial);
    return;
  }
  symbol->parameter_count = clang_Cursor_getNumArguments(definition);
  for (int i = 0; i < symbol->parameter_count; i++)
    add_variable(&lowering, lower_symbol(view, clang_Cursor_getArgument(definition, (unsigned)i)));
  clang_visitChildren(definition, read_function_body, &lowering);
}
