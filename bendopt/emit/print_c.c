// Statements and functions as C. There is no goto, which Slang lacks.
#include "emit/print_c.h"

#include "emit/printer.h"

// The C variables that a block's yield and break assign to.
typedef struct {
  Strings yield_to, break_to;
} Targets;

static void print_block(Printer* printer, Block block, Targets targets);

static Strings print_values(Printer* printer, Values values) {
  Strings names = {0};
  FOR_EACH(value, values) LIST_PUSH(&names, printer_value(printer, value));
  return names;
}

static void print_assignments(Printer* printer, Strings targets, Values values) {
  Strings names = print_values(printer, values);
  for (int i = 0; i < names.count && i < targets.count; i++)
    printer_line(printer, "%s = %s;", targets.items[i], names.items[i]);
}

// `initial` may be empty.
static Strings declare_variables(Printer* printer, Values like, Strings initial) {
  Strings names = {0};
  for (int i = 0; i < like.count; i++) {
    const char* type = print_sort(like.items[i]->sort, like.items[i]->lanes);
    LIST_PUSH(&names, printer_fresh_name(printer, "m"));
    if (initial.count)
      printer_line(printer, "%s %s = %s;", type, LIST_LAST(names), initial.items[i]);
    else
      printer_line(printer, "%s %s;", type, LIST_LAST(names));
  }
  return names;
}

static void bind_all(Printer* printer, Values values, Strings names) {
  for (int i = 0; i < names.count; i++) printer_bind(printer, values.items[i], names.items[i]);
}

static const char* word_as(const Value* value, const char* word) {
  if (value->sort == SORT_F32) return string_format("f32_unbox(%s)", word);
  return value->sort == SORT_U64 ? word : string_format("(%s)%s", print_sort(value->sort, 1), word);
}

static const char* print_access(const Value* value, const char* pointer) {
  if (value->lanes == 1) return string_format("*%s", pointer);
  return string_format("*(DEV %s*)%s", print_sort(value->sort, value->lanes), pointer);
}

static void print_load(Printer* printer, const Statement* load) {
  Value* result = load->results.items[0];
  const char* access = print_access(result, printer_value(printer, load->args.items[0]));
  bool is_float = result->sort == SORT_F32 && result->lanes == 1;
  printer_define(printer, result, is_float ? word_as(result, access) : access);
}

static void print_store(Printer* printer, const Statement* store) {
  Value* value = store->args.items[1];
  if (value->sort == SORT_F32 && value->lanes == 1) value = value_bits(value, SORT_U32);
  const char* stored = printer_value(printer, value);
  const char* pointer = printer_value(printer, store->args.items[0]);
  printer_line(printer, "%s = %s;", print_access(value, pointer), stored);
}

static const char* declare_words(Printer* printer, int count) {
  const char* name = printer_fresh_name(printer, "w");
  printer_line(printer, "Term %s[%d];", name, count ? count : 1);
  return name;
}

static void read_words(Printer* printer, const char* words, Value* const* results, int count) {
  for (int i = 0; i < count; i++)
    printer_define(printer, results[i], word_as(results[i], string_format("%s[%d]", words, i)));
}

static void print_call(Printer* printer, const Statement* call) {
  Strings args = print_values(printer, call->args), held = print_values(printer, call->array);
  if (held.count) args.items[call->array_at] = declare_words(printer, held.count);
  for (int i = 0; i < held.count; i++)
    printer_line(printer, "%s[%d] = %s;", args.items[call->array_at], i, held.items[i]);
  const char* expression = string_format("%s(%s)", call->name, strings_join(args, ", "));
  int own_results = call->results.count - held.count;
  if (own_results)
    printer_define(printer, call->results.items[0], expression);
  else
    printer_line(printer, "%s;", expression);
  if (held.count)
    read_words(printer, args.items[call->array_at], call->results.items + own_results, held.count);
}

static void print_checked_call(Printer* printer, const Statement* call) {
  Strings args = print_values(printer, call->args);
  const char* words = declare_words(printer, call->results.count);
  printer_line(printer, "if (%s(e, %s%s%s) == 0) return 0;", call->name, words,
               args.count ? ", " : "", strings_join(args, ", "));
  read_words(printer, words, call->results.items, call->results.count);
}

static void open_scope(Printer* printer, int* mark) {
  *mark = printer->scoped.count;
  printer->indent++;
}

static void close_scope(Printer* printer, int mark) {
  while (printer->scoped.count > mark)
    map_put_at(&printer->names, printer->scoped.items[--printer->scoped.count], NULL);
  printer->indent--;
}

static void print_arm(Printer* printer, Block arm, Targets targets) {
  int mark = 0;
  open_scope(printer, &mark);
  print_block(printer, arm, targets);
  close_scope(printer, mark);
}

static void print_if(Printer* printer, const Statement* branch, Targets targets) {
  const char* condition = printer_value(printer, branch->args.items[0]);
  targets.yield_to = declare_variables(printer, branch->results, (Strings){0});
  printer_line(printer, "if (%s) {", condition);
  print_arm(printer, branch->body, targets);
  bool only_yields = branch->otherwise.count == 1 && block_falls_through(branch->otherwise);
  if (branch->results.count || (branch->otherwise.count && !only_yields)) {
    printer_line(printer, "} else {");
    print_arm(printer, branch->otherwise, targets);
  }
  printer_line(printer, "}");
  bind_all(printer, branch->results, targets.yield_to);
}

