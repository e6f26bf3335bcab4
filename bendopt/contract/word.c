#include "contract/word.h"

#include <string.h>

#include "base/arena.h"

enum { COUNT_BITS = 6, SERIAL_BITS = 24 };

static Word word_of_bits(const Bit* bits) {
  uint64_t value = 0;
  for (int i = 0; i < WORD_BITS; i++) {
    if (bits[i] > BIT_TRUE)
      return (Word){.bits = memcpy(NEW_ARRAY(Bit, WORD_BITS), bits, WORD_BITS * sizeof *bits)};
    value |= (uint64_t)bits[i] << i;
  }
  return word_of(value);
}

Word word_of_bit(Bit bit) {
  return bit > BIT_TRUE ? word_of_bits((Bit[WORD_BITS]){bit}) : word_of(bit);
}

Bit word_bit(Word word, int index) {
  return word.bits ? word.bits[index] : word.value >> index & 1;
}

bool word_same(Word a, Word b) {
  if (a.bits && b.bits) return memcmp(a.bits, b.bits, WORD_BITS * sizeof(Bit)) == 0;
  return !a.bits && !b.bits && a.value == b.value;
}

// Unknowns are interleaved, high bits first: sums and comparisons then stay linear in size.
Word word_unknown(Bits* bits, uint32_t serial, int place, int width) {
  Bit result[WORD_BITS] = {0};
  for (int i = 0; i < width; i++)
    result[i] = bit_unknown(bits, (uint32_t)(WORD_BITS - 1 - place - i) << SERIAL_BITS | serial);
  return word_of_bits(result);
}

Word word_narrow(Word word, int width, bool is_signed) {
  if (width >= WORD_BITS) return word;
  Bit fill = is_signed ? word_bit(word, width - 1) : BIT_FALSE;
  uint64_t high = UINT64_MAX << width;
  if (!word.bits) return word_of(fill ? word.value | high : word.value & ~high);
  Bit result[WORD_BITS];
  for (int i = 0; i < WORD_BITS; i++) result[i] = i < width ? word.bits[i] : fill;
  return word_of_bits(result);
}

Word word_select(Bits* bits, Bit condition, Word then, Word otherwise) {
  if (condition <= BIT_TRUE) return condition ? then : otherwise;
  Bit result[WORD_BITS];
  for (int i = 0; i < WORD_BITS; i++)
    result[i] = bit_select(bits, condition, word_bit(then, i), word_bit(otherwise, i));
  return word_of_bits(result);
}

static Word bitwise(Bits* bits, Bit (*combine)(Bits*, Bit, Bit), Word a, Word b) {
  Bit result[WORD_BITS];
  for (int i = 0; i < WORD_BITS; i++) result[i] = combine(bits, word_bit(a, i), word_bit(b, i));
  return word_of_bits(result);
}

Word word_and(Bits* bits, Word a, Word b) {
  return a.bits || b.bits ? bitwise(bits, bit_and, a, b) : word_of(a.value & b.value);
}

Word word_or(Bits* bits, Word a, Word b) {
  return a.bits || b.bits ? bitwise(bits, bit_or, a, b) : word_of(a.value | b.value);
}

Word word_xor(Bits* bits, Word a, Word b) {
  return a.bits || b.bits ? bitwise(bits, bit_xor, a, b) : word_of(a.value ^ b.value);
}

static Word ripple(Bits* bits, Word a, Word b, Bit carry) {
  Bit result[WORD_BITS];
  for (int i = 0; i < WORD_BITS; i++) {
    Bit differ = bit_xor(bits, word_bit(a, i), word_bit(b, i));
    result[i] = bit_xor(bits, differ, carry);
    carry = bit_select(bits, differ, carry, word_bit(a, i));
  }
  return word_of_bits(result);
}

Word word_add(Bits* bits, Word a, Word b) {
  return a.bits || b.bits ? ripple(bits, a, b, BIT_FALSE) : word_of(a.value + b.value);
}

Word word_subtract(Bits* bits, Word a, Word b) {
  if (!a.bits && !b.bits) return word_of(a.value - b.value);
  return ripple(bits, a, word_xor(bits, b, word_of(UINT64_MAX)), BIT_TRUE);
}

// Moves the bits up by `distance`, or down if it is negative. `fill` comes in at the top.
static Word moved(Word word, int distance, Bit fill) {
  if (!word.bits && fill == BIT_FALSE)
    return word_of(distance >= 0 ? word.value << distance : word.value >> -distance);
  Bit result[WORD_BITS] = {0};
  for (int i = distance > 0 ? distance : 0; i < WORD_BITS; i++)
    result[i] = i - distance < WORD_BITS ? word_bit(word, i - distance) : fill;
  return word_of_bits(result);
}

static Word shift(Bits* bits, Word word, Word count, int direction, Bit fill) {
  if (!count.bits) return moved(word, direction * (int)(count.value % WORD_BITS), fill);
  for (int i = 0; i < COUNT_BITS; i++)
    word = word_select(bits, count.bits[i], moved(word, direction * (1 << i), fill), word);
  return word;
}

Word word_shift_left(Bits* bits, Word word, Word count) {
  return shift(bits, word, count, 1, BIT_FALSE);
}

Word word_shift_right(Bits* bits, Word word, Word count, bool is_signed) {
  return shift(bits, word, count, -1, is_signed ? word_bit(word, WORD_BITS - 1) : BIT_FALSE);
}

Bit word_equal(Bits* bits, Word a, Word b) {
  if (!a.bits && !b.bits) return a.value == b.value;
  Bit equal = BIT_TRUE;
  for (int i = 0; i < WORD_BITS && equal; i++)
    equal = bit_select(bits, bit_xor(bits, word_bit(a, i), word_bit(b, i)), BIT_FALSE, equal);
  return equal;
}

Bit word_less(Bits* bits, Word a, Word b, bool is_signed) {
  if (!a.bits && !b.bits)
    return is_signed ? (int64_t)a.value < (int64_t)b.value : a.value < b.value;
  Bit less = BIT_FALSE;
  for (int i = 0; i < WORD_BITS; i++) {
    Word greater_if_set = is_signed && i == WORD_BITS - 1 ? a : b;
    less = bit_select(bits, bit_xor(bits, word_bit(a, i), word_bit(b, i)),
                      word_bit(greater_if_set, i), less);
  }
  return less;
}
