// Segments in direct style. Under `seq` a call pushes a frame whose top word names the segment to
// go on in, so following the stack symbolically puts a def's pieces back together.
#include "base/arena.h"
#include "base/text.h"
#include "ir/builder.h"

enum { DEEPEST_STACK = 1 << 14 };

Value** stack_slot(Builder* builder, int index) {
  Path* path = &builder->path;
  if (index < -path->sp || index > DEEPEST_STACK - path->sp)
    builder_give_up(builder, "it reads a frame that it didn't push");
  while (path->stack.count <= path->sp + index) LIST_PUSH(&path->stack, NULL);
  return &path->stack.items[path->sp + index];
}

static Definition* segment_named(const Program* program, const Node* node) {
  node = node ? node_uncast(node) : NULL;
  Definition* named =
      node && node->kind == NODE_INTEGER && node->name ? program_find(program, node->name) : NULL;
  return named && named->kind == DEFINITION_SEGMENT ? named : NULL;
}

typedef struct {
  Program* program;
  Map seen;
  Definitions pending;
  Definition* continuation; // of the frame that the next jump is made under
  int words;
} ResultSearch;

static void follow(ResultSearch* search, Definition* segment) {
  if (!segment || map_get_at(&search->seen, segment)) return;
  map_put_at(&search->seen, segment, segment);
  LIST_PUSH(&search->pending, segment);
}

static bool find_result_words(const Node* node, void* context) {
  ResultSearch* search = context;
  if (node_calls(node, "WL_RETN")) {
    search->words = (int)(node_uncast(node->children.items[0])->integer % REGISTER_COUNT);
    return true;
  }
  if (node->kind == NODE_ASSIGN && segment_named(search->program, node->children.items[1]))
    search->continuation = segment_named(search->program, node->children.items[1]);
  if (node->kind == NODE_CONTINUE || node_calls(node, "WL_JMP")) {
    follow(search, search->continuation ? search->continuation
                                        : segment_named(search->program, node_child(node, 0)));
    search->continuation = NULL;
  }
  return false;
}

// How many words a def returns: that of the first return it can reach without a frame.
static int result_words_of(Builder* builder, Definition* segment) {
  ResultSearch search = {.program = builder->program};
  follow(&search, segment);
  for (int i = 0; i < search.pending.count; i++) {
    Definition* next = search.pending.items[i];
    if (next->is_runtime) return 1; // a closure's result is boxed
    const Symbol* function = program_function(builder->program, next);
    if (!function) break;
    if (node_search(function->body, find_result_words, &search)) return search.words;
  }
  builder_give_up(builder, "it is not known what %s returns", segment->title);
}

static Values registers(const Builder* builder, int count) {
  return values_of(count < REGISTER_COUNT ? count : REGISTER_COUNT, builder->path.slots);
}

static Values call_segment(Builder* builder, Definition* segment, int result_count) {
  Statement* call =
      builder_add(builder, STATEMENT_SEGMENT, registers(builder, segment->arity), ANY_EFFECT);
  call->callee = segment;
  call->name = segment->name;
  for (int i = 0; i < result_count; i++) statement_add_result(call, SORT_U64);
  return call->results;
}

static Exit go_on_in(Builder* builder, Definition* segment, Values words) {
  Value** slots = builder->path.slots;
  frame_enter(builder, FRAME_DIRECT_SEGMENT, segment);
  for (int i = 0; i < words.count; i++) builder->path.slots[i] = words.items[i];
  Exit exit = build_statement(builder, builder->frame->function->body, false);
  if (exit == EXIT_FALLS) builder_give_up(builder, "%s runs off its end", segment->title);
  // The frame that jumped here has only its registers left to give, for the next step.
  for (int i = 0; i < REGISTER_COUNT; i++) slots[i] = builder->path.slots[i];
  builder->path.slots = slots;
  builder->frame = builder->frame->caller;
  return exit;
}

static bool makes_join(const Node* node, void* join) {
  if (!node_calls(node, "task_node") || node->children.count != 5) return false;
  return string_is(node_uncast(node->children.items[1])->name, ((Definition*)join)->name) &&
         node_uncast(node->children.items[4])->integer >= 2;
}

static bool is_own_join(const Builder* builder, Definition* segment) {
  for (const Frame* frame = builder->frame; frame; frame = frame->caller) {
    if (frame->definition == segment) return false;
    if (node_search(frame->function->body, makes_join, segment)) return true;
  }
  return false;
}

