// Reads and writes of places, through the functions of runtime-patches/vulkan/memory.slang.
#include "emit/slang_writer.h"

#include <string.h>

static bool is_aggregate(const Type* type) {
  return type->kind == TYPE_ARRAY || (type->kind == TYPE_RECORD && !type->is_union);
}

static int part_count(const Type* type) {
  return type->kind == TYPE_ARRAY ? (int)type->length : type->fields.count;
}

// An array's element or a record's field. Its `name` is what selects it in Slang.
static Field part_of(const Type* type, int index) {
  if (type->kind == TYPE_ARRAY)
    return (Field){string_format("[%d]", index), type->element, index * (int)type->element->size};
  Field field = type->fields.items[index];
  field.name = string_format(".%s", slang_field(type, field.name));
  return field;
}

static const char* plus(const char* address, int bytes) {
  return bytes ? string_format("(%s + %dull)", address, bytes) : address;
}

// The unsigned type that moves a scalar's bits.
static const Type* carrier(const Type* type) { return type->size == 8 ? &slang_u64 : &slang_u32; }

static const Type* as_number(const Type* type) {
  if (type->is_union && type->fields.count) return type->fields.items[0].type;
  return type->kind == TYPE_POINTER ? &slang_u64 : type;
}

// `source` is "load", "volatile_load" or "argument".
static const char* load(Writer* writer, const char* source, const Type* type, const char* address) {
  if (slang_is_vector(type) && string_is(source, "load"))
    return string_format("bendopt_load_%s(%s)", slang_type(writer, type), address);
  if (is_aggregate(type)) {
    const char* at = slang_temporary(writer, "u64", address);
    const char* whole = slang_temporary(writer, slang_type(writer, type), NULL);
    for (int i = 0; i < part_count(type); i++) {
      Field part = part_of(type, i);
      const char* value = load(writer, source, part.type, plus(at, part.offset));
      slang_line(writer, "%s%s = %s;", whole, part.name, value);
    }
    return whole;
  }
  type = as_number(type);
  const char* bits = string_format("bendopt_%s_u%d(%s)", source, 8 * (int)type->size, address);
  if (type->size >= 4) return slang_reinterpret(writer, bits, carrier(type), type);
  if (type->kind == TYPE_INTEGER && !type->is_signed) return bits;
  return slang_convert(writer, (Operand){.text = bits, .type = &slang_u32}, type).text;
}

static void store(Writer* writer, const Type* type, const char* address, const char* value) {
  if (slang_is_vector(type)) {
    slang_line(writer, "bendopt_store_%s(%s, %s);", slang_type(writer, type), address, value);
  } else if (is_aggregate(type)) {
    const char* at = slang_temporary(writer, "u64", address);
    const char* whole = slang_temporary(writer, slang_type(writer, type), value);
    for (int i = 0; i < part_count(type); i++) {
      Field part = part_of(type, i);
      store(writer, part.type, plus(at, part.offset), string_format("%s%s", whole, part.name));
    }
  } else if (type->size < 4) {
    slang_fail(writer, "a store of fewer than 32 bits to device memory");
  } else {
    slang_line(writer, "bendopt_%sstore_u%d(%s, %s);", type->is_volatile ? "volatile_" : "",
               8 * (int)type->size, address,
               slang_reinterpret(writer, value, as_number(type), carrier(type)));
  }
}

const char* slang_argument(Writer* writer, const Type* type, int offset) {
  return load(writer, "argument", type, string_format("%dull", offset));
}

static bool is_shared_flag(Place place) {
  return place.variable.is_shared && place.type->is_volatile &&
         place.variable.type->kind == TYPE_INTEGER && place.variable.type->size == 4 &&
         !place.variable.type->is_signed;
}

Operand slang_read(Writer* writer, Place place) {
  Operand value = {.type = place.type};
  const Text* tables = &writer->program->tables;
  if (place.variable.text) {
    const char* text = place.variable.text;
    if (is_shared_flag(place)) text = string_format("bendopt_shared_load(%s)", text);
    value.text = slang_reinterpret(writer, text, place.variable.type, place.type);
    value.root = place.address.root;
  } else if (place.address.is_table && place.type->kind == TYPE_INTEGER &&
             place.address.bits <= tables->length - (size_t)place.type->size) {
    uint64_t bits = 0;
    memcpy(&bits, tables->bytes + place.address.bits, (size_t)place.type->size);
    return slang_constant(place.type, bits);
  } else {
    const char* source = place.type->is_volatile ? "volatile_load" : "load";
    value.text = load(writer, source, place.type, place.address.text);
  }
  return value;
}

void slang_write(Writer* writer, Place place, Operand value) {
  const Root* root = place.variable.text ? place.address.root : NULL;
  if (!root != !value.root || (root && !string_is(root->text, value.root->text)))
    slang_fail(writer, "a pointer to a variable is kept where other pointers are");
  if (!place.variable.text) {
    store(writer, place.type, place.address.text, value.text);
    return;
  }
  const char* text = slang_reinterpret(writer, value.text, place.type, place.variable.type);
  if (is_shared_flag(place))
    slang_line(writer, "bendopt_shared_store(%s, %s);", place.variable.text, text);
  else
    slang_line(writer, "%s = %s;", place.variable.text, text);
}