// The C counter is 32 bits wide, which a GPU needs; a CPU's compiler widens it by itself.
static const char* open_counted_loop(Printer* printer, const Statement* loop) {
  const char* start = printer_value(printer, value_convert(loop->start, SORT_U32));
  const char* end = printer_value(printer, value_convert(loop->end, SORT_U32));
  const char* counter = printer_fresh_name(printer, "k");
  printer_line(printer, "int %s = (int)%s;", counter, start);
  if (loop->pragma) printer_line(printer, "%s", loop->pragma);
  if (loop->stride == 1)
    printer_line(printer, "for (; %s < (int)%s; %s++) {", counter, end, counter);
  else
    printer_line(printer, "for (; %s < (int)%s - %d; %s += %d) {", counter, end, loop->stride - 1,
                 counter, loop->stride);
  return counter;
}

static void print_loop(Printer* printer, const Statement* loop) {
  Strings carried = declare_variables(printer, loop->carried, print_values(printer, loop->args));
  Targets targets = {carried, carried};
  const char* counter = NULL;
  if (loop->counter) {
    counter = string_format("(u64)%s", open_counted_loop(printer, loop));
  } else {
    targets.break_to = declare_variables(printer, loop->results, (Strings){0});
    printer_line(printer, "for (;;) {");
  }
  int mark = 0;
  open_scope(printer, &mark);
  if (loop->polls) printer_line(printer, "if (err_spun(e.mem, &wpoll)) return 0;");
  if (counter) printer_define(printer, loop->counter, counter);
  // Copies, so that the yield can assign all the carried values at once.
  for (int i = 0; i < carried.count; i++)
    printer_define(printer, loop->carried.items[i], carried.items[i]);
  print_block(printer, loop->body, targets);
  close_scope(printer, mark);
  printer_line(printer, "}");
  bind_all(printer, loop->results, targets.break_to);
  if (counter) printer_define(printer, LIST_LAST(loop->results), counter);
}

static void print_return(Printer* printer, const Statement* statement) {
  for (int i = 0; i < statement->args.count; i++) {
    Value* word = statement->args.items[i];
    if (word->sort == SORT_F32) word = value_bits(word, SORT_U32);
    if (word->op == OP_CONVERT && word->sort == SORT_U64) word = word->args[0];
    printer_line(printer, "o[%d] = %s;", i, printer_value(printer, word));
  }
  printer_line(printer, "return 1;");
}

static void print_block(Printer* printer, Block block, Targets targets) {
  FOR_EACH(statement, block) {
    switch (statement->kind) {
    case STATEMENT_LET: print_values(printer, statement->args); break;
    case STATEMENT_LOAD: print_load(printer, statement); break;
    case STATEMENT_STORE: print_store(printer, statement); break;
    case STATEMENT_CALL: print_call(printer, statement); break;
    case STATEMENT_SPIN:
    case STATEMENT_SEGMENT: print_checked_call(printer, statement); break;
    case STATEMENT_POLL: printer_line(printer, "if (err_seen(e.mem)) return 0;"); break;
    case STATEMENT_IF: print_if(printer, statement, targets); break;
    case STATEMENT_LOOP: print_loop(printer, statement); break;
    case STATEMENT_YIELD: print_assignments(printer, targets.yield_to, statement->args); break;
    case STATEMENT_BREAK:
      print_assignments(printer, targets.break_to, statement->args);
      printer_line(printer, "break;");
      break;
    case STATEMENT_RETURN: print_return(printer, statement); break;
    case STATEMENT_FAIL: printer_line(printer, "return 0;"); break;
    }
  }
}

const char* print_function_head(const Flow* flow, const char* prefix, const char* name) {
  Text head = {0};
  text_printf(&head, "%s Term %s(Env e, THR Term* o", prefix, name);
  for (int i = 0; i < flow->parameters.count; i++) {
    const Value* parameter = flow->parameters.items[i];
    text_printf(&head, ", %s %sp%d", print_sort(parameter->sort, parameter->lanes),
                i < flow->restricted_count ? "restrict " : "", i);
  }
  text_add(&head, ")");
  return head.bytes;
}

static void find_poll(Statement* statement, void* polls) { *(bool*)polls |= statement->polls; }

const char* print_function(const Flow* flow, const char* prefix, const char* name) {
  Printer printer = {0};
  printer_line(&printer, "%s {", print_function_head(flow, prefix, name));
  printer.indent++;
  for (int i = 0; i < flow->parameters.count; i++)
    printer_bind(&printer, flow->parameters.items[i], string_format("p%d", i));
  bool polls = false;
  block_walk(flow->body, find_poll, &polls);
  if (polls) printer_line(&printer, "u32 wpoll = 0;");
  print_block(&printer, flow->body, (Targets){0});
  text_add(&printer.text, "}\n");
  return printer.text.bytes;
}
