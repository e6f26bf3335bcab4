#include "base/arena.h"
#include "base/text.h"
#include "compare/reader.h"

enum { LONGEST_ARRAY = 4096 };

static void read_statement(Reader* reader);

static Expression* effect(Reader* reader, const char* pattern, Expressions operands) {
  return expression_make(
      &reader->known, (Expression){.pattern = pattern, .operands = operands, .act = ACT_CHANGES});
}

static Local* new_local(Reader* reader, bool is_u32) {
  Local* local = NEW(Local);
  *local = (Local){.is_u32 = is_u32, .serial = reader->declared.count + 1};
  LIST_PUSH(&reader->declared, (Binding){local, NULL});
  return local;
}

static void read_declaration(Reader* reader) {
  const char* type = reader_take(reader);
  const char* name = reader_take(reader);
  Local* local = new_local(reader, string_is(type, "u32"));
  if (string_is(type, "f32")) reader_give_up(reader);
  if (reader_accepts(reader, "[")) {
    const Expression* length = read_expression(reader);
    if (!length->is_number || length->number > LONGEST_ARRAY) reader_give_up(reader);
    for (uint64_t i = 0; i < length->number; i++)
      LIST_PUSH(&local->elements, new_local(reader, local->is_u32));
    reader_expect(reader, "]");
  } else if (reader_accepts(reader, "=")) {
    Expression* value = read_expression(reader);
    local->value = local->is_u32 ? expression_cast(&reader->known, "u32", value) : value;
  }
  map_put(&reader->locals, name, local);
  reader_expect(reader, ";");
}

static bool falls_through(Steps steps) {
  if (!steps.count) return true;
  const Step* last = LIST_LAST(steps);
  if (last->kind == STEP_IF) return falls_through(last->then) || falls_through(last->otherwise);
  return last->kind != STEP_AGAIN && last->kind != STEP_LEAVE;
}

// Reads one arm, and takes back what it set. Returns the new values of locals from outside it.
static Bindings read_arm(Reader* reader, Steps* steps) {
  Steps* outer = reader->steps;
  int mark = reader->trail.count, outer_locals = reader->declared.count;
  reader->steps = steps;
  read_statement(reader);
  reader->steps = outer;
  Bindings changes = {0};
  Map seen = {0};
  bool goes_on = falls_through(*steps);
  while (reader->trail.count > mark) {
    Binding before = reader->trail.items[--reader->trail.count];
    if (goes_on && before.local->serial <= outer_locals && !map_get_at(&seen, before.local)) {
      map_put_at(&seen, before.local, before.local);
      LIST_PUSH(&changes, (Binding){before.local, before.local->value});
    }
    before.local->value = before.value;
  }
  return changes;
}

static Expression* value_after(Reader* reader, Bindings changes, const Local* local) {
  FOR_EACH(change, changes) {
    if (change.local == local) return change.value;
  }
  return local->value ? local->value : expression_word(&reader->known, "unset");
}

// A local that an arm changed becomes a variable, which each arm sets at its end.
static void merge(Reader* reader, Step* step, Local* local, const Bindings changes[2]) {
  Steps* outer = reader->steps;
  Steps* arms[] = {&step->then, &step->otherwise};
  Expression* variable = expression_variable(true);
  for (int arm = 0; arm < 2; arm++) {
    if (!falls_through(*arms[arm])) continue;
    Expression* value = value_after(reader, changes[arm], local);
    variable->is_narrow &= value->is_narrow;
    reader->steps = arms[arm];
    reader_add(reader, STEP_PLAIN, value)->results = OPERANDS(variable);
  }
  reader->steps = outer;
  reader_set(reader, local, variable);
}

