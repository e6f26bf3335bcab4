// Varying values as vectors. A bool is a lane of all ones or all zeros.
#include "passes/trees/lane_printer.h"

static const char* numbered(const char* text, int number) {
  char* copy = string_format("%s", text);
  for (char* c = copy; *c; c++)
    if (*c == '@') *c = (char)('0' + number);
  return copy;
}

void lanes_line(LanePrinter* lanes, const char* pattern, ...) {
  Text line = {0};
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&line, pattern, arguments);
  va_end(arguments);
  for (int i = 0; i < lanes->code->registers; i++)
    printer_line(&lanes->printer, "%s", numbered(line.bytes, i));
}

const char* lanes_joined(const LanePrinter* lanes, const char* name, const char* separator) {
  Strings names = {0};
  for (int i = 0; i < lanes->code->registers; i++) LIST_PUSH(&names, numbered(name, i));
  return strings_join(names, separator);
}

const char* lanes_kind(Sort sort) {
  return sort == SORT_BOOL  ? "flags"
         : sort == SORT_U32 ? "words"
         : sort == SORT_U64 ? "longs"
                            : "floats";
}

const char* lanes_declare(LanePrinter* lanes, Sort sort, const char* initial) {
  const char* name = string_format("%s_@", printer_fresh_name(&lanes->printer, "v"));
  lanes_line(lanes, "bendopt_simd_%s %s = %s;", lanes_kind(sort), name, initial);
  return name;
}

const char* lanes_define(LanePrinter* lanes, Value* value, const char* expression) {
  const char* name = lanes_declare(lanes, value->sort, expression);
  printer_bind(&lanes->printer, value, name);
  return name;
}

const char* lanes_blend(Sort sort, const char* flags, const char* then, const char* otherwise) {
  if (sort == SORT_U64)
    return string_format("BENDOPT_BLEND_LONGS(%s, %s, %s)", flags, then, otherwise);
  return string_format("BENDOPT_BLEND(%s, %s, %s, %s)", lanes_kind(sort), flags, then, otherwise);
}

int lanes_open_scope(LanePrinter* lanes) {
  lanes->printer.indent++;
  return lanes->printer.scoped.count;
}

void lanes_close_scope(LanePrinter* lanes, int mark) {
  Printer* printer = &lanes->printer;
  for (int i = mark; i < printer->scoped.count; i++)
    map_put_at(&printer->names, printer->scoped.items[i], NULL);
  printer->scoped.count = mark;
  printer->indent--;
}

// Pointers have no vector form: each lane works them out from their parts.
static void gather_operands(LanePrinter* lanes, LaneLoop* loop, Value* value) {
  if (!shapes_vary(lanes->code->shapes, value)) {
    printer_value(&lanes->printer, value);
  } else if (value->sort > SORT_F32) {
    for (int i = 0; i < value->arg_count; i++) gather_operands(lanes, loop, value->args[i]);
  } else if (values_find(loop->operands, value) < 0) {
    LIST_PUSH(&loop->operands, value);
    LIST_PUSH(&loop->vector_names, lanes_vector(lanes, value));
  }
}

static const char* declare_slot(LanePrinter* lanes) {
  const char* slot = printer_fresh_name(&lanes->printer, "s");
  printer_line(&lanes->printer, "bendopt_slot %s;", slot);
  return slot;
}

LaneLoop lanes_open_loop(LanePrinter* lanes, Values operands, Value* result, const char* mask) {
  Printer* printer = &lanes->printer;
  LaneLoop loop = {.result = result};
  FOR_EACH(operand, operands) gather_operands(lanes, &loop, operand);
  for (int i = 0; i < loop.operands.count; i++) {
    Value* operand = loop.operands.items[i];
    const char *slot = declare_slot(lanes), *kind = lanes_kind(operand->sort);
    lanes_line(lanes, "%s.%s[@] = %s;", slot, kind, loop.vector_names.items[i]);
    map_put_at(&printer->names, operand,
               string_format("(%s)%s.lane_%s[lane]", print_sort(operand->sort, 1), slot, kind));
  }
  if (result) loop.slot = declare_slot(lanes);
  if (result && mask) lanes_line(lanes, "%s.%s[@] = 0;", loop.slot, lanes_kind(result->sort));
  if (mask)
    printer_line(printer, "BENDOPT_EACH_LANE_OF(%s) {",
                 lanes_joined(lanes, string_format("BENDOPT_LANE_BITS(%s, @)", mask), " | "));
  else
    printer_line(printer, "BENDOPT_EACH_LANE(%d) {", lanes->code->registers * VECTOR_LANES);
  loop.mark = lanes_open_scope(lanes);
  return loop;
}

