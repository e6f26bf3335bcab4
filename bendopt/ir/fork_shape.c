#include "ir/fork_shape.h"

#include "base/arena.h"
#include "base/text.h"

typedef struct {
  Program* program;
  ForkTasks tasks;
} TaskSearch;

// task_node(e, segment, continuation, index, results awaited). A child's continuation is a
// term_tsk of its join, and every other task's is the running one's.
static bool note_task(const Node* node, void* context) {
  TaskSearch* search = context;
  if (!node_calls(node, "task_node") || node->children.count != 5) return false;
  const char* name = node_uncast(node_child(node, 1))->name;
  Definition* segment = name ? program_find(search->program, name) : NULL;
  const Node* awaited = node_uncast(node_child(node, 4));
  if (!segment) return false;
  if (awaited->kind == NODE_INTEGER && awaited->integer >= 2)
    LIST_PUSH(&search->tasks.joins, segment);
  else if (node_calls(node_uncast(node_child(node, 2)), "term_tsk"))
    LIST_PUSH(&search->tasks.children, segment);
  else
    LIST_PUSH(&search->tasks.sequels, segment);
  return false;
}

ForkTasks fork_tasks_of(Program* program, Definition* segment) {
  TaskSearch search = {.program = program};
  if (segment->kind != DEFINITION_SEGMENT || segment->is_runtime ||
      !definition_mentions(segment, "task_node"))
    return search.tasks;
  const Symbol* function = program_function(program, segment);
  if (function && function->body) node_search(function->body, note_task, &search);
  return search.tasks;
}

typedef struct {
  const Definition* segment;
  Block calls;
} SelfCalls;

static void note_self_call(Statement* statement, void* context) {
  SelfCalls* found = context;
  if (statement->kind == STATEMENT_SEGMENT && statement->callee == found->segment)
    LIST_PUSH(&found->calls, statement);
}

static SelfCalls self_calls_in(Block block, const Definition* segment) {
  SelfCalls found = {.segment = segment};
  block_walk(block, note_self_call, &found);
  return found;
}

static Block block_where(Block block, Value* value, Value* replacement) {
  Map replacements = {0};
  map_put_at(&replacements, value, replacement);
  Block copy = {0};
  block_copy(&copy, block, &replacements, NULL);
  return copy;
}

static void note_wide_uses(Value* value, void* context) {
  for (int i = 0; i < value->arg_count && !(value->op == OP_CONVERT && value->sort == SORT_U32);
       i++)
    map_put_at(context, value->args[i], value);
}

static void note_operands(Statement* statement, void* context) {
  FOR_EACH(value, statement->args) map_put_at(context, value, value);
  FOR_EACH(value, statement->array) map_put_at(context, value, value);
}

// A segment takes whole words. One that it only uses as a U32 becomes a U32 parameter, so that a
// child who is passed it is seen to get the same value.
static void narrow_parameters(Flow* flow) {
  Map wide = {0}, replacements = {0};
  block_walk_values(flow->body, note_wide_uses, &wide);
  block_walk(flow->body, note_operands, &wide);
  for (int i = 0; i < flow->parameters.count; i++) {
    Value* word = flow->parameters.items[i];
    if (map_get_at(&wide, word)) continue;
    flow->parameters.items[i] = value_variable(SORT_U32);
    map_put_at(&replacements, word, value_convert(flow->parameters.items[i], SORT_U64));
  }
  Block body = {0};
  block_copy(&body, flow->body, &replacements, NULL);
  flow->body = body;
}

// The parameter that every call passes on less one, or -1.
static int counted_down(const Flow* flow, Block calls) {
  for (int i = 0; i < flow->parameters.count; i++) {
    Value* parameter = flow->parameters.items[i];
    if (parameter->sort != SORT_U64 && parameter->sort != SORT_U32) continue;
    Value* less = value_binary(OP_SUBTRACT, parameter, value_constant(parameter->sort, 1));
    bool always = true;
    FOR_EACH(call, calls)
    always &= i < call->args.count && value_convert(call->args.items[i], parameter->sort) == less;
    if (always) return i;
  }
  return -1;
}

