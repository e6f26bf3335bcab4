// Finds the variable or the address that a C lvalue or pointer stands for.
#include "emit/slang_writer.h"

static Place variable_place(const Type* type, Root variable) {
  return (Place){.type = type, .variable = variable};
}

static Operand offset_address(Operand address, uint64_t bytes) {
  if (bytes == 0) return address;
  if (address.is_table) {
    address.bits += bytes;
    address.text =
        string_format("bendopt_table(%s)", slang_constant(&slang_u64, address.bits).text);
    return address;
  }
  bool is_back = (int64_t)bytes < 0;
  const char* distance = slang_constant(&slang_u64, is_back ? -bytes : bytes).text;
  return (Operand){.text = string_format("(%s %c %s)", address.text, is_back ? '-' : '+', distance),
                   .type = address.type};
}

static Operand advance_index(Writer* writer, Operand pointer, Operator op, Operand count) {
  const Type* root = pointer.root->type;
  if (count.is_constant && count.bits == 0) return pointer;
  if (root->kind == TYPE_ARRAY && root->element->size != pointer.type->element->size)
    slang_fail(writer, "an array of %s is used as one of %s", root->element->name,
               pointer.type->element->name);
  Operand index = pointer;
  index.root = NULL;
  index.type = &slang_int;
  count = slang_convert(writer, count, &slang_int);
  bool from_start = index.is_constant && index.bits == 0 && op == OPERATOR_ADD;
  index = from_start ? count : slang_binary(writer, op, index, count);
  index.root = pointer.root;
  index.type = pointer.type;
  return index;
}

// Addresses move by integer arithmetic alone: a driver has misread a pointer's negative index.
Operand slang_advance(Writer* writer, Operand pointer, Operator op, Operand count) {
  if (pointer.root) return advance_index(writer, pointer, op, count);
  int64_t size = pointer.type->element->size;
  Operand bytes = slang_convert(writer, count, &slang_u64);
  if (size > 1)
    bytes = slang_binary(writer, OPERATOR_MULTIPLY, bytes, slang_constant(&slang_u64, size));
  if (bytes.is_constant)
    return offset_address(pointer, op == OPERATOR_ADD ? bytes.bits : -bytes.bits);
  return (Operand){.text = string_format("(%s %s %s)", pointer.text, operator_text(op), bytes.text),
                   .type = pointer.type};
}

Place slang_pointee(Writer* writer, Operand pointer) {
  if (pointer.type->kind != TYPE_POINTER) {
    slang_fail(writer, "%s is used as a pointer", pointer.type->name);
    return (Place){.type = &slang_u32, .address = pointer};
  }
  const Type* type = pointer.type->element;
  if (!pointer.root) return (Place){.type = type, .address = pointer};
  Root variable = *pointer.root;
  if (variable.type->kind != TYPE_ARRAY) return variable_place(type, variable);
  variable.type = variable.type->element;
  bool is_aggregate = variable.type->kind == TYPE_ARRAY || variable.type->kind == TYPE_RECORD;
  if (is_aggregate && !pointer.is_constant) { // it may become a root, which must not move
    pointer = slang_keep(writer, pointer);
    variable.is_indexed = true;
  }
  variable.text = string_format("%s[%s]", variable.text, pointer.text);
  return variable_place(type, variable);
}

static Operand indexed_pointer(Writer* writer, const Node* node) {
  Operand base = slang_value(writer, node_child(node, 0));
  return slang_binary(writer, OPERATOR_ADD, base, slang_value(writer, node_child(node, 1)));
}

static Place member_place(Writer* writer, const Node* node) {
  const Node* base = node_child(node, 0);
  Place place = base->type->kind == TYPE_POINTER ? slang_pointee(writer, slang_value(writer, base))
                                                 : slang_place(writer, base);
  const Type* record = place.type;
  place.type = node->type;
  if (!place.variable.text) {
    place.address = offset_address(place.address, node->integer);
    return place;
  }
  slang_reinterpret(writer, "", place.variable.type, record);
  if (record->is_union) {
    place.variable.type = record->fields.items[0].type;
    return place;
  }
  place.variable.type = node->type;
  place.variable.text =
      string_format("%s.%s", place.variable.text, slang_field(record, node->name));
  return place;
}

static Place named_place(Writer* writer, Symbol* symbol) {
  if (symbol->kind == SYMBOL_FUNCTION) {
    slang_fail(writer, "a pointer to the function %s", symbol->name);
    return variable_place(&slang_u64, (Root){.text = "", .type = &slang_u64});
  }
  if (slang_is_global(symbol)) return slang_global(writer, symbol);
  const Binding* binding = &writer->frame->bindings[symbol->index];
  Place place = variable_place(symbol->type, (Root){.text = binding->text, .type = symbol->type});
  place.address.root = binding->root;
  return place;
}

Place slang_place(Writer* writer, const Node* node) {
  if (node->kind == NODE_NAME) return named_place(writer, node->symbol);
  if (node->kind == NODE_MEMBER) return member_place(writer, node);
  if (node->kind == NODE_INDEX) return slang_pointee(writer, indexed_pointer(writer, node));
  if (node->kind == NODE_UNARY && node->op == OPERATOR_DEREFERENCE)
    return slang_pointee(writer, slang_value(writer, node_child(node, 0)));
  if (node->kind == NODE_CAST && node->type->kind == node_child(node, 0)->type->kind &&
      node->type->kind == TYPE_RECORD)
    return slang_place(writer, node_child(node, 0));
  Operand value = slang_keep(writer, slang_value(writer, node));
  return variable_place(node->type, (Root){.text = value.text, .type = node->type});
}

// `&node`, or an array's decay.
Operand slang_address(Writer* writer, const Node* node, const Type* pointer) {
  Operand address;
  bool is_array = node->type->kind == TYPE_ARRAY;
  if (node->kind == NODE_INDEX && !is_array) {
    address = indexed_pointer(writer, node);
  } else if (node->kind == NODE_UNARY && node->op == OPERATOR_DEREFERENCE && !is_array) {
    address = slang_value(writer, node_child(node, 0));
  } else {
    Place place = slang_place(writer, node);
    address = place.address;
    if (place.variable.text) {
      if (place.address.root) slang_fail(writer, "a pointer to a pointer to a variable");
      Root* root = NEW(Root);
      *root = place.variable;
      address = slang_constant(&slang_int, 0);
      address.root = root;
    }
  }
  address.type = pointer;
  return address;
}