static Exit build_jump(Builder* builder, Definition* target) {
  if (!target) builder_give_up(builder, "it jumps to a segment that isn't there");
  if (builder->path.sp > 0) {
    const Value* top = *stack_slot(builder, -1);
    if (top && top->op == OP_CONVERT) top = top->args[0];
    Definition* continuation =
        top && top->op == OP_SYMBOL ? program_find(builder->program, top->name) : NULL;
    if (!continuation) builder_give_up(builder, "it jumps with a frame that names no segment");
    builder->path.sp--;
    return go_on_in(builder, continuation,
                    call_segment(builder, target, continuation->result_words));
  }
  if (target == builder->root) return EXIT_AGAIN;
  if (is_own_join(builder, target))
    return go_on_in(builder, target, registers(builder, target->arity));
  Values results = call_segment(builder, target, result_words_of(builder, target));
  builder_add(builder, STATEMENT_RETURN, values_of(results.count, results.items), 0);
  return EXIT_NEVER;
}

static bool build_direct_statement(Builder* builder, const Node* node, Exit* exit) {
  const Node* first = node_child(node, 0);
  if (node->kind == NODE_FOR && node_calls(node_child(node_child(node, 3), 0), "WL_SPIN")) {
    *exit = build_statement(builder, node->children.items[3], false);
    if (*exit == EXIT_FALLS) builder_give_up(builder, "it goes round again without a jump");
  } else if (node->kind == NODE_CONTINUE) {
    *exit = build_jump(builder, builder->frame->definition);
  } else if (node_calls(node, "WL_JMP")) {
    *exit = build_jump(builder, segment_named(builder->program, first));
  } else if (node_calls(node, "WL_RETN")) {
    if (builder->path.sp) builder_give_up(builder, "it returns with a frame still pushed");
    builder_add(builder, STATEMENT_RETURN, registers(builder, build_constant(builder, first)), 0);
    *exit = EXIT_NEVER;
  } else if (node_calls(node, "WL_PUSHN") || node_calls(node, "WL_POPN")) {
    int words = build_constant(builder, first) % DEEPEST_STACK;
    if (node_calls(node, "WL_POPN")) words = -words;
    stack_slot(builder, words);
    builder->path.sp += words;
  } else {
    return node_calls(node, "WL_ROOM");
  }
  return true;
}

static bool needs_scheduler(const Node* node, void* context) {
  (void)context;
  if (node->kind == NODE_NAME && node->symbol->kind == SYMBOL_GLOBAL)
    return string_is(node->name, "seq") || string_is(node->name, "STK") ||
           string_starts(node->name, "WL_");
  return node->kind == NODE_RETURN ||
         (node->kind == NODE_CALL && string_starts(node->name, "WL_") &&
          !node_calls(node, "WL_SPIN"));
}

bool build_segment_statement(Builder* builder, const Node* node, Exit* exit) {
  if (builder->frame->kind == FRAME_DIRECT_SEGMENT)
    return build_direct_statement(builder, node, exit);
  // In a segment's own loop, a step that forks, calls or returns is left to the original code.
  const Node* own_part = node->kind == NODE_IF ? node->children.items[0] : node;
  if (node->kind == NODE_BLOCK || !node_search(own_part, needs_scheduler, NULL)) return false;
  builder->departures++;
  *exit = EXIT_NEVER;
  return true;
}

Exit build_segment_step(Builder* builder, const Node* body) {
  Exit exit = build_statement(builder, body, false);
  if (exit == EXIT_FALLS) builder_give_up(builder, "it runs off its end");
  return exit;
}

static Flow* build_direct(Builder* builder, void* context) {
  (void)context;
  Definition* segment = builder->root;
  if (segment->result_words) builder_give_up(builder, "it is the rest of another def");
  Flow* flow = NEW(Flow);
  frame_enter(builder, FRAME_DIRECT_SEGMENT, segment);
  if (segment->arity > REGISTER_COUNT) builder_give_up(builder, "it has too many parameters");
  for (int i = 0; i < segment->arity; i++) {
    LIST_PUSH(&flow->parameters, value_variable(SORT_U64));
    builder->path.slots[i] = LIST_LAST(flow->parameters);
  }
  const Node* body = builder->frame->function->body;
  Statement* loop = build_loop(builder, build_segment_step, body, segment->arity).statement;
  if (!block_falls_through(loop->body) && !loop->carried.count) *builder->block = loop->body;
  return flow;
}

Flow* flow_of_segment(Program* program, Definition* segment, FlowOptions options,
                      const char** why) {
  return builder_run((Builder){.program = program, .options = options, .root = segment},
                     build_direct, NULL, why);
}