// Whether `statement` keeps a parameter a known number of times; if so, counts it.
static bool take_keep(ForkShape* shape, const Statement* statement, Map* replacements) {
  if (statement->kind != STATEMENT_CALL || !string_is(statement->name, "term_keep")) return false;
  Value* kept = value_substitute(statement->args.items[1], replacements);
  int parameter = values_find(shape->flow->parameters, kept);
  const Value* times = statement->args.count > 2 ? statement->args.items[2] : NULL;
  if (parameter < 0 || (times && times->op != OP_CONSTANT)) return false;
  shape->kept[parameter] += times ? (int)times->constant : 1;
  FOR_EACH(result, statement->results)
  map_put_at(replacements, result, kept);
  return true;
}

// Sorts the statements of a node above the leaves. False if some call is not at the top level.
static bool split_node(ForkShape* shape, Block node, int call_count) {
  Map replacements = {0};
  FOR_EACH(statement, node) {
    Block* part = &shape->fork;
    if (shape->calls.count == call_count)
      part = &shape->join;
    else if (statement->kind == STATEMENT_SEGMENT && statement->callee == shape->flow->definition)
      part = &shape->calls;
    else if (statement->kind == STATEMENT_POLL || statement->kind == STATEMENT_LET ||
             take_keep(shape, statement, &replacements))
      continue;
    block_copy(part, (Block){&statement, 1, 1}, &replacements, NULL);
  }
  return shape->calls.count == call_count;
}

static void note_return(Statement* statement, void* context) {
  *(bool*)context |= statement->kind == STATEMENT_RETURN;
}

static const char* check_fork(Program* program, const ForkShape* shape) {
  Definition* segment = shape->flow->definition;
  ForkTasks tasks = fork_tasks_of(program, segment);
  int own = 0;
  FOR_EACH(child, tasks.children)
  own += child == segment;
  FOR_EACH(call, shape->calls)
  if (call->args.count != shape->flow->parameters.count ||
      call->results.count != shape->flow->result_count)
    return "its calls of itself don't match its parameters and results";
  if (tasks.joins.count != 1) return "it forks in more than one place";
  if (own != tasks.children.count) return "it forks into other defs as well as itself";
  if (own != shape->calls.count) return "it also calls itself outside its fork";
  bool returns_early = false;
  block_walk(shape->fork, note_return, &returns_early);
  return returns_early ? "some nodes above depth 0 don't fork" : NULL;
}

ForkShape* fork_shape_of(Program* program, Definition* segment, FlowOptions options,
                         const char** why) {
  ForkShape* shape = NEW(ForkShape);
  shape->flow = flow_of_segment(program, segment, options, why);
  if (!shape->flow) return NULL;
  narrow_parameters(shape->flow);
  shape->entry_parameters = shape->entry = shape->flow->parameters;
  Block body = shape->flow->body;
  SelfCalls all = self_calls_in(body, segment);
  shape->depth = all.calls.count >= 2 ? counted_down(shape->flow, all.calls) : -1;
  if (shape->depth < 0) {
    *why = "no argument counts down by one in every child; give it a depth to match on";
    return NULL;
  }

  Value* depth = shape->flow->parameters.items[shape->depth];
  Value* zero = value_constant(depth->sort, 0);
  shape->leaf = block_where(body, depth, zero);
  Block node = block_where(body, value_binary(OP_EQUAL, depth, zero), value_constant(SORT_BOOL, 0));
  shape->kept = NEW_ARRAY(int, shape->flow->parameters.count);
  int call_count = self_calls_in(node, segment).calls.count;
  if (self_calls_in(shape->leaf, segment).calls.count > 0 || call_count < 2 ||
      !split_node(shape, node, call_count))
    *why = "whether it forks depends on more than its depth";
  else
    *why = check_fork(program, shape);
  return *why ? NULL : shape;
}

bool fork_shape_passes_on(const ForkShape* shape, int parameter) {
  if (parameter < 0) return false;
  Value* own = shape->flow->parameters.items[parameter];
  FOR_EACH(call, shape->calls)
  if (value_convert(call->args.items[parameter], own->sort) != own) return false;
  return true;
}
