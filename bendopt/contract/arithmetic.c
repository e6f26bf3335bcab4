#include "contract/arithmetic.h"

#include <math.h>
#include <string.h>

static int width_of(const Type* type) { return 8 * (int)type->size; }
static bool is_float(const Type* type) { return type->kind == TYPE_FLOAT; }
static bool is_signed(const Type* type) { return type->kind == TYPE_INTEGER && type->is_signed; }

static bool is_address(const Type* type) {
  return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
}

// Tells apart the types that an opaque operation is on.
static int operation_on(int operation, const Type* type) {
  return operation << 8 | (int)type->size << 2 | is_float(type) << 1 | is_signed(type);
}

Word arithmetic_fit(Word word, const Type* type) {
  bool is_number = type->kind == TYPE_INTEGER || type->kind == TYPE_BOOL || is_float(type);
  return is_number && type->size ? word_narrow(word, width_of(type), is_signed(type)) : word;
}

Word arithmetic_float(double value, const Type* type) {
  float single = (float)value;
  uint32_t narrow;
  uint64_t wide;
  memcpy(&narrow, &single, sizeof narrow);
  memcpy(&wide, &value, sizeof wide);
  return word_of(type->size == sizeof single ? narrow : wide);
}

static Word magnitude(Operand number) {
  return word_narrow(number.word, width_of(number.type) - 1, false);
}

Bit arithmetic_truth(Machine* machine, Operand operand) {
  Word word = is_float(operand.type) ? magnitude(operand) : operand.word;
  return bit_not(machine->bits, word_equal(machine->bits, word, word_of(0)));
}

static double known_value(Operand number) {
  uint64_t bits = number.word.value;
  if (!is_float(number.type)) return is_signed(number.type) ? (double)(int64_t)bits : (double)bits;
  float single;
  double wide;
  memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
  memcpy(&wide, &bits, sizeof wide);
  return number.type->size == sizeof single ? single : wide;
}

Word arithmetic_convert(Machine* machine, Operand operand, const Type* type) {
  if (type->kind == TYPE_VOID) return word_of(0);
  if (type->kind == TYPE_BOOL) return word_of_bit(arithmetic_truth(machine, operand));
  if (!is_float(type) && !is_float(operand.type)) return arithmetic_fit(operand.word, type);
  if (is_float(type) && is_float(operand.type) && type->size == operand.type->size)
    return operand.word;
  if (is_float(type) && !operand.word.bits) return arithmetic_float(known_value(operand), type);
  int conversion = operation_on(operation_on(OPERATOR_NONE, operand.type), type);
  return arithmetic_fit(machine_opaque(machine, -conversion, operand.word, word_of(0)), type);
}

Word arithmetic_negate(Machine* machine, Operand operand) {
  if (!is_float(operand.type)) return word_subtract(machine->bits, word_of(0), operand.word);
  uint64_t sign = UINT64_C(1) << (width_of(operand.type) - 1);
  return word_xor(machine->bits, operand.word, word_of(sign));
}

static Bit compare_integers(Bits* bits, Operator op, Word a, Word b, bool as_signed) {
  switch (op) {
  case OPERATOR_EQUAL: return word_equal(bits, a, b);
  case OPERATOR_NOT_EQUAL: return bit_not(bits, word_equal(bits, a, b));
  case OPERATOR_LESS: return word_less(bits, a, b, as_signed);
  case OPERATOR_GREATER: return word_less(bits, b, a, as_signed);
  case OPERATOR_LESS_EQUAL: return bit_not(bits, word_less(bits, b, a, as_signed));
  default: return bit_not(bits, word_less(bits, a, b, as_signed));
  }
}

// Floats other than NaN are ordered as their signed magnitudes are (IEEE 754, 5.11).
static Bit compare_floats(Bits* bits, Operator op, Operand left, Operand right) {
  Bit is_unordered = BIT_FALSE;
  Word keys[2];
  for (int i = 0; i < 2; i++) {
    Operand number = i ? right : left;
    Word size = magnitude(number);
    Bit is_nan = word_less(bits, arithmetic_float(INFINITY, number.type), size, false);
    is_unordered = bit_or(bits, is_unordered, is_nan);
    keys[i] = word_select(bits, word_bit(number.word, width_of(number.type) - 1),
                          word_subtract(bits, word_of(0), size), size);
  }
  return bit_select(bits, is_unordered, op == OPERATOR_NOT_EQUAL,
                    compare_integers(bits, op, keys[0], keys[1], true));
}

