// C's operators and conversions on the machine's words. An integer is held extended to 64 bits as
// its type says, and a float as its bits.
#pragma once

#include "contract/machine.h"

typedef struct {
  Word word;
  const Type* type;
} Operand;

Word arithmetic_fit(Word word, const Type* type); // wraps it to the type's width
Word arithmetic_float(double value, const Type* type);
Bit arithmetic_truth(Machine* machine, Operand operand);
Word arithmetic_convert(Machine* machine, Operand operand, const Type* type);
Word arithmetic_negate(Machine* machine, Operand operand);

// The operands have had C's usual conversions. The result is still to be fitted to its type.
Word arithmetic_binary(Machine* machine, Operator op, Operand left, Operand right);
