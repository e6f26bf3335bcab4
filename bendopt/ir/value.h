// Pure values: an immutable graph in which equal computations are the same pointer.
// Constructors fold as they build. Every operation is total, so a value can be computed anywhere
// its variables are known.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "base/map.h"

typedef enum {
  SORT_BOOL,
  SORT_U32,
  SORT_U64,
  SORT_F32,
  SORT_CELLS32, // a pointer to an array's u32 cells
  SORT_CELLS64, // a pointer to heap words
  SORT_OPAQUE,  // `e`, or a table
} Sort;

typedef enum {
  OP_CONSTANT, // `constant`: the bits, of an F32 too
  OP_VARIABLE, // a parameter or a statement's result
  OP_SYMBOL,   // printed as `name`: "e", "FID_main", "STAT_OFF"; `constant`, if set, is its limit
  OP_ADD,
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,    // an integer over zero is zero
  OP_REMAINDER, // likewise
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_SHIFT_LEFT, // by a count of the same sort, taken modulo the width
  OP_SHIFT_RIGHT,
  OP_EQUAL,
  OP_LESS,
  OP_LESS_EQUAL,
  OP_NOT,         // of a bool
  OP_NEGATE,      // of an F32
  OP_SELECT,      // condition, then, else
  OP_CONVERT,     // between bool, U32 and U64, or from U32 to the nearest F32
  OP_BITS,        // the same bits, between U32 and F32
  OP_SIGN_EXTEND, // U32 to U64
  OP_CALL,        // the runtime's or libm's pure function `name`; F32 arguments mean libm
  OP_TABLE,       // table, index, last index: TAB_AT

  OP_LOCATION, // handle: where its cells start, blk_loc
  OP_MASK,     // handle: its cell count less one, for cells of 2^`constant` words
  OP_WRAP,     // index, mask: the `&` of blk_at
  OP_CELLS,    // location: a pointer to it
  OP_ADVANCE,  // pointer, U64 count of elements (two's complement)

  OP_PACK, // a vector of its arguments
  OP_LANE, // vector: its lane `constant`
} Op;

typedef struct Value Value;
typedef LIST(Value*) Values;

struct Value {
  Op op;
  Sort sort;
  int lanes;  // 1 for a scalar
  int id;     // in order of creation
  int newest; // the highest id of a variable that it depends on; 0 if none
  int arg_count;
  uint64_t constant;
  uint64_t limit; // no integer result is above this
  const char* name;
  Value* args[];
};

Value* value_constant(Sort sort, uint64_t bits);
Value* value_variable(Sort sort);
Value* value_bounded_variable(Sort sort, uint64_t limit);
Value* value_vector_variable(Sort sort, int lanes);
Value* value_symbol(Sort sort, const char* name);
Value* value_unary(Op op, Sort sort, Value* value);
Value* value_binary(Op op, Value* left, Value* right); // of one sort, but for OP_ADVANCE
Value* value_with_constant(Op op, Value* left, uint64_t right);
Value* value_not(Value* condition);
Value* value_select(Value* condition, Value* then, Value* otherwise);
Value* value_minimum(Value* left, Value* right);
Value* value_convert(Value* value, Sort sort); // as a C cast does
Value* value_bits(Value* value, Sort sort);
Value* value_heap(void); // e.mem
Value* value_cells(Value* location, Sort pointer);
Value* value_location(Value* handle);

// Any operation of up to 16 arguments, folded. `model` gives the op, sort, lanes, constant and
// name.
Value* value_make(Value model, int arg_count, Value* const* args);

// `value` with the keys of `replacements` (Value* -> Value*) replaced. The map doubles as a cache.
Value* value_substitute(Value* value, Map* replacements);

// Visits `value` and all it is made of, arguments first, but for those already in `seen`.
typedef void ValueVisitor(Value* value, void* context);
void value_walk(Value* value, Map* seen, ValueVisitor* visit, void* context);

bool value_is(const Value* value, uint64_t constant);
Value* value_split_offset(Value* value, uint64_t* offset); // value = result + offset
int value_next_id(void);
uint64_t sort_maximum(Sort sort);
int values_find(Values values, const Value* value); // -1 if absent
