// C expressions as Slang expressions. Assignments and commas become statements ahead of the
// expression, so a `&&`, `||` or `?:` that guards one becomes an `if`.
#include "emit/slang_writer.h"

#include <string.h>

static bool is_call(const Node* node, void* unused) {
  (void)unused;
  return node->kind == NODE_CALL;
}

static bool is_step(Operator op) { return op >= OPERATOR_PRE_INCREMENT; }

static Operand float_constant(const Node* node, const Type* type) {
  float real = (float)node->real;
  uint32_t bits = 0;
  memcpy(&bits, &real, sizeof bits);
  return (Operand){.text = string_format("asfloat(0x%xu /* %g */)", bits, real), .type = type};
}

static Operand cast(Writer* writer, const Node* node) {
  const Node* operand = node_child(node, 0);
  if (operand->type->kind == TYPE_ARRAY) return slang_address(writer, operand, node->type);
  if (operand->kind == NODE_FLOAT && node->type->kind == TYPE_FLOAT)
    return float_constant(operand, node->type);
  return slang_convert(writer, slang_value(writer, operand), node->type);
}

Operand slang_condition(Writer* writer, const Node* node) {
  return slang_convert(writer, slang_value(writer, node), &slang_bool);
}

// A place that is both read and written is found once.
static Place settled_place(Writer* writer, const Node* node) {
  if (node->kind == NODE_INDEX && node_search(node, is_call, NULL)) {
    Type* pointer = NEW(Type);
    *pointer = (Type){.kind = TYPE_POINTER, .name = "a pointer", .size = 8, .element = node->type};
    return slang_pointee(writer, slang_keep(writer, slang_address(writer, node, pointer)));
  }
  Place place = slang_place(writer, node);
  if (!place.variable.text) place.address = slang_keep(writer, place.address);
  return place;
}

static Operand assign(Writer* writer, const Node* node, bool is_used) {
  const Node* target = node_child(node, 0);
  Operand value = slang_value(writer, node_child(node, 1));
  Place place;
  if (node->op == OPERATOR_NONE) {
    place = slang_place(writer, target);
  } else {
    if (node_search(node_child(node, 1), is_call, NULL)) value = slang_keep(writer, value);
    place = settled_place(writer, target);
    value = slang_binary(writer, node->op, slang_read(writer, place), value);
  }
  value = slang_convert(writer, value, place.type);
  if (is_used) value = slang_keep(writer, value);
  slang_write(writer, place, value);
  return value;
}

static Operand step(Writer* writer, const Node* node, bool is_used) {
  bool is_up = node->op == OPERATOR_PRE_INCREMENT || node->op == OPERATOR_POST_INCREMENT;
  bool gives_old = node->op == OPERATOR_POST_INCREMENT || node->op == OPERATOR_POST_DECREMENT;
  Place place = settled_place(writer, node_child(node, 0));
  Operand old = slang_read(writer, place);
  if (is_used && gives_old) old = slang_keep(writer, old);
  Operand value = slang_binary(writer, is_up ? OPERATOR_ADD : OPERATOR_SUBTRACT, old,
                               slang_constant(&slang_int, 1));
  value = slang_convert(writer, value, place.type);
  if (is_used && !gives_old) value = slang_keep(writer, value);
  slang_write(writer, place, value);
  return gives_old ? old : value;
}

// An operand that is evaluated only sometimes, with the statements that must come before it.
typedef struct {
  Operand value;
  Text statements;
} Arm;

static Arm arm_of(Writer* writer, const Node* node, const Type* type) {
  Arm arm = {0};
  Text* before = slang_divert(writer, &arm.statements);
  arm.value = slang_convert(writer, slang_value(writer, node), type);
  slang_resume(writer, before);
  return arm;
}

static void write_arm(Writer* writer, Arm arm, const char* result) {
  text_add(writer->frame->text, text_string(&arm.statements));
  slang_line(writer, "%s = %s;", result, arm.value.text);
}

static Operand logical(Writer* writer, const Node* node) {
  bool is_or = node->op == OPERATOR_LOGICAL_OR;
  Operand left = slang_condition(writer, node_child(node, 0));
  if (left.is_constant)
    return left.bits == is_or ? left : slang_condition(writer, node_child(node, 1));
  Arm right = arm_of(writer, node_child(node, 1), &slang_bool);
  Operand result = {.type = &slang_bool};
  if (right.statements.length == 0) {
    result.text = string_format("(%s %s %s)", left.text, operator_text(node->op), right.value.text);
    return result;
  }
  result.text = slang_temporary(writer, "bool", left.text);
  slang_open(writer, string_format("if (%s%s)", is_or ? "!" : "", result.text));
  write_arm(writer, right, result.text);
  slang_close(writer);
  return result;
}

static Operand conditional(Writer* writer, const Node* node) {
  Operand test = slang_condition(writer, node_child(node, 0));
  if (test.is_constant)
    return slang_convert(writer, slang_value(writer, node_child(node, test.bits ? 1 : 2)),
                         node->type);
  Arm yes = arm_of(writer, node_child(node, 1), node->type);
  Arm no = arm_of(writer, node_child(node, 2), node->type);
  Operand result = {.type = node->type, .root = yes.value.root};
  if (!result.root != !no.value.root ||
      (result.root && !string_is(result.root->text, no.value.root->text)))
    slang_fail(writer, "a choice between pointers into different variables");
  if (yes.statements.length == 0 && no.statements.length == 0) {
    result.text = string_format("(%s ? %s : %s)", test.text, yes.value.text, no.value.text);
    return result;
  }
  result.text = slang_temporary(writer, slang_operand_type(writer, result), NULL);
  slang_open(writer, string_format("if (%s)", test.text));
  write_arm(writer, yes, result.text);
  slang_else(writer);
  write_arm(writer, no, result.text);
  slang_close(writer);
  return result;
}