void lanes_close_loop(LanePrinter* lanes, const LaneLoop* loop, const char* expression) {
  Printer* printer = &lanes->printer;
  Value* result = loop->result;
  if (result)
    printer_line(printer, "%s.lane_%s[lane] = %s%s;", loop->slot, lanes_kind(result->sort),
                 result->sort == SORT_BOOL ? "-(int)" : "", expression);
  else
    printer_line(printer, "%s;", expression);
  lanes_close_scope(lanes, loop->mark);
  printer_line(printer, "}");
  for (int i = 0; i < loop->operands.count; i++)
    map_put_at(&printer->names, loop->operands.items[i], (void*)loop->vector_names.items[i]);
  if (result)
    lanes_define(lanes, result, string_format("%s.%s[@]", loop->slot, lanes_kind(result->sort)));
}

// A lane that is off holds rubbish, which is no handle and which libm may be slow over.
static const char* print_by_lane(LanePrinter* lanes, Value* value) {
  bool skips = value->op == OP_LOCATION || value->sort == SORT_F32;
  LaneLoop loop = lanes_open_loop(lanes, values_of(value->arg_count, value->args), value,
                                  skips ? lanes->mask : NULL);
  lanes_close_loop(lanes, &loop, printer_value(&lanes->printer, value));
  return lanes_vector(lanes, value);
}

static const char* converted(const char* vector, Sort sort) {
  return string_format("__builtin_convertvector(%s, bendopt_simd_%s)", vector, lanes_kind(sort));
}

static const char* print_conversion(const Value* value, const char* operand) {
  if (value->args[0]->sort == SORT_BOOL) operand = string_format("-%s", operand);
  return converted(operand, value->sort);
}

static const char* print_binary(const Value* value, const char* a, const char* b) {
  static const char* const SYMBOLS[] = {
      [OP_ADD] = "+",         [OP_SUBTRACT] = "-",     [OP_MULTIPLY] = "*", [OP_DIVIDE] = "/",
      [OP_REMAINDER] = "%",   [OP_AND] = "&",          [OP_OR] = "|",       [OP_XOR] = "^",
      [OP_SHIFT_LEFT] = "<<", [OP_SHIFT_RIGHT] = ">>", [OP_EQUAL] = "==",   [OP_LESS] = "<",
      [OP_LESS_EQUAL] = "<=", [OP_WRAP] = "&",
  };
  const Value* right = value->args[1];
  bool divides = value->op == OP_DIVIDE || value->op == OP_REMAINDER;
  if (divides && value->sort == SORT_U32 && right->op != OP_CONSTANT)
    return string_format("bendopt_simd_%s(%s, %s)",
                         value->op == OP_DIVIDE ? "quotient" : "remainder", a, b);
  if (value->op == OP_SHIFT_LEFT || value->op == OP_SHIFT_RIGHT)
    b = string_format("(%s & %d)", b, value->sort == SORT_U64 ? 63 : 31);
  const char* result = string_format("%s %s %s", a, SYMBOLS[value->op], b);
  return value->sort == SORT_BOOL && right->sort == SORT_U64 ? converted(result, SORT_BOOL)
                                                             : result;
}

static const char* print_select(LanePrinter* lanes, const Value* value) {
  Value* condition = value->args[0];
  const char* then = lanes_vector(lanes, value->args[1]);
  const char* otherwise = lanes_vector(lanes, value->args[2]);
  if (shapes_vary(lanes->code->shapes, condition))
    return lanes_blend(value->sort, lanes_vector(lanes, condition), then, otherwise);
  return string_format("%s ? %s : %s", printer_value(&lanes->printer, condition), then, otherwise);
}

static const char* print_call(LanePrinter* lanes, const Value* value) {
  if (value->sort == SORT_F32)
    return string_format("bendopt_simd_%s(%s)", value->name, lanes_vector(lanes, value->args[0]));
  const char* bits = lanes_vector(lanes, value_convert(value->args[0], SORT_U32));
  return converted(string_format("bendopt_simd_%s(%s)", value->name, bits), value->sort);
}

static const char* print_operation(LanePrinter* lanes, const Value* value) {
  if (value->op == OP_SELECT) return print_select(lanes, value);
  if (value->op == OP_CALL) return print_call(lanes, value);
  const char* first = lanes_vector(lanes, value->args[0]);
  switch (value->op) {
  case OP_NOT: return string_format("~%s", first);
  case OP_NEGATE: return string_format("-%s", first);
  case OP_CONVERT: return print_conversion(value, first);
  case OP_BITS: return string_format("(bendopt_simd_%s)%s", lanes_kind(value->sort), first);
  default: return print_binary(value, first, lanes_vector(lanes, value->args[1]));
  }
}

const char* lanes_vector(LanePrinter* lanes, Value* value) {
  if (!shapes_vary(lanes->code->shapes, value))
    return string_format("(bendopt_simd_%s)(%s%s)", lanes_kind(value->sort),
                         value->sort == SORT_BOOL ? "-(int)" : "",
                         printer_value(&lanes->printer, value));
  const char* known = map_get_at(&lanes->printer.names, value);
  if (known) return known;
  if (value->op == OP_VARIABLE) return printer_value(&lanes->printer, value);
  if (is_done_by_lane(value)) return print_by_lane(lanes, value);
  return lanes_define(lanes, value, print_operation(lanes, value));
}
