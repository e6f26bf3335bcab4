#include "contract/evaluate.h"

#include "contract/memory.h"

enum { MOST_ARGUMENTS = 64 };

static const Type long_type = {.kind = TYPE_INTEGER, .name = "long", .size = 8, .is_signed = true};

static bool is_aggregate(const Type* type) {
  return type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION;
}

_Noreturn static void not_understood(Machine* machine, const Node* node) {
  machine_fail(machine, "it uses C that bendopt can't follow (%s)",
               node && node->name ? node->name : "an expression");
}

static Operand operand_of(Machine* machine, const Node* node) {
  return (Operand){evaluate(machine, node), node->type};
}

static Word offset_by(Machine* machine, Word address, int64_t bytes) {
  return word_add(machine->bits, address, word_of(bytes));
}

static Word load(Machine* machine, Word address, const Type* type) {
  if (is_aggregate(type)) return address;
  return arithmetic_fit(memory_load(machine, address, type->size), type);
}

void evaluate_store(Machine* machine, Word address, const Type* type, Word value) {
  if (is_aggregate(type))
    memory_copy(machine, address, value, type->size);
  else
    memory_store(machine, address, type->size, value, ACCESS_PLAIN);
}

void evaluate_initializer(Machine* machine, Word address, const Type* type, const Node* initial) {
  if (initial->kind != NODE_INITIALIZER || !is_aggregate(type)) {
    Operand value = operand_of(machine, initial);
    if (is_aggregate(type) && type->kind != value.type->kind) not_understood(machine, initial);
    evaluate_store(machine, address, type, arithmetic_convert(machine, value, type));
    return;
  }
  memory_fill(machine, address, 0, type->size);
  for (int i = 0; i < initial->children.count; i++) {
    if (type->kind == TYPE_RECORD && i >= type->fields.count) not_understood(machine, initial);
    Field part = type->kind == TYPE_RECORD
                     ? type->fields.items[i]
                     : (Field){.type = type->element, .offset = i * (int)type->element->size};
    evaluate_initializer(machine, offset_by(machine, address, part.offset), part.type,
                         node_child(initial, i));
  }
}

Word evaluate_variable(Machine* machine, const Symbol* symbol) {
  if (symbol->kind == SYMBOL_GLOBAL || symbol->kind == SYMBOL_FUNCTION || symbol->is_static)
    return word_of(memory_global(machine, symbol));
  uint64_t* address = &machine->frame->variables[symbol->index];
  if (!*address) *address = memory_local(machine, symbol->type->size);
  return word_of(*address);
}

static Word address_of(Machine* machine, const Node* node) {
  const Node* first = node_child(node, 0);
  if (node->kind == NODE_NAME && node->symbol) return evaluate_variable(machine, node->symbol);
  if (node->kind == NODE_UNARY && node->op == OPERATOR_DEREFERENCE) return evaluate(machine, first);
  if (node->kind == NODE_MEMBER)
    return offset_by(machine, evaluate(machine, first), (int64_t)node->integer);
  if (node->kind == NODE_INDEX) {
    Operand base = operand_of(machine, first);
    return arithmetic_binary(machine, OPERATOR_ADD, base, operand_of(machine, node_child(node, 1)));
  }
  if (node->kind != NODE_INITIALIZER) not_understood(machine, node);
  Word address = word_of(memory_local(machine, node->type->size));
  if (!is_aggregate(node->type) && !first) not_understood(machine, node);
  evaluate_initializer(machine, address, node->type, is_aggregate(node->type) ? node : first);
  return address;
}

// `target op= change`. The value it had goes to `before`.
static Word update(Machine* machine, const Node* target, Operator op, Operand change,
                   Word* before) {
  if (target->type->kind == TYPE_BOOL || change.type->kind == TYPE_FLOAT)
    not_understood(machine, target);
  Word address = address_of(machine, target);
  *before = load(machine, address, target->type);
  Word after = arithmetic_binary(machine, op, (Operand){*before, target->type}, change);
  after = arithmetic_fit(after, target->type);
  evaluate_store(machine, address, target->type, after);
  return after;
}

static Word assign(Machine* machine, const Node* node) {
  const Node* target = node_child(node, 0);
  Operand value = operand_of(machine, node_child(node, 1));
  Word before;
  if (node->op != OPERATOR_NONE) return update(machine, target, node->op, value, &before);
  evaluate_store(machine, address_of(machine, target), target->type, value.word);
  return value.word;
}

