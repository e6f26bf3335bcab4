// Variables that outlive a call. Shared ones become groupshared. The others, constant tables above
// all, go into one buffer: a constant array in SPIR-V is copied by each thread that indexes it.
#include "emit/slang_writer.h"

#include <string.h>

enum { TABLE_ALIGNMENT = 16, UNSIZED_SHARED_BYTES = 1024 };

static const char* built_in(const char* name) {
  static const char* const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
  for (int i = 0; i < COUNT_OF(names); i++)
    if (string_is(name, names[i])) return name;
  return NULL;
}

static Place built_in_place(Writer* writer, const Symbol* symbol) {
  const char* name = string_format("%s_fn", symbol->name);
  text_printf(&writer->declarations,
              "%s %s() {\n  uint3 v = bendopt_%s();\n  return {v.x, v.y, v.z};\n}\n",
              slang_type(writer, symbol->type), name, symbol->name);
  Root variable = {.text = string_format("%s()", name), .type = symbol->type};
  return (Place){.type = symbol->type, .variable = variable};
}

// CUDA sizes `extern __shared__` at the launch; Bend keeps three words there.
static Place shared_place(Writer* writer, const Symbol* symbol) {
  Type* type = NEW(Type);
  *type = *symbol->type;
  if (type->kind == TYPE_ARRAY && type->length < 0) {
    type->size = UNSIZED_SHARED_BYTES;
    type->length = type->size / type->element->size;
  }
  const char* name = string_format("%s_%zus", symbol->name, writer->globals.count);
  const char* type_name = slang_type(writer, type);
  text_printf(&writer->declarations, "groupshared %s %s;\n", type_name, name);
  return (Place){.type = type, .variable = {.text = name, .type = type, .is_shared = true}};
}

static void fill(Writer* writer, size_t offset, const Type* type, const Node* node) {
  bool has_parts = type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD;
  int64_t room = type->kind == TYPE_ARRAY ? type->length : has_parts ? type->fields.count : 1;
  if (node->kind == NODE_INITIALIZER ? node->children.count > room : has_parts) {
    slang_fail(writer, "a global's initial value that leaves out braces");
    return;
  }
  if (node->kind == NODE_INITIALIZER) {
    for (int i = 0; i < node->children.count; i++) {
      Field part = {.type = type};
      if (type->kind == TYPE_ARRAY) part = (Field){"", type->element, i * (int)type->element->size};
      if (type->kind == TYPE_RECORD) part = type->fields.items[i];
      fill(writer, offset + (size_t)part.offset, part.type, node_child(node, i));
    }
    return;
  }
  char* bytes = writer->program->tables.bytes + offset;
  if (type->kind == TYPE_FLOAT && type->size == 4 && node_uncast(node)->kind == NODE_FLOAT) {
    float real = (float)node_uncast(node)->real;
    memcpy(bytes, &real, sizeof real);
    return;
  }
  Operand value = slang_convert(writer, slang_value(writer, node), type);
  if (value.is_constant)
    memcpy(writer->program->tables.bytes + offset, &value.bits, (size_t)type->size);
  else
    slang_fail(writer, "a global's initial value is not made of plain numbers");
}

static bool is_constant(const Type* type) {
  return type->is_const || (type->kind == TYPE_ARRAY && is_constant(type->element));
}

static Place table_place(Writer* writer, const Symbol* symbol) {
  Text* tables = &writer->program->tables;
  size_t offset = tables->length, size = (size_t)symbol->type->size;
  if (size == 0) slang_fail(writer, "%s has no definition on the device", symbol->name);
  size = (size + TABLE_ALIGNMENT - 1) / TABLE_ALIGNMENT * TABLE_ALIGNMENT;
  text_append(tables, arena_alloc(size + 1), size);
  if (symbol->body && size) fill(writer, offset, symbol->type, symbol->body);
  text_printf(&writer->declarations, "// bendopt_table(%zu) is %s\n", offset, symbol->name);
  Operand address = {.text = string_format("bendopt_table(%zuull)", offset),
                     .type = &slang_u64,
                     .is_table = is_constant(symbol->type),
                     .bits = offset};
  return (Place){.type = symbol->type, .address = address};
}

Place slang_global(Writer* writer, Symbol* symbol) {
  if (symbol->kind == SYMBOL_GLOBAL) {
    Symbol* defined = view_symbol(writer->view, symbol->name);
    if (defined) symbol = defined;
  }
  Place* place = map_get_at(&writer->globals, symbol);
  if (!place) {
    place = NEW(Place);
    if (symbol->kind == SYMBOL_GLOBAL && built_in(symbol->name))
      *place = built_in_place(writer, symbol);
    else if (strings_have(symbol->attributes, "shared"))
      *place = shared_place(writer, symbol);
    else
      *place = table_place(writer, symbol);
    map_put_at(&writer->globals, symbol, place);
  }
  return *place;
}