// The logarithm of a known power of two, or -1.
static int exponent_of(Word word) {
  return !word.bits && __builtin_popcountll(word.value) == 1 ? __builtin_ctzll(word.value) : -1;
}

static Word multiply(Machine* machine, Word a, Word b) {
  if (!a.bits && !b.bits) return word_of(a.value * b.value);
  if (exponent_of(a) >= 0) return word_shift_left(machine->bits, b, word_of(exponent_of(a)));
  if (exponent_of(b) >= 0) return word_shift_left(machine->bits, a, word_of(exponent_of(b)));
  return machine_opaque(machine, OPERATOR_MULTIPLY, a, b);
}

static Word divide(Machine* machine, Operator op, Word a, Word b, bool as_signed) {
  bool wants_quotient = op == OPERATOR_DIVIDE;
  bool is_natural = !as_signed || !(word_bit(a, WORD_BITS - 1) | word_bit(b, WORD_BITS - 1));
  if (!machine_knows(machine, bit_not(machine->bits, word_equal(machine->bits, b, word_of(0)))))
    machine_fail(machine, "it may divide by zero");
  if (is_natural && !a.bits && !b.bits && b.value)
    return word_of(wants_quotient ? a.value / b.value : a.value % b.value);
  if (is_natural && exponent_of(b) >= 0)
    return wants_quotient ? word_shift_right(machine->bits, a, word_of(exponent_of(b)), false)
                          : word_and(machine->bits, a, word_of(b.value - 1));
  return machine_opaque(machine, (int)op << 8 | is_natural, a, b);
}

static Word shift(Machine* machine, Operator op, Operand left, Word count) {
  int width = left.type->size > 4 ? WORD_BITS : 32; // narrower types are promoted
  if (!machine_knows(machine, word_less(machine->bits, count, word_of(width), false)))
    machine_fail(machine, "it may shift too far");
  if (op == OPERATOR_SHIFT_LEFT) return word_shift_left(machine->bits, left.word, count);
  return word_shift_right(machine->bits, left.word, count, is_signed(left.type));
}

static Word pointer_sum(Machine* machine, Operator op, Operand pointer, Operand other) {
  Bits* bits = machine->bits;
  Word size = word_of(pointer.type->element->size ? pointer.type->element->size : 1);
  if (is_address(other.type)) {
    Word bytes = word_subtract(bits, pointer.word, other.word);
    if (exponent_of(size) < 0) return divide(machine, OPERATOR_DIVIDE, bytes, size, true);
    return word_shift_right(bits, bytes, word_of(exponent_of(size)), true);
  }
  Word bytes = multiply(machine, other.word, size);
  return (op == OPERATOR_ADD ? word_add : word_subtract)(bits, pointer.word, bytes);
}

Word arithmetic_binary(Machine* machine, Operator op, Operand left, Operand right) {
  Bits* bits = machine->bits;
  Word a = left.word;
  Word b = right.word;
  if (op >= OPERATOR_EQUAL && op <= OPERATOR_GREATER_EQUAL)
    return word_of_bit(is_float(left.type)
                           ? compare_floats(bits, op, left, right)
                           : compare_integers(bits, op, a, b, is_signed(left.type)));
  if (is_float(left.type) || is_float(right.type))
    return machine_opaque(machine, operation_on(operation_on(op, left.type), right.type), a, b);
  if (is_address(left.type)) return pointer_sum(machine, op, left, right);
  if (is_address(right.type)) return pointer_sum(machine, op, right, left);
  switch (op) {
  case OPERATOR_ADD: return word_add(bits, a, b);
  case OPERATOR_SUBTRACT: return word_subtract(bits, a, b);
  case OPERATOR_MULTIPLY: return multiply(machine, a, b);
  case OPERATOR_DIVIDE:
  case OPERATOR_REMAINDER: return divide(machine, op, a, b, is_signed(right.type));
  case OPERATOR_AND: return word_and(bits, a, b);
  case OPERATOR_OR: return word_or(bits, a, b);
  case OPERATOR_XOR: return word_xor(bits, a, b);
  case OPERATOR_SHIFT_LEFT:
  case OPERATOR_SHIFT_RIGHT: return shift(machine, op, left, b);
  default: machine_fail(machine, "it uses an unknown operator");
  }
}
