// The C printer's own state.
#pragma once

#include "emit/print_c.h"

typedef struct {
  Text text;
  int indent, last_number;
  Map names;     // Value -> its C expression, while that is in scope
  Values scoped; // the values named so far, to forget at the end of a block
} Printer;

void printer_line(Printer* printer, const char* pattern, ...) __attribute__((format(printf, 2, 3)));
const char* printer_fresh_name(Printer* printer, const char* prefix);
void printer_bind(Printer* printer, Value* value, const char* name);
const char* printer_define(Printer* printer, Value* value, const char* expression);

// A name or literal for `value`, after printing whatever it needs that isn't in scope yet.
const char* printer_value(Printer* printer, Value* value);
