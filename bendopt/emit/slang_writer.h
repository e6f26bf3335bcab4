// What the parts of the Slang translator share.
//
// SPIR-V has no pointer that can point both at memory and at a variable. So a pointer into device
// memory is a 64-bit address, and a pointer into a variable is an index whose variable, its root,
// is known while translating. A function is translated once for each way its pointers are rooted.
#pragma once

#include "base/arena.h"
#include "emit/slang.h"

typedef struct {
  const char* text; // names the variable, or a part of it
  const Type* type; // an array, or the one thing that is pointed at
  bool is_shared;   // it is the whole group's, and any function may name it
  bool is_indexed;  // `text` mentions a local index, so no other function may
} Root;

// A value as a Slang expression. Its side effects, but for calls, are already written out.
typedef struct {
  const char* text;
  const Type* type;
  const Root* root; // of a pointer into a variable; `text` is then an int index
  bool is_constant; // an integer, a bool or an index whose value is `bits`
  bool is_table;    // an address `bits` bytes into the tables, where nothing is written
  uint64_t bits;    // sign-extended if the type is signed
} Operand;

// Something that can be read or assigned.
typedef struct {
  const Type* type;
  Root variable;   // its `text` is NULL for a place in memory
  Operand address; // of a place in memory; of a pointer variable, only the root it points into
} Place;

// What a parameter or local stands for in the function that is being written.
typedef struct {
  const Root* root; // of a pointer
  const char* text; // its name
  Operand constant; // of a parameter that this variant fixes, if `is_constant`
} Binding;

typedef struct {
  const Symbol* function;
  Binding* bindings; // by Symbol.index
  Text* text;
  int depth, temporaries;
} Frame;

typedef struct {
  View* view;
  SlangProgram* program;
  Text declarations, functions;
  Map records;  // a record's fields as Slang -> its name
  Map globals;  // Symbol, or a global's name -> Place
  Map variants; // a function's name and roots -> Variant
  Frame* frame;
} Writer;

// A `__shared__` local is not static to the parser, since it may also be extern.
static inline bool slang_is_global(const Symbol* symbol) {
  return symbol->kind == SYMBOL_GLOBAL || symbol->is_static ||
         strings_have(symbol->attributes, "shared");
}

// slang_writer.c
void slang_fail(Writer* writer, const char* pattern, ...) __attribute__((format(printf, 2, 3)));
void slang_line(Writer* writer, const char* pattern, ...) __attribute__((format(printf, 2, 3)));
void slang_open(Writer* writer, const char* head); // writes `head {`
void slang_else(Writer* writer);
void slang_close(Writer* writer);
Text* slang_divert(Writer* writer, Text* aside); // lines go there, one level deeper, until
void slang_resume(Writer* writer, Text* before); // this is given what slang_divert returned
const char* slang_temporary(Writer* writer, const char* type, const char* value); // may be NULL
Operand slang_keep(Writer* writer, Operand value); // evaluated once, here and now

// slang_types.c
extern const Type slang_bool, slang_int, slang_u32, slang_i64, slang_u64;
const char* slang_type(Writer* writer, const Type* type);
const char* slang_operand_type(Writer* writer, Operand value);
const char* slang_field(const Type* record, const char* field);
const char* slang_zero(Writer* writer, const Type* type); // as an initial value
bool slang_is_vector(const Type* type);
const char* slang_reinterpret(Writer* writer, const char* text, const Type* from, const Type* to);

// slang_arithmetic.c
Operand slang_constant(const Type* type, uint64_t bits);
Operand slang_convert(Writer* writer, Operand value, const Type* type);
Operand slang_unary(Writer* writer, Operator op, Operand value);
Operand slang_binary(Writer* writer, Operator op, Operand left, Operand right);

// slang_places.c
Place slang_place(Writer* writer, const Node* node);
Place slang_pointee(Writer* writer, Operand pointer);
Operand slang_address(Writer* writer, const Node* node, const Type* pointer);
Operand slang_advance(Writer* writer, Operand pointer, Operator op, Operand count);

// slang_memory.c
Operand slang_read(Writer* writer, Place place);
void slang_write(Writer* writer, Place place, Operand value);
const char* slang_argument(Writer* writer, const Type* type, int offset); // of the kernel

// slang_globals.c
Place slang_global(Writer* writer, Symbol* symbol);

// slang_expressions.c
Operand slang_value(Writer* writer, const Node* node);
Operand slang_condition(Writer* writer, const Node* node);
void slang_effect(Writer* writer, const Node* node);
const char* slang_initial_value(Writer* writer, const Node* node, const Type* type);

// slang_calls.c and slang_intrinsics.c
bool slang_changes(const Node* node, void* parameter); // for node_search; of any variable
Operand slang_call(Writer* writer, const Node* call);
const char* slang_function(Writer* writer, const Symbol* function, const Operand* arguments);
Operand slang_intrinsic(Writer* writer, const Node* call);

// slang_statements.c
bool slang_body(Writer* writer, const Node* body); // true if control can reach its end
