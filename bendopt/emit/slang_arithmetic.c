// C's conversions and operators in Slang. Constants fold here, which is what drops the host's
// half of `if (!DEVICE)` and reads a table at a constant index.
#include "emit/slang_writer.h"

#include <inttypes.h>

static bool is_whole(const Type* type) {
  return type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL;
}

static uint64_t wrap(const Type* type, uint64_t bits) {
  if (type->kind == TYPE_BOOL) return bits != 0;
  if (type->size >= 8 || type->size <= 0) return bits;
  uint64_t sign = 1ULL << (8 * type->size - 1);
  bits &= 2 * sign - 1;
  return type->is_signed ? (bits ^ sign) - sign : bits;
}

static const char* literal(const Type* type, uint64_t bits) {
  bool is_wide = type->size == 8;
  if (type->kind == TYPE_BOOL) return bits ? "true" : "false";
  if (!type->is_signed)
    return string_format(bits < 0x10000 ? "%" PRIu64 "%s" : "0x%" PRIx64 "%s", bits,
                         is_wide ? "ull" : "u");
  if ((int64_t)bits >= 0) return string_format("%" PRIu64 "%s", bits, is_wide ? "ll" : "");
  return is_wide ? string_format("i64(0x%" PRIx64 "ull)", bits)
                 : string_format("i32(0x%" PRIx32 "u)", (uint32_t)bits);
}

Operand slang_constant(const Type* type, uint64_t bits) {
  bits = wrap(type, bits);
  return (Operand){.text = literal(type, bits), .type = type, .is_constant = true, .bits = bits};
}

static Operand operand(const Type* type, const char* text) {
  return (Operand){.text = text, .type = type};
}

static const char* narrowed(const char* text, const Type* type) {
  int spare = 32 - 8 * (int)type->size;
  if (spare <= 0) return text;
  return type->is_signed ? string_format("((%s << %d) >> %d)", text, spare, spare)
                         : string_format("(%s & %uu)", text, UINT32_MAX >> spare);
}

static Operand to_bool(Writer* writer, Operand value) {
  if (value.root || value.is_table) return slang_constant(&slang_bool, 1);
  if (value.type->kind == TYPE_BOOL) return value;
  Operand zero =
      value.type->kind == TYPE_FLOAT ? operand(value.type, "0.0f") : slang_constant(value.type, 0);
  return slang_binary(writer, OPERATOR_NOT_EQUAL, value, zero);
}

Operand slang_convert(Writer* writer, Operand value, const Type* type) {
  const Type* from = value.type;
  if (type->kind == TYPE_BOOL) return to_bool(writer, value);
  if (type->kind == TYPE_RECORD || (from->kind == TYPE_POINTER && type->kind == TYPE_POINTER)) {
    value.type = type;
    return value;
  }
  if (value.root) slang_fail(writer, "the address of a variable is used as a number");
  if (value.is_constant && type->kind != TYPE_FLOAT) return slang_constant(type, value.bits);
  const char *name = slang_type(writer, type), *text = value.text;
  if (string_is(slang_type(writer, from), name))
    return operand(type, type->size < from->size ? narrowed(text, type) : text);
  if (from->kind == TYPE_INTEGER && type->size == 8 && from->size < 8 &&
      from->is_signed != type->is_signed) // the source's sign decides how it widens
    text = string_format("%s(%s)", from->is_signed ? "i64" : "u64", text);
  return operand(type, narrowed(string_format("%s(%s)", name, text), type));
}

Operand slang_unary(Writer* writer, Operator op, Operand value) {
  if (op == OPERATOR_PLUS) return value;
  if (op == OPERATOR_LOGICAL_NOT) value = to_bool(writer, value);
  if (value.is_constant) {
    uint64_t flipped = op == OPERATOR_COMPLEMENT ? ~value.bits : !value.bits;
    return slang_constant(value.type, op == OPERATOR_NEGATE ? -value.bits : flipped);
  }
  if (value.type->kind == TYPE_FLOAT)
    return operand(value.type, string_format("bendopt_negate(%s)", value.text));
  return operand(value.type, string_format("(%s%s)", operator_text(op), value.text));
}

static bool is_comparison(Operator op) {
  return op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL;
}

static bool is_shift(Operator op) {
  return op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT;
}

static bool compare(Operator op, uint64_t a, uint64_t b, bool is_signed) {
  bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
  switch (op) {
  case OPERATOR_EQUAL: return a == b;
  case OPERATOR_NOT_EQUAL: return a != b;
  case OPERATOR_LESS: return less;
  case OPERATOR_LESS_EQUAL: return less || a == b;
  case OPERATOR_GREATER: return !less && a != b;
  default: return !less;
  }
}

