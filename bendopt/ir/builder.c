#include "ir/builder.h"

#include <string.h>

#include "base/arena.h"
#include "base/text.h"

enum { LONGEST_ARRAY = 4096 };

void builder_give_up(Builder* builder, const char* pattern, ...) {
  Text why = {0};
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&why, pattern, arguments);
  va_end(arguments);
  builder->why = text_string(&why);
  longjmp(builder->give_up, 1);
}

Flow* builder_run(Builder builder, FlowMaker* build, void* context, const char** why) {
  Builder* running = NEW(Builder);
  *running = builder;
  running->block = NEW(Block);
  running->result_count = -1;
  if (setjmp(running->give_up)) {
    if (why) *why = running->why;
    return NULL;
  }
  Flow* flow = build(running, context);
  flow->definition = running->root;
  flow->body = *running->block;
  flow->result_count = running->result_count;
  flow_prune(flow);
  return flow;
}

Statement* builder_add(Builder* builder, StatementKind kind, Values args, unsigned effects) {
  Statement* statement = block_add(builder->block, kind, args);
  statement->effects = effects;
  builder->path.has_effects |= (effects & MUTATING_EFFECTS) != 0;
  if (kind == STATEMENT_RETURN) builder->result_count = args.count;
  return statement;
}

Sort builder_sort(Builder* builder, const Type* type) {
  if (type->kind == TYPE_BOOL) return SORT_BOOL;
  if (type->kind == TYPE_FLOAT && type->size == 4) return SORT_F32;
  if (type->kind == TYPE_INTEGER && type->size == 4) return SORT_U32;
  if (type->kind == TYPE_INTEGER && type->size == 8) return SORT_U64;
  builder_give_up(builder, "it computes with the type `%s`", type->name);
}

typedef struct {
  const Symbol* outputs;
  int count;
} OutputScan;

static bool count_output(const Node* node, void* context) {
  OutputScan* scan = context;
  if (node->kind != NODE_INDEX || node_uncast(node->children.items[0])->symbol != scan->outputs)
    return false;
  uint64_t index = node_uncast(node->children.items[1])->integer;
  if (index < LONGEST_ARRAY && (int)index >= scan->count) scan->count = (int)index + 1;
  return false;
}

static int count_outer_slots(Builder* builder, const Frame* frame) {
  if (frame->definition->kind == DEFINITION_SEGMENT) return REGISTER_COUNT;
  if (frame->function->parameter_count < 2)
    builder_give_up(builder, "%s takes no place for its results", frame->definition->title);
  OutputScan scan = {.outputs = frame->function->variables.items[1]};
  node_search(frame->function->body, count_output, &scan);
  return scan.count;
}

void frame_enter(Builder* builder, FrameKind kind, Definition* definition) {
  const Symbol* function = program_function(builder->program, definition);
  if (!function) builder_give_up(builder, "%s has code that bendopt can't read", definition->title);
  Frame* frame = NEW(Frame);
  *frame = (Frame){.kind = kind, .definition = definition, .function = function};
  frame->caller = builder->frame;
  frame->slot_count = frame->outer_count = count_outer_slots(builder, frame);
  frame->slot_of = NEW_ARRAY(int, function->variables.count);
  FOR_EACH(variable, function->variables) {
    int64_t length = variable->type->kind == TYPE_ARRAY ? variable->type->length : 1;
    if (length < 0 || length > LONGEST_ARRAY || variable->is_static)
      builder_give_up(builder, "it declares `%s`, which is not a plain local", variable->name);
    frame->slot_of[variable->index] = frame->slot_count;
    frame->slot_count += (int)length;
  }
  builder->frame = frame;
  builder->path.slots = NEW_ARRAY(Value*, frame->slot_count);
  builder->work += frame->slot_count / 16;
  Value* zero = value_constant(SORT_U64, 0);
  for (int i = 0; i < frame->outer_count; i++) builder->path.slots[i] = zero;
}

Value** frame_slot(Builder* builder, const Symbol* variable) {
  return &builder->path.slots[builder->frame->slot_of[variable->index]];
}

Path path_copy(const Builder* builder) {
  Path copy = builder->path;
  copy.slots = NEW_ARRAY(Value*, builder->frame->slot_count);
  memcpy((void*)copy.slots, (void*)builder->path.slots,
         (size_t)builder->frame->slot_count * sizeof(Value*));
  copy.stack = values_of(copy.stack.count, copy.stack.items);
  return copy;
}