static Word step(Machine* machine, const Node* node) {
  bool goes_up = node->op == OPERATOR_PRE_INCREMENT || node->op == OPERATOR_POST_INCREMENT;
  Word before;
  Word after = update(machine, node_child(node, 0), goes_up ? OPERATOR_ADD : OPERATOR_SUBTRACT,
                      (Operand){word_of(1), &long_type}, &before);
  return node->op == OPERATOR_PRE_INCREMENT || node->op == OPERATOR_PRE_DECREMENT ? after : before;
}

static Word unary(Machine* machine, const Node* node) {
  const Node* operand = node_child(node, 0);
  switch (node->op) {
  case OPERATOR_PLUS: return evaluate(machine, operand);
  case OPERATOR_NEGATE: return arithmetic_negate(machine, operand_of(machine, operand));
  case OPERATOR_COMPLEMENT:
    return word_xor(machine->bits, evaluate(machine, operand), word_of(UINT64_MAX));
  case OPERATOR_LOGICAL_NOT:
    return word_of_bit(
        bit_not(machine->bits, arithmetic_truth(machine, operand_of(machine, operand))));
  case OPERATOR_ADDRESS: return address_of(machine, operand);
  case OPERATOR_DEREFERENCE: return load(machine, evaluate(machine, operand), node->type);
  case OPERATOR_PRE_INCREMENT:
  case OPERATOR_PRE_DECREMENT:
  case OPERATOR_POST_INCREMENT:
  case OPERATOR_POST_DECREMENT: return step(machine, node);
  default: not_understood(machine, node);
  }
}

bool evaluate_condition(Machine* machine, const Node* expression) {
  return machine_decide(machine, arithmetic_truth(machine, operand_of(machine, expression)));
}

static Word binary(Machine* machine, const Node* node) {
  const Node* right = node_child(node, 1);
  if (node->op == OPERATOR_LOGICAL_AND || node->op == OPERATOR_LOGICAL_OR) {
    bool first = evaluate_condition(machine, node_child(node, 0));
    if (first == (node->op == OPERATOR_LOGICAL_OR)) return word_of(first);
    return word_of_bit(arithmetic_truth(machine, operand_of(machine, right)));
  }
  Operand left = operand_of(machine, node_child(node, 0));
  if (node->op == OPERATOR_COMMA) return evaluate(machine, right);
  return arithmetic_binary(machine, node->op, left, operand_of(machine, right));
}

static Word call(Machine* machine, const Node* node) {
  const char* name = node->name;
  int first = 0;
  if (node->kind == NODE_INDIRECT_CALL)
    name = memory_function_at(machine, evaluate(machine, node_child(node, first++)))->name;
  int count = node->children.count - first;
  if (count < 0 || count > MOST_ARGUMENTS || !name) not_understood(machine, node);
  Operand arguments[count + 1];
  for (int i = 0; i < count; i++) arguments[i] = operand_of(machine, node_child(node, first + i));
  return evaluate_call(machine, name, count, arguments);
}

Word evaluate(Machine* machine, const Node* expression) {
  if (!expression || !expression->type) not_understood(machine, expression);
  const Type* type = expression->type;
  switch (expression->kind) {
  case NODE_INTEGER: return arithmetic_fit(word_of(expression->integer), type);
  case NODE_FLOAT: return arithmetic_float(expression->real, type);
  case NODE_STRING: return word_of(memory_block(machine));
  case NODE_NAME:
  case NODE_INDEX:
  case NODE_MEMBER:
  case NODE_INITIALIZER: return load(machine, address_of(machine, expression), type);
  case NODE_UNARY: return arithmetic_fit(unary(machine, expression), type);
  case NODE_BINARY: return arithmetic_fit(binary(machine, expression), type);
  case NODE_ASSIGN: return assign(machine, expression);
  case NODE_CONDITIONAL:
    return evaluate(
        machine,
        node_child(expression, evaluate_condition(machine, node_child(expression, 0)) ? 1 : 2));
  case NODE_CAST:
    return arithmetic_convert(machine, operand_of(machine, node_child(expression, 0)), type);
  case NODE_CALL:
  case NODE_INDIRECT_CALL: return arithmetic_fit(call(machine, expression), type);
  default: not_understood(machine, expression);
  }
}