// `if (spin(...) == 0) return 0;` reads as `try spin(...)`.
static bool fold_failure_check(Reader* reader, const Step* check) {
  Steps* steps = reader->steps;
  if (steps->count < 2 || check->otherwise.count || check->then.count != 1) return false;
  Step* call = steps->items[steps->count - 2];
  const Step* exit = check->then.items[0];
  Expression* zero = expression_number(&reader->known, 0);
  if (call->results.count < 2 || !string_is(exit->expression->pattern, "return " HOLE) ||
      exit->expression->operands.items[0] != zero ||
      check->expression != expression_binary(&reader->known, "==", call->results.items[0], zero))
    return false;
  call->expression = effect(reader, "try " HOLE, OPERANDS(call->expression));
  call->results = expressions_of(call->results.count - 1, call->results.items + 1);
  steps->count--;
  return true;
}

static void read_if(Reader* reader) {
  reader_expect(reader, "(");
  Step* step = reader_add(reader, STEP_IF, read_expression(reader));
  reader_expect(reader, ")");
  Bindings changes[2] = {read_arm(reader, &step->then)};
  if (reader_accepts(reader, "else")) changes[1] = read_arm(reader, &step->otherwise);
  if (fold_failure_check(reader, step)) return;
  Map merged = {0};
  for (int arm = 0; arm < 2; arm++) {
    for (int i = changes[arm].count - 1; i >= 0; i--) {
      Local* local = changes[arm].items[i].local;
      if (map_get_at(&merged, local)) continue;
      map_put_at(&merged, local, local);
      merge(reader, step, local, changes);
    }
  }
}

// Each local from before the loop becomes a variable. The poll's counter is left out.
static void open_loop(Reader* reader) {
  if (!reader->definition->loops) return;
  FOR_EACH(declared, reader->declared) {
    Local* local = declared.local;
    if (!local->value || local == map_get(&reader->locals, "wpoll")) continue;
    Expression* variable = expression_variable(local->is_u32);
    Step* step = reader_add(reader, STEP_PLAIN, local->value);
    step->results = OPERANDS(variable);
    step->is_kept = true;
    local->value = variable;
    LIST_PUSH(&reader->carried, (Binding){local, variable});
  }
  reader_add(reader, STEP_LOOP, effect(reader, "loop", (Expressions){0}));
}

// Bend gives a loop's next values to the registers and then copies them to the locals.
static bool is_carried(Reader* reader, Expression* value) {
  FOR_EACH(carried, reader->carried) {
    Expression* next = carried.local->value;
    if (next == value || next == expression_cast(&reader->known, "u32", value)) return true;
  }
  return false;
}

// Ends the path with `exit`, followed by the registers and the loop's locals that have changed.
static void leave(Reader* reader, StepKind kind, Expression* exit) {
  Text pattern = {0};
  Expressions operands = OPERANDS(exit);
  text_add(&pattern, HOLE);
  FOR_EACH(carried, reader->carried) {
    if (kind != STEP_AGAIN || carried.local->value == carried.value) continue;
    text_add(&pattern, "\n" HOLE " = " HOLE);
    LIST_PUSH(&operands, carried.value);
    LIST_PUSH(&operands, carried.local->value);
  }
  for (int i = 0; i < reader->registers.count; i++) {
    Binding held = reader->registers.items[i];
    if (held.local->value == held.value) continue;
    if (kind == STEP_AGAIN && is_carried(reader, held.local->value)) continue;
    text_printf(&pattern, "\nr%d = " HOLE, i);
    LIST_PUSH(&operands, held.local->value);
  }
  reader_add(reader, kind, effect(reader, pattern.bytes, operands));
}

static void read_assignment_or_call(Reader* reader) {
  Local* local = reader_local(reader);
  if (local) {
    reader_expect(reader, "=");
    reader_set(reader, local, read_expression(reader));
    return;
  }
  Expression* first = read_unsettled(reader);
  if (reader_accepts(reader, "="))
    reader_add(reader, STEP_PLAIN,
               effect(reader, HOLE " = " HOLE, OPERANDS(first, read_expression(reader))));
  else if (string_is(first->callee, "WL_AGAIN"))
    leave(reader, STEP_AGAIN, first);
  else if (string_is(first->callee, "WL_JMP") || string_is(first->callee, "WL_RETN"))
    leave(reader, STEP_LEAVE, first);
  else if (first->act)
    reader_add(reader, STEP_PLAIN, first);
}

