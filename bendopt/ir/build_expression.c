// C expressions as values.
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ir/builder.h"

enum { DIVISION_WORK = 16 };

// Where an lvalue lives: in a slot, or else in the heap.
typedef struct {
  Value** slot;
  Value* pointer;
} Place;

static bool is_local(const Symbol* symbol) {
  return symbol && (symbol->kind == SYMBOL_LOCAL || symbol->kind == SYMBOL_PARAMETER);
}

static bool is_parameter(const Builder* builder, const Node* node, int index) {
  const Symbol* function = builder->frame->function;
  return index < function->parameter_count && node->symbol == function->variables.items[index];
}

static bool in_direct_segment(const Builder* builder) {
  return builder->frame->kind == FRAME_DIRECT_SEGMENT;
}

// The number of a segment's register, such as r3; else -1.
static int register_number(const Builder* builder, const Symbol* symbol) {
  const char* digits = symbol->name + 1;
  if (builder->frame->definition->kind != DEFINITION_SEGMENT || symbol->name[0] != 'r') return -1;
  if (!*digits || digits[strspn(digits, "0123456789")]) return -1;
  long number = strtol(digits, NULL, 10);
  return number < REGISTER_COUNT ? (int)number : -1;
}

Values local_array(Builder* builder, const Node* node) {
  node = node_uncast(node);
  if (node->kind != NODE_NAME || !is_local(node->symbol)) return (Values){0};
  if (builder->frame->definition->kind == DEFINITION_SPIN && is_parameter(builder, node, 1))
    return (Values){.items = builder->path.slots, .count = builder->frame->outer_count};
  if (node->symbol->type->kind != TYPE_ARRAY) return (Values){0};
  return (Values){.items = frame_slot(builder, node->symbol),
                  .count = (int)node->symbol->type->length};
}

int build_constant(Builder* builder, const Node* node) {
  const Value* value = build_value(builder, node);
  if (value->op != OP_CONSTANT) builder_give_up(builder, "a size or offset in it is not constant");
  return (int32_t)value->constant;
}

static Place place_of_element(Builder* builder, const Node* node) {
  const Node *base = node_uncast(node->children.items[0]), *index = node->children.items[1];
  if (in_direct_segment(builder) && base->kind == NODE_NAME && string_is(base->name, "STK"))
    return (Place){.slot = stack_slot(builder, build_constant(builder, index))};
  Values array = local_array(builder, base);
  if (array.items) {
    int at = build_constant(builder, index);
    if (at < 0 || at >= array.count) builder_give_up(builder, "it indexes past `%s`", base->name);
    return (Place){.slot = &array.items[at]};
  }
  if (build_value(builder, node->children.items[0]) != value_heap() || index->type->is_signed)
    builder_give_up(builder, "it indexes something other than the heap");
  return (Place){.pointer = heap_word(value_convert(build_value(builder, index), SORT_U64))};
}

static Place place_of(Builder* builder, const Node* node) {
  if (node->kind == NODE_INDEX) return place_of_element(builder, node);
  if (node->kind != NODE_NAME) builder_give_up(builder, "it assigns through a pointer");
  builder_sort(builder, node->type);
  if (is_local(node->symbol)) return (Place){.slot = frame_slot(builder, node->symbol)};
  int number = register_number(builder, node->symbol);
  if (number < 0) builder_give_up(builder, "it uses `%s`", node->name);
  return (Place){.slot = &builder->path.slots[number]};
}

static Value* build_read(Builder* builder, const Node* node) {
  Place place = place_of(builder, node);
  if (place.pointer) {
    Statement* load = builder_add(builder, STATEMENT_LOAD, VALUES(place.pointer), EFFECT_READS);
    return statement_add_result(load, SORT_U64);
  }
  if (!*place.slot) builder_give_up(builder, "it reads a word that was never written");
  return *place.slot;
}

