// Values as C. Each is computed where it is first needed, into a constant of its own.
#include <inttypes.h>

#include "emit/printer.h"

const char* print_sort(Sort sort, int lanes) {
  static const char* const NAMES[] = {
      [SORT_BOOL] = "bool",   [SORT_U32] = "u32",           [SORT_U64] = "u64",
      [SORT_F32] = "f32",     [SORT_CELLS32] = "DEV u32a*", [SORT_CELLS64] = "DEV u64*",
      [SORT_OPAQUE] = "void",
  };
  return lanes > 1 ? string_format("bendopt_%sx%d", NAMES[sort], lanes) : NAMES[sort];
}

void printer_line(Printer* printer, const char* pattern, ...) {
  text_printf(&printer->text, "%*s", 2 * printer->indent, "");
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&printer->text, pattern, arguments);
  va_end(arguments);
  text_add(&printer->text, "\n");
}

const char* printer_fresh_name(Printer* printer, const char* prefix) {
  return string_format("%s%d", prefix, printer->last_number++);
}

void printer_bind(Printer* printer, Value* value, const char* name) {
  map_put_at(&printer->names, value, (void*)name);
  LIST_PUSH(&printer->scoped, value);
}

const char* printer_define(Printer* printer, Value* value, const char* expression) {
  const char* name = printer_fresh_name(printer, "v");
  printer_line(printer, "%s %s = %s;", print_sort(value->sort, value->lanes), name, expression);
  printer_bind(printer, value, name);
  return name;
}

static const char* print_constant(const Value* value) {
  switch (value->sort) {
  case SORT_BOOL: return value->constant ? "true" : "false";
  case SORT_F32: return string_format("f32_unbox(0x%08" PRIX64 "u)", value->constant);
  case SORT_U32: return string_format("%" PRIu64 "u", value->constant);
  default: return string_format("%" PRIu64 "ull", value->constant);
  }
}

static const char* const SYMBOLS[] = {
    [OP_ADD] = "+",         [OP_SUBTRACT] = "-",     [OP_MULTIPLY] = "*", [OP_DIVIDE] = "/",
    [OP_REMAINDER] = "%",   [OP_AND] = "&",          [OP_OR] = "|",       [OP_XOR] = "^",
    [OP_SHIFT_LEFT] = "<<", [OP_SHIFT_RIGHT] = ">>", [OP_EQUAL] = "==",   [OP_LESS] = "<",
    [OP_LESS_EQUAL] = "<=", [OP_WRAP] = "&",         [OP_ADVANCE] = "+",
};

static const char* print_binary(const Value* value, const char* a, const char* b) {
  const Value* right = value->args[1];
  const char* symbol = SYMBOLS[value->op];
  bool is_constant = right->op == OP_CONSTANT;
  if (value->op == OP_SHIFT_LEFT || value->op == OP_SHIFT_RIGHT) {
    unsigned most = value->sort == SORT_U64 ? 63 : 31;
    if (value->lanes == 1 && right->limit > most)
      return string_format("%s %s (%s & %u)", a, symbol, b, most);
  }
  if ((value->op == OP_DIVIDE || value->op == OP_REMAINDER) && value->sort != SORT_F32 &&
      !is_constant)
    return string_format("%s == 0 ? 0 : %s %s %s", b, a, symbol, b);
  // A step back is written as one: a pointer must not wrap round the address space.
  uint64_t negated = -right->constant & sort_maximum(right->sort);
  if ((value->op == OP_ADD || value->op == OP_ADVANCE) && value->sort != SORT_F32 && is_constant &&
      negated <= UINT16_MAX)
    return string_format("%s - %" PRIu64, a, negated);
  if (value->op == OP_ADVANCE && right->limit > INT64_MAX)
    return string_format("%s + (long long)%s", a, b);
  if (value->sort == SORT_BOOL && (value->op == OP_AND || value->op == OP_OR))
    return string_format("%s %s%s %s", a, symbol, symbol, b);
  if (value->sort == SORT_BOOL && value->op == OP_XOR) symbol = "!=";
  return string_format("%s %s %s", a, symbol, b);
}

static const char* print_recast(const Value* value, const char* operand) {
  const char* type = print_sort(value->sort, value->lanes);
  if (value->lanes > 1 && value->op == OP_CONVERT)
    return string_format("__builtin_convertvector(%s, %s)", operand, type);
  if (value->lanes > 1 || value->op == OP_CONVERT) return string_format("(%s)%s", type, operand);
  return string_format(value->sort == SORT_F32 ? "f32_unbox(%s)" : "(u32)f32_rewrap(%s)", operand);
}

static const char* print_operation(const Value* value, Strings operands) {
  const char* first = operands.items[0];
  const char* type = print_sort(value->sort, value->lanes);
  switch (value->op) {
  case OP_NOT: return string_format("!%s", first);
  case OP_NEGATE: return string_format("-%s", first);
  case OP_SELECT: return string_format("%s ? %s : %s", first, operands.items[1], operands.items[2]);
  case OP_CONVERT:
  case OP_BITS: return print_recast(value, first);
  case OP_SIGN_EXTEND: return string_format("(u64)(long long)(int)%s", first);
  case OP_CALL: return string_format("(%s)%s(%s)", type, value->name, strings_join(operands, ", "));
  case OP_TABLE: return string_format("TAB_AT(%s)", strings_join(operands, ", "));
  case OP_LOCATION: return string_format("blk_loc(e.mem, %s)", first);
  case OP_MASK:
    // Unlike blk_at's own, this is defined for a word that isn't an array.
    if (!value->constant) return string_format("(1u << blk_cls(%s)) - 1", first);
    return string_format("((1u << blk_cls(%s)) - 1) >> %d", first, (int)value->constant);
  case OP_CELLS:
    return string_format(value->sort == SORT_CELLS32 ? "blk_ptr(e.mem, %s, 0)" : "e.mem + %s",
                         first);
  case OP_PACK: return string_format("{%s}", strings_join(operands, ", "));
  case OP_LANE:
    if (value->args[0]->lanes <= 4) return string_format("%s.%c", first, "xyzw"[value->constant]);
    return string_format("%s[%d]", first, (int)value->constant);
  default: return print_binary(value, first, operands.items[1]);
  }
}

const char* printer_value(Printer* printer, Value* value) {
  const char* known = map_get_at(&printer->names, value);
  if (known) return known;
  if (value->op == OP_CONSTANT) return print_constant(value);
  if (value->op == OP_SYMBOL) return value->name;
  // Only a faulty pass leaves a variable out of scope; the C compiler will then say so.
  if (value->op == OP_VARIABLE) return "bendopt_undefined_variable";
  Strings operands = {0};
  for (int i = 0; i < value->arg_count; i++)
    LIST_PUSH(&operands, printer_value(printer, value->args[i]));
  return printer_define(printer, value, print_operation(value, operands));
}
