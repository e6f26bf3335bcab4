#include "ir/syntax.h"

#include "base/text.h"

static const char* const OPERATOR_TEXTS[] = {
    [OPERATOR_NONE] = "",
    [OPERATOR_ADD] = "+",
    [OPERATOR_SUBTRACT] = "-",
    [OPERATOR_MULTIPLY] = "*",
    [OPERATOR_DIVIDE] = "/",
    [OPERATOR_REMAINDER] = "%",
    [OPERATOR_AND] = "&",
    [OPERATOR_OR] = "|",
    [OPERATOR_XOR] = "^",
    [OPERATOR_SHIFT_LEFT] = "<<",
    [OPERATOR_SHIFT_RIGHT] = ">>",
    [OPERATOR_EQUAL] = "==",
    [OPERATOR_NOT_EQUAL] = "!=",
    [OPERATOR_LESS] = "<",
    [OPERATOR_LESS_EQUAL] = "<=",
    [OPERATOR_GREATER] = ">",
    [OPERATOR_GREATER_EQUAL] = ">=",
    [OPERATOR_LOGICAL_AND] = "&&",
    [OPERATOR_LOGICAL_OR] = "||",
    [OPERATOR_COMMA] = ",",
    [OPERATOR_PLUS] = "+",
    [OPERATOR_NEGATE] = "-",
    [OPERATOR_COMPLEMENT] = "~",
    [OPERATOR_LOGICAL_NOT] = "!",
    [OPERATOR_ADDRESS] = "&",
    [OPERATOR_DEREFERENCE] = "*",
    [OPERATOR_PRE_INCREMENT] = "++",
    [OPERATOR_PRE_DECREMENT] = "--",
    [OPERATOR_POST_INCREMENT] = "++",
    [OPERATOR_POST_DECREMENT] = "--",
};

const char* operator_text(Operator op) { return OPERATOR_TEXTS[op]; }

const Node* node_uncast(const Node* node) {
  while (node->kind == NODE_CAST) node = node->children.items[0];
  return node;
}

bool node_calls(const Node* node, const char* function) {
  return node && node->kind == NODE_CALL && string_is(node->name, function);
}

bool node_search(const Node* node, NodeVisitor* visit, void* context) {
  if (!node) return false;
  if (visit(node, context)) return true;
  FOR_EACH(child, node->children) {
    if (node_search(child, visit, context)) return true;
  }
  return false;
}
