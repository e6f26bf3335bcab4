// C types as Slang types. An integer narrower than 32 bits is held in 32, already wrapped, since
// narrow arithmetic is optional in Vulkan.
#include "emit/slang_writer.h"

const Type slang_bool = {.kind = TYPE_BOOL, .name = "bool", .size = 1};
const Type slang_int = {.kind = TYPE_INTEGER, .name = "int", .size = 4, .is_signed = true};
const Type slang_u32 = {.kind = TYPE_INTEGER, .name = "u32", .size = 4};
const Type slang_i64 = {.kind = TYPE_INTEGER, .name = "long", .size = 8, .is_signed = true};
const Type slang_u64 = {.kind = TYPE_INTEGER, .name = "u64", .size = 8};

static bool is_number(const Type* type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT;
}

// CUDA's uint4, float2 and the like, which are aligned to their size.
bool slang_is_vector(const Type* type) {
  static const char* const lanes[] = {"x", "y", "z", "w"};
  int count = type->fields.count;
  if (type->kind != TYPE_RECORD || type->is_union || (count != 2 && count != 4)) return false;
  const Type* first = type->fields.items[0].type;
  for (int i = 0; i < count; i++) {
    Field field = type->fields.items[i];
    if (!string_is(field.name, lanes[i]) || !is_number(field.type) ||
        field.type->kind != first->kind || field.type->size != first->size ||
        field.type->is_signed != first->is_signed)
      return false;
  }
  return first->size >= 4 && type->size <= 16;
}

// A union is held as its first member, and the others are that member's bits.
static const char* union_type(Writer* writer, const Type* type) {
  FOR_EACH(field, type->fields) {
    if (!is_number(field.type) || field.type->size != type->size)
      slang_fail(writer, "a union whose members are not numbers of one size");
  }
  return slang_type(writer, type->fields.items[0].type);
}

static const char* record_type(Writer* writer, const Type* type) {
  if (type->fields.count == 0) {
    slang_fail(writer, "the empty type %s", type->name);
    return "void";
  }
  if (type->is_union) return union_type(writer, type);
  if (slang_is_vector(type))
    return string_format("%sx%d", slang_type(writer, type->fields.items[0].type),
                         type->fields.count);
  Text fields = {0};
  FOR_EACH(field, type->fields) {
    text_printf(&fields, "  %s %s;\n", slang_type(writer, field.type),
                slang_field(type, field.name));
  }
  char* name = map_get(&writer->records, fields.bytes);
  if (!name) {
    name = string_format("Record%zu", writer->records.count);
    map_put(&writer->records, fields.bytes, name);
    text_printf(&writer->declarations, "struct %s { // %s\n%s};\n", name, type->name, fields.bytes);
  }
  return name;
}

const char* slang_type(Writer* writer, const Type* type) {
  switch (type->kind) {
  case TYPE_VOID: return "void";
  case TYPE_BOOL: return "bool";
  case TYPE_POINTER: return "u64";
  case TYPE_RECORD: return record_type(writer, type);
  case TYPE_INTEGER:
    if (type->size == 8) return type->is_signed ? "i64" : "u64";
    if (type->size < 8) return type->is_signed ? "i32" : "u32";
    break;
  case TYPE_FLOAT:
    if (type->size == 4) return "f32";
    break;
  case TYPE_ARRAY:
    if (type->length <= 0) break;
    return string_format("Array<%s, %d>", slang_type(writer, type->element), (int)type->length);
  default: break;
  }
  slang_fail(writer, "the type %s", type->name);
  return "void";
}

const char* slang_operand_type(Writer* writer, Operand value) {
  return value.root ? "i32" : slang_type(writer, value.type);
}

// The underscore keeps a field's name from being one of Slang's many keywords.
const char* slang_field(const Type* record, const char* field) {
  return slang_is_vector(record) ? field : string_format("%s_", field);
}

const char* slang_zero(Writer* writer, const Type* type) {
  if (type->is_union && type->fields.count) return slang_zero(writer, type->fields.items[0].type);
  Strings parts = {0};
  if (type->kind == TYPE_FLOAT) return "0.0f";
  if (type->kind == TYPE_ARRAY)
    for (int i = 0; i < type->length; i++) LIST_PUSH(&parts, slang_zero(writer, type->element));
  else if (type->kind == TYPE_RECORD)
    FOR_EACH(field, type->fields) LIST_PUSH(&parts, slang_zero(writer, field.type));
  else
    return slang_constant(type, 0).text;
  return string_format("{%s}", strings_join(parts, ", "));
}

const char* slang_reinterpret(Writer* writer, const char* text, const Type* from, const Type* to) {
  const char* name = slang_type(writer, to);
  if (string_is(slang_type(writer, from), name) && from->size == to->size) return text;
  if (!is_number(from) || !is_number(to) || from->size != to->size || to->size < 4)
    slang_fail(writer, "a variable of type %s is used as %s", from->name, to->name);
  if (to->kind == TYPE_FLOAT) return string_format("asfloat(%s)", text);
  if (from->kind == TYPE_FLOAT) text = string_format("asuint(%s)", text);
  return from->kind == TYPE_FLOAT && !to->is_signed ? text : string_format("%s(%s)", name, text);
}
