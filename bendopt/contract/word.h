// Machine words whose bits may be unknown. Equal functions of the unknowns have equal bits, however
// they were computed, so comparing two words proves or refutes for every value at once.
#pragma once

#include "contract/bits.h"

enum { WORD_BITS = 64 };

typedef struct {
  uint64_t value;
  const Bit* bits; // lowest first; NULL if all are known, and `value` holds them
} Word;

static inline Word word_of(uint64_t value) { return (Word){.value = value}; }
Word word_of_bit(Bit bit);
Bit word_bit(Word word, int index);
bool word_same(Word a, Word b);

// `width` unknowns of their own for each `serial`. They combine cheaply with the bits of other
// unknowns from `place` up.
Word word_unknown(Bits* bits, uint32_t serial, int place, int width);

Word word_narrow(Word word, int width, bool is_signed); // and extend again
Word word_select(Bits* bits, Bit condition, Word then, Word otherwise);
Word word_and(Bits* bits, Word a, Word b);
Word word_or(Bits* bits, Word a, Word b);
Word word_xor(Bits* bits, Word a, Word b);
Word word_add(Bits* bits, Word a, Word b);
Word word_subtract(Bits* bits, Word a, Word b);

// Counts are taken modulo 64.
Word word_shift_left(Bits* bits, Word word, Word count);
Word word_shift_right(Bits* bits, Word word, Word count, bool is_signed);

Bit word_equal(Bits* bits, Word a, Word b);
Bit word_less(Bits* bits, Word a, Word b, bool is_signed);