static Operand binary(Writer* writer, const Node* node) {
  if (node->op == OPERATOR_LOGICAL_AND || node->op == OPERATOR_LOGICAL_OR)
    return logical(writer, node);
  if (node->op == OPERATOR_COMMA) {
    slang_effect(writer, node_child(node, 0));
    return slang_value(writer, node_child(node, 1));
  }
  Operand left = slang_value(writer, node_child(node, 0));
  return slang_binary(writer, node->op, left, slang_value(writer, node_child(node, 1)));
}

static Operand unary(Writer* writer, const Node* node) {
  if (is_step(node->op)) return step(writer, node, true);
  if (node->op == OPERATOR_ADDRESS) return slang_address(writer, node_child(node, 0), node->type);
  if (node->op == OPERATOR_DEREFERENCE) return slang_read(writer, slang_place(writer, node));
  return slang_unary(writer, node->op, slang_value(writer, node_child(node, 0)));
}

static Operand name(Writer* writer, const Node* node) {
  const Symbol* symbol = node->symbol;
  if (symbol->kind == SYMBOL_PARAMETER &&
      writer->frame->bindings[symbol->index].constant.is_constant)
    return writer->frame->bindings[symbol->index].constant;
  return slang_read(writer, slang_place(writer, node));
}

const char* slang_initial_value(Writer* writer, const Node* node, const Type* type) {
  if (!node) return slang_zero(writer, type);
  if (node->kind != NODE_INITIALIZER) {
    Operand value = slang_convert(writer, slang_value(writer, node), type);
    if (value.root) slang_fail(writer, "a pointer to a variable is kept in a record or an array");
    return value.text;
  }
  if (type->is_union)
    return slang_initial_value(writer, node_child(node, 0), type->fields.items[0].type);
  if (type->kind != TYPE_ARRAY && type->kind != TYPE_RECORD)
    return slang_initial_value(writer, node_child(node, 0), type);
  Strings parts = {0};
  int count = type->kind == TYPE_ARRAY ? (int)type->length : type->fields.count;
  for (int i = 0; i < count; i++) {
    const Type* part = type->kind == TYPE_ARRAY ? type->element : type->fields.items[i].type;
    LIST_PUSH(&parts, slang_initial_value(writer, node_child(node, i), part));
  }
  return string_format("{%s}", strings_join(parts, ", "));
}

static Operand compound_literal(Writer* writer, const Node* node) {
  const char* value = slang_initial_value(writer, node, node->type);
  return (Operand){.text = slang_temporary(writer, slang_type(writer, node->type), value),
                   .type = node->type};
}

Operand slang_value(Writer* writer, const Node* node) {
  switch (node->kind) {
  case NODE_INTEGER: return slang_constant(node->type, node->integer);
  case NODE_FLOAT: return float_constant(node, node->type);
  case NODE_NAME: return name(writer, node);
  case NODE_INDEX:
  case NODE_MEMBER: return slang_read(writer, slang_place(writer, node));
  case NODE_UNARY: return unary(writer, node);
  case NODE_BINARY: return binary(writer, node);
  case NODE_ASSIGN: return assign(writer, node, true);
  case NODE_CONDITIONAL: return conditional(writer, node);
  case NODE_CAST: return cast(writer, node);
  case NODE_CALL: return slang_call(writer, node);
  case NODE_INITIALIZER: return compound_literal(writer, node);
  case NODE_INDIRECT_CALL: slang_fail(writer, "a call through a pointer"); break;
  case NODE_STRING: slang_fail(writer, "a string"); break;
  default: slang_fail(writer, "%s", node->name ? node->name : "a statement used as a value");
  }
  return slang_constant(&slang_int, 0);
}

static void conditional_effect(Writer* writer, const Node* node) {
  Operand test = slang_condition(writer, node_child(node, 0));
  if (test.is_constant) {
    slang_effect(writer, node_child(node, test.bits ? 1 : 2));
    return;
  }
  slang_open(writer, string_format("if (%s)", test.text));
  slang_effect(writer, node_child(node, 1));
  slang_else(writer);
  slang_effect(writer, node_child(node, 2));
  slang_close(writer);
}

void slang_effect(Writer* writer, const Node* node) {
  node = node_uncast(node);
  if (node->kind == NODE_ASSIGN) {
    assign(writer, node, false);
  } else if (node->kind == NODE_UNARY && is_step(node->op)) {
    step(writer, node, false);
  } else if (node->kind == NODE_CONDITIONAL) {
    conditional_effect(writer, node);
  } else if (node->kind == NODE_BINARY && node->op == OPERATOR_COMMA) {
    FOR_EACH(child, node->children) slang_effect(writer, child);
  } else if (node->kind == NODE_CALL) {
    slang_line(writer, "%s;", slang_call(writer, node).text);
  } else if (node->kind != NODE_NAME) {
    Operand value = slang_value(writer, node);
    if (node_search(node, is_call, NULL)) slang_keep(writer, value);
  }
}
