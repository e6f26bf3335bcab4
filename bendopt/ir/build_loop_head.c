// A loop as a function of the locals at its head, so that a fast path can take over at any step.
#include "base/arena.h"
#include "ir/builder.h"

static bool is_scalar(Builder* builder, const Symbol* variable) {
  return variable->type->kind != TYPE_ARRAY && *frame_slot(builder, variable);
}

// A segment's locals are all that it has of its registers, so each is a variable of its own.
static void forget_registers(Builder* builder) {
  FOR_EACH(variable, builder->frame->function->variables) {
    if (is_scalar(builder, variable))
      *frame_slot(builder, variable) = value_variable(builder_sort(builder, variable->type));
  }
}

static const Symbol* variable_in_slot(const Frame* frame, int slot) {
  FOR_EACH(variable, frame->function->variables) {
    if (frame->slot_of[variable->index] == slot && variable->type->kind != TYPE_ARRAY)
      return variable;
  }
  return NULL;
}

static void add_parameter(LoopFlow* head, Value* parameter, const Symbol* variable) {
  LIST_PUSH(&head->flow->parameters, parameter);
  LIST_PUSH(&head->arguments, variable->name);
}

// Every local becomes a parameter; those that turn out unused are dropped after pruning.
static void name_parameters(Builder* builder, LoopFlow* head, BuiltLoop built) {
  const Frame* frame = builder->frame;
  Statement* loop = built.statement;
  bool* is_carried = NEW_ARRAY(bool, frame->slot_count);
  for (int i = 0; i < built.slots.count; i++) {
    const Symbol* variable = variable_in_slot(frame, built.slots.items[i]);
    is_carried[built.slots.items[i]] = true;
    Value* parameter = value_variable(variable ? builder_sort(builder, variable->type) : SORT_U64);
    // It stands in front of the loop, though it is made after the loop's own variables.
    parameter->newest = loop->first_id - 1;
    loop->args.items[i] = value_bits(parameter, loop->carried.items[i]->sort);
    if (variable) add_parameter(head, parameter, variable);
    if (variable && frame->kind == FRAME_SEGMENT_LOOP) LIST_PUSH(&head->state, variable->name);
  }
  FOR_EACH(variable, frame->function->variables) {
    if (!is_scalar(builder, variable) || is_carried[frame->slot_of[variable->index]]) continue;
    Value* value = *frame_slot(builder, variable);
    if (value->op != OP_CONSTANT && values_find(head->flow->parameters, value) < 0)
      add_parameter(head, value, variable);
  }
}

// A segment hands its carried locals back as words.
static void return_words(Statement* statement, void* context) {
  (void)context;
  if (statement->kind != STATEMENT_RETURN) return;
  Values words = {0};
  FOR_EACH(value, statement->args) {
    LIST_PUSH(&words, value_convert(value->sort == SORT_F32 ? value_bits(value, SORT_U32) : value,
                                    SORT_U64));
  }
  statement->args = words;
}

static Flow* build_from_head(Builder* builder, void* context) {
  LoopFlow* head = context;
  bool is_spin = builder->root->kind == DEFINITION_SPIN;
  frame_enter(builder, is_spin ? FRAME_ROOT_SPIN : FRAME_SEGMENT_LOOP, builder->root);
  if (is_spin) bind_spin_parameters(builder);
  const Node* body = build_prologue(builder)->children.items[3];
  if (builder->block->count) builder_give_up(builder, "it does work in front of its loop");
  if (!is_spin) {
    forget_registers(builder);
    // Registers mean nothing from one step to the next.
    for (int i = 0; i < REGISTER_COUNT; i++) builder->path.slots[i] = NULL;
  }
  head->head = body->children.items[0]->range;
  BuiltLoop built = build_loop(builder, is_spin ? build_spin_step : build_segment_step, body,
                               builder->frame->slot_count);
  if (!block_falls_through(built.statement->body))
    builder_give_up(builder, "every step of it forks, calls a def that isn't flat, or returns");
  name_parameters(builder, head, built);
  if (!is_spin) {
    block_walk(*builder->block, return_words, NULL);
    builder->result_count = head->state.count;
  }
  return head->flow;
}

typedef struct {
  Values parameters;
  Map used;
  bool has_unknown;
  int first_id;
} UseScan;

static void scan_value(UseScan* scan, Value* value) {
  if (map_get_at(&scan->used, value)) return;
  map_put_at(&scan->used, value, value);
  if (value->newest >= scan->first_id || values_find(scan->parameters, value) < 0) {
    scan->has_unknown |= value->op == OP_VARIABLE && value->newest < scan->first_id;
    for (int i = 0; i < value->arg_count; i++) scan_value(scan, value->args[i]);
  }
}

static void scan_statement(Statement* statement, void* context) {
  FOR_EACH(value, statement->args) scan_value(context, value);
  FOR_EACH(value, statement->array) scan_value(context, value);
}

LoopFlow* flow_of_loop(Program* program, Definition* definition, const char** why) {
  LoopFlow* head = NEW(LoopFlow);
  head->flow = NEW(Flow);
  if (!builder_run((Builder){.program = program, .root = definition}, build_from_head, head, why))
    return NULL;
  UseScan scan = {.parameters = head->flow->parameters,
                  .first_id = head->flow->body.items[0]->first_id};
  block_walk(head->flow->body, scan_statement, &scan);
  if (scan.has_unknown || head->head.begin < 0) {
    if (why) *why = "it depends on a value that no local holds at the head of its loop";
    return NULL;
  }
  Strings names = head->arguments;
  head->flow->parameters = (Values){0};
  head->arguments = (Strings){0};
  for (int i = 0; i < names.count; i++) {
    if (!map_get_at(&scan.used, scan.parameters.items[i])) continue;
    LIST_PUSH(&head->flow->parameters, scan.parameters.items[i]);
    LIST_PUSH(&head->arguments, names.items[i]);
  }
  return head;
}
