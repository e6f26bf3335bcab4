#include <string.h>

#include "base/text.h"
#include "compare/body.h"
#include "compare/listing.h"

enum { DEEPEST_INDENT = 24 };

static void use(Expression* expression) {
  if (expression->uses++) return;
  FOR_EACH(operand, expression->operands) use(operand);
}

static bool is_needed(const Step* step) {
  FOR_EACH(result, step->results) {
    if (result->uses) return true;
  }
  return step->kind != STEP_PLAIN || step->is_kept || step->expression->act == ACT_CHANGES;
}

void body_prune(Steps* steps) {
  int first = steps->count;
  for (int i = steps->count - 1; i >= 0; i--) {
    Step* step = steps->items[i];
    if (!is_needed(step)) continue;
    body_prune(&step->then);
    body_prune(&step->otherwise);
    use(step->expression);
    steps->items[--first] = step;
  }
  if (first) steps->items += first;
  steps->count -= first;
}

typedef struct {
  Text text;
  int indent, names;
  Expressions shared; // that have a name in the open blocks
} Printer;

static void start_line(Printer* printer) {
  for (int i = 0; i < printer->indent && i < DEEPEST_INDENT; i++) text_add(&printer->text, "  ");
}

static void print_name(Printer* printer, Expression* expression) {
  if (!expression->name) expression->name = ++printer->names;
  text_printf(&printer->text, MARK_LOCAL "v%d" MARK_END, expression->name);
}

// Whether the operand at `hole` stands between brackets or commas, or after an `=`.
static bool is_fenced(const char* pattern, const char* hole) {
  bool opens = hole == pattern || strchr("([{", hole[-1]) ||
               (hole - pattern >= 2 && hole[-1] == ' ' && hole[-2] == ',') ||
               (hole - pattern >= 3 && memcmp(hole - 3, " = ", 3) == 0);
  return opens && strchr(")]},\n", hole[1]);
}

static void print_expression(Printer* printer, Expression* expression, bool is_bare) {
  if (!expression->pattern || expression->name) {
    print_name(printer, expression);
    return;
  }
  bool wraps = expression->is_operator && !is_bare;
  if (wraps) text_add(&printer->text, "(");
  int operand = 0;
  for (const char* at = expression->pattern;; at++) {
    size_t plain = strcspn(at, HOLE "\n");
    text_append(&printer->text, at, plain);
    at += plain;
    if (!*at) break;
    if (*at == *HOLE && operand < expression->operands.count) {
      print_expression(printer, expression->operands.items[operand++],
                       is_fenced(expression->pattern, at));
      continue;
    }
    text_add(&printer->text, "\n    ");
    start_line(printer);
  }
  if (wraps) text_add(&printer->text, ")");
}

// A line for each computation that is used more than once and has no name here yet.
static void name_shared(Printer* printer, Expression* expression) {
  if (expression->name) return;
  FOR_EACH(operand, expression->operands) name_shared(printer, operand);
  bool is_small =
      expression->depth == 0 || (expression->depth == 1 && expression->operands.count == 1);
  if (expression->uses < 2 || is_small) return;
  int name = ++printer->names;
  start_line(printer);
  text_printf(&printer->text, MARK_LOCAL "v%d" MARK_END " = ", name);
  print_expression(printer, expression, true);
  text_add(&printer->text, "\n");
  expression->name = name;
  LIST_PUSH(&printer->shared, expression);
}

static void print_steps(Printer* printer, Steps steps);

static void print_arm(Printer* printer, const char* opening, Steps steps) {
  int shared = printer->shared.count;
  text_add(&printer->text, opening);
  printer->indent++;
  print_steps(printer, steps);
  printer->indent--;
  while (printer->shared.count > shared) printer->shared.items[--printer->shared.count]->name = 0;
  start_line(printer);
  text_add(&printer->text, "}");
}

static void print_steps(Printer* printer, Steps steps) {
  FOR_EACH(step, steps) {
    name_shared(printer, step->expression);
    start_line(printer);
    for (int i = 0; i < step->results.count; i++) {
      print_name(printer, step->results.items[i]);
      text_add(&printer->text, i + 1 < step->results.count ? ", " : " = ");
    }
    if (step->kind == STEP_IF) text_add(&printer->text, "if (");
    print_expression(printer, step->expression, true);
    if (step->kind == STEP_IF) print_arm(printer, ") {\n", step->then);
    if (step->otherwise.count) print_arm(printer, " else {\n", step->otherwise);
    text_add(&printer->text, "\n");
  }
}

const char* body_print(Steps steps) {
  Printer printer = {0};
  print_steps(&printer, steps);
  return text_string(&printer.text);
}