// What C leaves undefined folds to some value: Bend guards such code, and never runs it.
static uint64_t fold(Operator op, uint64_t a, uint64_t b, bool is_signed) {
  uint64_t quotient = 0;
  if (b != 0 && !is_signed) quotient = a / b;
  if (b != 0 && is_signed) quotient = b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
  switch (op) {
  case OPERATOR_ADD: return a + b;
  case OPERATOR_SUBTRACT: return a - b;
  case OPERATOR_MULTIPLY: return a * b;
  case OPERATOR_DIVIDE: return quotient;
  case OPERATOR_REMAINDER: return a - quotient * b;
  case OPERATOR_AND: return a & b;
  case OPERATOR_OR: return a | b;
  case OPERATOR_XOR: return a ^ b;
  case OPERATOR_SHIFT_LEFT: return a << (b & 63);
  case OPERATOR_SHIFT_RIGHT: return is_signed ? (uint64_t)((int64_t)a >> (b & 63)) : a >> (b & 63);
  default: return compare(op, a, b, is_signed);
  }
}

static const Type* promoted(const Type* type) {
  if (type->kind == TYPE_POINTER) return &slang_u64;
  return is_whole(type) && type->size < 4 ? &slang_int : type;
}

// C's usual arithmetic conversions, which a compound assignment doesn't spell out.
static const Type* common_type(const Type* left, const Type* right) {
  left = promoted(left);
  right = promoted(right);
  if (left->kind != right->kind) return left->kind == TYPE_FLOAT ? left : right;
  if (left->size != right->size) return left->size > right->size ? left : right;
  return left->is_signed ? right : left;
}

static Operand pointer_binary(Writer* writer, Operator op, Operand left, Operand right) {
  if (right.type->kind != TYPE_POINTER) return slang_advance(writer, left, op, right);
  if (left.type->kind != TYPE_POINTER) return slang_advance(writer, right, op, left);
  bool has_null = (left.is_constant && !left.root) || (right.is_constant && !right.root);
  if (!left.root != !right.root && has_null && is_comparison(op))
    return slang_constant(&slang_bool, compare(op, left.root != NULL, right.root != NULL, false));
  if (!left.root != !right.root || (left.root && !string_is(left.root->text, right.root->text)))
    slang_fail(writer, "pointers into different variables are compared");
  int64_t size = left.root ? 1 : left.type->element->size;
  left.type = right.type = left.root ? &slang_int : &slang_u64;
  left.root = right.root = NULL;
  Operand result = slang_binary(writer, op, left, right);
  if (op != OPERATOR_SUBTRACT) return result;
  result = slang_convert(writer, result, &slang_i64);
  return slang_binary(writer, OPERATOR_DIVIDE, result, slang_constant(&slang_i64, size));
}

static bool is_u64(const Type* type) {
  return type->kind == TYPE_INTEGER && type->size == 8 && !type->is_signed;
}

// The operators that Vulkan doesn't define as C does, or that a driver gets wrong, are functions in
// runtime-patches/vulkan/.
static const char* function_for(Operator op, const Type* type) {
  if (op == OPERATOR_SUBTRACT && is_u64(type)) return "bendopt_difference";
  if (type->kind != TYPE_FLOAT)
    return op == OPERATOR_REMAINDER && type->is_signed ? "bendopt_remainder" : NULL;
  switch (op) {
  case OPERATOR_ADD: return "bendopt_add";
  case OPERATOR_SUBTRACT: return "bendopt_subtract";
  case OPERATOR_MULTIPLY: return "bendopt_multiply";
  case OPERATOR_DIVIDE: return "bendopt_divide";
  case OPERATOR_EQUAL: return "bendopt_equal";
  case OPERATOR_NOT_EQUAL: return "bendopt_not_equal";
  case OPERATOR_LESS: return "bendopt_less";
  case OPERATOR_LESS_EQUAL: return "bendopt_less_equal";
  case OPERATOR_GREATER: return "bendopt_greater";
  default: return "bendopt_greater_equal";
  }
}

Operand slang_binary(Writer* writer, Operator op, Operand left, Operand right) {
  if (left.type->kind == TYPE_POINTER || right.type->kind == TYPE_POINTER)
    return pointer_binary(writer, op, left, right);
  const Type* type = is_shift(op) ? promoted(left.type) : common_type(left.type, right.type);
  const Type* result = is_comparison(op) ? &slang_bool : type;
  left = slang_convert(writer, left, type);
  right = slang_convert(writer, right, type);
  if (left.is_constant && right.is_constant)
    return slang_constant(result, fold(op, left.bits, right.bits, type->is_signed));
  if (right.is_constant && right.bits == 0) {
    if (op == OPERATOR_ADD || op == OPERATOR_SUBTRACT || is_shift(op)) return left;
    if (op == OPERATOR_DIVIDE || op == OPERATOR_REMAINDER) return left; // slangc would refuse it
  }
  if (op == OPERATOR_ADD && is_u64(type) && right.is_constant && (int64_t)right.bits < 0) {
    op = OPERATOR_SUBTRACT;
    right = slang_constant(type, -right.bits);
  }
  const char* function = function_for(op, type);
  if (function)
    return operand(result, string_format("%s(%s, %s)", function, left.text, right.text));
  return operand(result, string_format("(%s %s %s)", left.text, operator_text(op), right.text));
}