static Value* build_name(Builder* builder, const Node* node) {
  if (is_parameter(builder, node, 0)) return value_symbol(SORT_OPAQUE, "e");
  if (is_local(node->symbol)) return build_read(builder, node);
  if (in_direct_segment(builder) && string_is(node->name, "seq"))
    return value_constant(SORT_U32, 1);
  if (string_is(node->name, "DEVICE")) return value_symbol(SORT_U32, node->name);
  if (string_is(node->name, "STAT_OFF") || string_is(node->name, "HEAP_OFF"))
    return value_symbol(SORT_U64, node->name);
  if (node->type->kind == TYPE_ARRAY && string_starts(node->name, "TAB_"))
    return value_symbol(SORT_OPAQUE, node->name);
  return build_read(builder, node);
}

static Value* build_assignment(Builder* builder, const Node* node) {
  if (node->op) builder_give_up(builder, "it uses `%s=`", operator_text(node->op));
  Value* value = build_value(builder, node->children.items[1]);
  Place place = place_of(builder, node->children.items[0]);
  if (place.slot)
    *place.slot = value;
  else
    builder_add(builder, STATEMENT_STORE, VALUES(place.pointer, value), EFFECT_WRITES);
  return value;
}

// Values are unsigned, which is right for a signed operand only while it isn't negative.
static void require_not_negative(Builder* builder, const Node* node, const Value* value) {
  if (node->type->is_signed && value->limit > sort_maximum(value->sort) / 2)
    builder_give_up(builder, "it computes with a signed number");
}

static Value* build_cast(Builder* builder, const Node* node) {
  const Node* operand = node->children.items[0];
  if (node->type->kind == TYPE_POINTER && operand->type->kind == TYPE_ARRAY)
    return build_value(builder, operand);
  Sort sort = builder_sort(builder, node->type);
  Value* value = build_value(builder, operand);
  if (value->sort == sort) return value;
  if (value->sort > SORT_U64 || (sort == SORT_F32 && value->sort != SORT_U32))
    builder_give_up(builder, "it converts `%s` to `%s`", operand->type->name, node->type->name);
  if (sort > value->sort) require_not_negative(builder, operand, value);
  return value_convert(value, sort);
}

static Value* build_condition(Builder* builder, const Node* node) {
  Value* value = build_value(builder, node);
  if (value->sort > SORT_U64) builder_give_up(builder, "it tests a float or a pointer");
  return value_convert(value, SORT_BOOL);
}

static Value* build_unary(Builder* builder, const Node* node) {
  const Node* operand = node->children.items[0];
  Sort sort = builder_sort(builder, node->type);
  switch (node->op) {
  case OPERATOR_LOGICAL_NOT:
    return value_convert(value_not(build_condition(builder, operand)), sort);
  case OPERATOR_COMPLEMENT:
    return value_with_constant(OP_XOR, build_value(builder, operand), UINT64_MAX);
  case OPERATOR_NEGATE:
    if (sort == SORT_F32) return value_unary(OP_NEGATE, sort, build_value(builder, operand));
    return value_binary(OP_SUBTRACT, value_constant(sort, 0), build_value(builder, operand));
  default: builder_give_up(builder, "it uses the operator `%s`", operator_text(node->op));
  }
}

static Value* build_logical(Builder* builder, const Node* node) {
  bool is_and = node->op == OPERATOR_LOGICAL_AND;
  Value* left = build_condition(builder, node->children.items[0]);
  if (value_is(left, !is_and)) return left;
  int statements = builder->block->count;
  Value* right = build_condition(builder, node->children.items[1]);
  if (builder->block->count != statements && left->op != OP_CONSTANT)
    builder_give_up(builder, "an operand of `%s` has effects", operator_text(node->op));
  return value_binary(is_and ? OP_AND : OP_OR, left, right);
}

