// Prints a flow as AVX2 code in which each lane runs it for another leaf.
#pragma once

#include "emit/printer.h"
#include "passes/trees/cost.h"

// Prints `name`, a bendopt_lane_function (runtime-patches/trees/gang.h). Uniform parameters come
// from `root`, but for the one at `depth`. A STATEMENT_SEGMENT is a call of the function itself.
// If it `is_impatient`, it gives up when lanes have long been waiting for others.
const char* print_lane_function(const LaneCode* code, const char* name, int depth,
                                bool is_impatient);

// The rest is shared by the printer's two halves. A varying value is one C variable for each
// register, and its name has an `@` where the register's number goes.
typedef struct {
  Printer printer; // it prints the uniform values
  const LaneCode* code;
  const char* mask; // the lanes that are on; NULL if all are. At least one is, in most places.
} LanePrinter;

// One line for each register.
void lanes_line(LanePrinter* lanes, const char* pattern, ...) __attribute__((format(printf, 2, 3)));
const char* lanes_joined(const LanePrinter* lanes, const char* name, const char* separator);

const char* lanes_kind(Sort sort); // "words": the type less its prefix, and the field of a slot
const char* lanes_declare(LanePrinter* lanes, Sort sort, const char* initial);
const char* lanes_define(LanePrinter* lanes, Value* value, const char* expression);
const char* lanes_vector(LanePrinter* lanes, Value* value); // a uniform one is broadcast
const char* lanes_blend(Sort sort, const char* flags, const char* then, const char* otherwise);

int lanes_open_scope(LanePrinter* lanes);
void lanes_close_scope(LanePrinter* lanes, int mark);

// Scalar code that each lane runs in turn, within which printer_value gives that lane's `operands`.
// Its `result`, unless that is NULL, is what `expression` gives.
typedef struct {
  Values operands;
  Strings vector_names;
  Value* result;
  const char* slot;
  int mark;
} LaneLoop;
LaneLoop lanes_open_loop(LanePrinter* lanes, Values operands, Value* result, const char* mask);
void lanes_close_loop(LanePrinter* lanes, const LaneLoop* loop, const char* expression);