// The macros that stand for braces. Their closing ones may be plain, as in a 2.0.36 spin.
static void read_block(Reader* reader) {
  while (!reader_accepts(reader, "}") && !reader_accepts(reader, "WL_NSPUN") &&
         !reader_accepts(reader, "WL_SPUN"))
    read_statement(reader);
}

static void read_statement(Reader* reader) {
  reader_descend(reader);
  if (reader_accepts(reader, "{") || reader_accepts(reader, "WL_OPEN")) {
    read_block(reader);
  } else if (reader_accepts(reader, "WL_SPIN") || reader_accepts(reader, "WL_NSPIN")) {
    open_loop(reader);
    read_block(reader);
  } else if (reader_accepts(reader, "if")) {
    read_if(reader);
  } else if (reader_sees_type(reader)) {
    read_declaration(reader);
  } else {
    if (reader_accepts(reader, "return"))
      reader_add(reader, STEP_LEAVE,
                 effect(reader, "return " HOLE, OPERANDS(read_expression(reader))));
    else if (reader_accepts(reader, "break"))
      reader_add(reader, STEP_LEAVE, effect(reader, "break", (Expressions){0}));
    else
      read_assignment_or_call(reader);
    reader_expect(reader, ";");
  }
  reader->depth--;
}

// Of a spin's head only the types of its words count: INLINE or DFAR goes by the length of names.
static void read_spin_head(Reader* reader) {
  Text head = {0};
  text_add(&head, "takes");
  while (!reader_accepts(reader, "o")) {
    if (reader->token.kind == TOKEN_END) reader_give_up(reader);
    reader->token = lexer_next(&reader->lexer);
  }
  for (int i = 0; reader_accepts(reader, ","); i++) {
    const char* type = reader_take(reader);
    Local* local = reader_local(reader);
    if (!local) map_put(&reader->locals, reader_take(reader), local = NEW(Local));
    local->is_u32 = string_is(type, "u32");
    local->value = expression_make(&reader->known, (Expression){.pattern = string_format("p%d", i),
                                                                .is_narrow = local->is_u32});
    text_printf(&head, "%s %s p%d", i ? "," : "", type, i);
  }
  for (int i = 0; i < reader->registers.count; i++)
    reader->registers.items[i].value = reader->registers.items[i].local->value;
  reader_expect(reader, ")");
  reader_add(reader, STEP_PLAIN, effect(reader, head.bytes, (Expressions){0}));
}

static void read_segment_head(Reader* reader) {
  const Definition* segment = reader->definition;
  reader_expect(reader, "WL_CASE");
  reader_expect(reader, "(");
  reader_take(reader);
  reader_expect(reader, ")");
  const char* head = string_format("takes %s, %d from a call", plural(segment->arity, "word"),
                                   segment->result_words);
  reader_add(reader, STEP_PLAIN, effect(reader, head, (Expressions){0}));
}

bool body_read(const Program* program, const Definition* definition, Constants* constants,
               Steps* steps) {
  Reader* reader = NEW(Reader);
  *reader = (Reader){.definition = definition,
                     .constants = constants,
                     .text = program->text,
                     .lexer = lexer_over(program->text, definition->range),
                     .steps = steps};
  if (setjmp(reader->give_up)) return false;
  reader->token = lexer_next(&reader->lexer);
  (definition->kind == DEFINITION_SPIN ? read_spin_head : read_segment_head)(reader);
  reader_accepts(reader, "{");
  read_block(reader);
  return reader->token.kind == TOKEN_END;
}