static Value* build_arithmetic(Builder* builder, const Node* node) {
  static const Op OPS[] = {
      [OPERATOR_ADD] = OP_ADD,
      [OPERATOR_SUBTRACT] = OP_SUBTRACT,
      [OPERATOR_MULTIPLY] = OP_MULTIPLY,
      [OPERATOR_DIVIDE] = OP_DIVIDE,
      [OPERATOR_REMAINDER] = OP_REMAINDER,
      [OPERATOR_AND] = OP_AND,
      [OPERATOR_OR] = OP_OR,
      [OPERATOR_XOR] = OP_XOR,
      [OPERATOR_SHIFT_LEFT] = OP_SHIFT_LEFT,
      [OPERATOR_SHIFT_RIGHT] = OP_SHIFT_RIGHT,
      [OPERATOR_EQUAL] = OP_EQUAL,
      [OPERATOR_NOT_EQUAL] = OP_EQUAL,
      [OPERATOR_LESS] = OP_LESS,
      [OPERATOR_LESS_EQUAL] = OP_LESS_EQUAL,
      [OPERATOR_GREATER] = OP_LESS,
      [OPERATOR_GREATER_EQUAL] = OP_LESS_EQUAL,
  };
  Op op = OPS[node->op];
  const Node *first = node->children.items[0], *second = node->children.items[1];
  Sort sort = builder_sort(builder, first->type);
  builder_sort(builder, second->type);
  Value* left = build_value(builder, first);
  Value* right = value_convert(build_value(builder, second), sort);
  bool divides = op == OP_DIVIDE || op == OP_REMAINDER;
  if (divides || op == OP_SHIFT_RIGHT || op == OP_LESS || op == OP_LESS_EQUAL) {
    require_not_negative(builder, first, left);
    require_not_negative(builder, second, right);
  }
  builder->work += divides ? DIVISION_WORK : 1;
  bool swaps = node->op == OPERATOR_GREATER || node->op == OPERATOR_GREATER_EQUAL;
  Value* result = swaps ? value_binary(op, right, left) : value_binary(op, left, right);
  return node->op == OPERATOR_NOT_EQUAL ? value_not(result) : result;
}

static Value* build_binary(Builder* builder, const Node* node) {
  if (node->op == OPERATOR_COMMA) builder_give_up(builder, "it uses the comma operator");
  bool is_logical = node->op == OPERATOR_LOGICAL_AND || node->op == OPERATOR_LOGICAL_OR;
  Sort sort = builder_sort(builder, node->type);
  return value_convert(is_logical ? build_logical(builder, node) : build_arithmetic(builder, node),
                       sort);
}

// Ids stay names, since a pass may add to the tables.
static Value* build_integer(Builder* builder, const Node* node) {
  Sort sort = builder_sort(builder, node->type);
  bool is_id = node->name && sort == SORT_U32 && node->integer <= UINT16_MAX;
  if (!is_id) return value_constant(sort, node->integer);
  return value_make(
      (Value){.op = OP_SYMBOL, .sort = sort, .name = node->name, .constant = UINT16_MAX}, 0, NULL);
}

Value* build_value(Builder* builder, const Node* node) {
  switch (node->kind) {
  case NODE_INTEGER: return build_integer(builder, node);
  case NODE_NAME: return build_name(builder, node);
  case NODE_INDEX: return build_read(builder, node);
  case NODE_CAST: return build_cast(builder, node);
  case NODE_UNARY: return build_unary(builder, node);
  case NODE_BINARY: return build_binary(builder, node);
  case NODE_ASSIGN: return build_assignment(builder, node);
  case NODE_CALL: return build_call(builder, node);
  case NODE_CONDITIONAL:
    builder_sort(builder, node->type);
    return build_choice(builder, build_condition(builder, node->children.items[0]),
                        node->children.items[1], node->children.items[2]);
  case NODE_MEMBER:
    if (is_parameter(builder, node->children.items[0], 0) && string_is(node->name, "mem"))
      return value_heap();
    break;
  default: break;
  }
  builder_give_up(builder, "it has an expression of a kind that Bend isn't known to emit");
}
