// Boolean functions of unknown bits, as reduced ordered decision diagrams (Bryant, 1986).
// Two functions are equal exactly when their Bits are.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint32_t Bit;
enum { BIT_FALSE, BIT_TRUE };

typedef struct Bits Bits;

Bits* bits_new(void);

// Once a fixed number of nodes is used up, every later result is meaningless.
bool bits_exhausted(const Bits* bits);

// The unknown with this rank. Lower ranks are tested first.
Bit bit_unknown(Bits* bits, uint32_t rank);
Bit bit_select(Bits* bits, Bit condition, Bit then, Bit otherwise);

static inline Bit bit_not(Bits* bits, Bit a) { return bit_select(bits, a, BIT_FALSE, BIT_TRUE); }
static inline Bit bit_and(Bits* bits, Bit a, Bit b) { return bit_select(bits, a, b, BIT_FALSE); }
static inline Bit bit_or(Bits* bits, Bit a, Bit b) { return bit_select(bits, a, BIT_TRUE, b); }
static inline Bit bit_xor(Bits* bits, Bit a, Bit b) {
  return a == b ? BIT_FALSE : bit_select(bits, a, bit_not(bits, b), b);
}
