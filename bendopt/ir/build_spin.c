// Spins: as flows of their own, inlined, and summed up for callers that don't inline them.
#include "base/arena.h"
#include "base/text.h"
#include "ir/builder.h"

enum {
  FIRST_ARGUMENT = 2, // after `e` and `o`
  MOST_INLINED_BYTES = 48 << 10,
  MOST_WORK_TO_INLINE = 60000,
  DEEPEST_CALLS = 100,
};

typedef struct SpinFacts {
  int inlined_bytes; // its text with that of the helpers it would take along; 0 until known
  bool is_summarized;
  SpinSummary* summary;
} SpinFacts;

static SpinFacts* facts_of(Definition* spin) {
  if (!spin->facts) spin->facts = NEW(SpinFacts);
  return spin->facts;
}

static int inlined_bytes(Definition* spin, int depth) {
  SpinFacts* facts = facts_of(spin);
  if (facts->inlined_bytes) return facts->inlined_bytes;
  facts->inlined_bytes = MOST_INLINED_BYTES + 1; // in case it calls itself
  int bytes = spin->range.end - spin->range.begin;
  FOR_EACH(callee, spin->callees) {
    if (callee == spin || callee->kind != DEFINITION_SPIN || callee->loops) continue;
    if (depth >= DEEPEST_CALLS || bytes > MOST_INLINED_BYTES) return facts->inlined_bytes;
    int more = inlined_bytes(callee, depth + 1);
    if (more <= MOST_INLINED_BYTES) bytes += more;
  }
  return facts->inlined_bytes = bytes;
}

static bool should_inline(const Builder* builder, Definition* spin) {
  if (spin->loops && !builder->options.inlines_loops) return false;
  int depth = 0;
  for (const Frame* frame = builder->frame; frame; frame = frame->caller)
    if (frame->definition == spin || ++depth > DEEPEST_CALLS) return false;
  return builder->work < MOST_WORK_TO_INLINE && inlined_bytes(spin, 0) <= MOST_INLINED_BYTES &&
         program_function(builder->program, spin);
}

const Node* build_prologue(Builder* builder) {
  const Node* block = builder->frame->function->body;
  bool is_spin = builder->frame->definition->kind == DEFINITION_SPIN;
  for (int i = 0; i < block->children.count; i++) {
    const Node* node = block->children.items[i];
    if (node->kind == NODE_BLOCK && !is_spin && i == block->children.count - 1) {
      block = node;
      i = -1;
    } else if (node->kind == NODE_DECLARE) {
      build_statement(builder, node, false);
    } else if (!node_calls(node, "WL_OPEN")) {
      const Node *body = node_child(node, 3), *after = node_child(block, i + 1);
      const Node* result = after && after->kind == NODE_RETURN ? node_child(after, 0) : NULL;
      bool ends_well = is_spin ? result && node_uncast(result)->integer == 1 : !after;
      if (node->kind == NODE_FOR && node_calls(node_child(body, 0), "WL_SPIN") && ends_well)
        return node;
      break;
    }
  }
  builder_give_up(builder, "%s is not laid out as Bend's loops are",
                  builder->frame->definition->title);
}

void build_spin_exit(Builder* builder) {
  const Frame* frame = builder->frame;
  bool is_root = frame->kind == FRAME_ROOT_SPIN;
  if (!is_root && (frame->kind != FRAME_INLINED_SPIN || !frame->loop))
    builder_give_up(builder, "it breaks out of the middle of its body");
  builder_add(builder, is_root ? STATEMENT_RETURN : STATEMENT_BREAK,
              values_of(frame->outer_count, builder->path.slots), 0);
}

Exit build_spin_step(Builder* builder, const Node* body) {
  Exit exit = build_statement(builder, body, false);
  return exit == EXIT_FALLS ? EXIT_AGAIN : exit;
}

// Collects a loop's own breaks, not those of loops inside it.
static void find_breaks(Block block, Block* breaks) {
  FOR_EACH(statement, block) {
    if (statement->kind == STATEMENT_BREAK) LIST_PUSH(breaks, statement);
    if (statement->kind != STATEMENT_IF) continue;
    find_breaks(statement->body, breaks);
    find_breaks(statement->otherwise, breaks);
  }
}

// What the loop leaves in o[k]: a value from before it, or else a new result of the loop's.
static Value* loop_output(Statement* loop, Block breaks, Values* kept, int k) {
  Value* first = breaks.items[0]->args.items[k];
  bool is_same = loop_is_invariant(loop, first), is_narrow = true, is_float = true;
  FOR_EACH(exit, breaks) {
    Value* word = exit->args.items[k];
    is_same &= word == first;
    is_narrow &= word->limit <= UINT32_MAX;
    is_float &= is_narrow && value_convert(word, SORT_U32)->op == OP_BITS;
  }
  if (is_same) return first;
  for (int i = 0; i < breaks.count; i++) {
    Value* word = value_convert(breaks.items[i]->args.items[k], is_narrow ? SORT_U32 : SORT_U64);
    LIST_PUSH(&kept[i], is_float ? value_bits(word, SORT_F32) : word);
  }
  Value* result = statement_add_result(loop, LIST_LAST(kept[0])->sort);
  return value_convert(is_float ? value_bits(result, SORT_U32) : result, SORT_U64);
}

static Exit build_spin_body(Builder* builder) {
  const Frame* frame = builder->frame;
  const Node* body = build_prologue(builder)->children.items[3];
  if (!frame->definition->loops) {
    if (!body->children.count || LIST_LAST(body->children)->kind != NODE_BREAK)
      builder_give_up(builder, "%s loops without saying so", frame->definition->title);
    return build_statement(builder, body, true);
  }
  Statement* loop = build_loop(builder, build_spin_step, body, frame->slot_count).statement;
  Block breaks = {0};
  find_breaks(loop->body, &breaks);
  if (!breaks.count) return EXIT_NEVER;
  Values* kept = NEW_ARRAY(Values, breaks.count);
  for (int k = 0; k < frame->outer_count; k++)
    builder->path.slots[k] = loop_output(loop, breaks, kept, k);
  for (int i = 0; i < breaks.count; i++) breaks.items[i]->args = kept[i];
  return EXIT_FALLS;
}

static Exit inline_spin(Builder* builder, Definition* spin, Values args, Values* outputs) {
  Value** slots = builder->path.slots;
  frame_enter(builder, FRAME_INLINED_SPIN, spin);
  const Frame* frame = builder->frame;
  for (int i = 0; i < args.count; i++)
    *frame_slot(builder, frame->function->variables.items[FIRST_ARGUMENT + i]) = args.items[i];
  Exit exit = build_spin_body(builder);
  if (exit == EXIT_AGAIN) builder_give_up(builder, "%s loops without saying so", spin->title);
  *outputs = values_of(frame->outer_count, builder->path.slots);
  builder->frame = frame->caller;
  builder->path.slots = slots;
  return exit;
}

static Values call_spin(Builder* builder, Definition* spin, Values args, int output_count) {
  const SpinSummary* summary = spin_summary(builder->program, spin);
  Statement* call =
      builder_add(builder, STATEMENT_SPIN, args, summary ? summary->effects : ANY_EFFECT);
  call->callee = spin;
  call->name = spin->name;
  Values outputs = {0};
  for (int k = 0; k < output_count; k++) {
    Value* result = statement_add_result(call, SORT_U64);
    int parameter = summary && k < summary->result_count ? summary->passed_through[k] : -1;
    LIST_PUSH(&outputs, parameter < 0 ? result : value_convert(args.items[parameter], SORT_U64));
  }
  return outputs;
}

Exit build_spin_call(Builder* builder, const Node* call) {
  Definition* spin = program_find(builder->program, call->name);
  if (call->children.count < FIRST_ARGUMENT ||
      node_uncast(call->children.items[1])->type->kind != TYPE_ARRAY ||
      build_value(builder, call->children.items[0]) != value_symbol(SORT_OPAQUE, "e"))
    builder_give_up(builder, "it calls %s with unusual arguments", spin->title);
  Values args = {0}, outputs = {0};
  for (int i = FIRST_ARGUMENT; i < call->children.count; i++)
    LIST_PUSH(&args, build_value(builder, call->children.items[i]));
  Values slots = local_array(builder, call->children.items[1]);
  if (!should_inline(builder, spin))
    outputs = call_spin(builder, spin, args, slots.count);
  else if (inline_spin(builder, spin, args, &outputs) == EXIT_NEVER)
    return EXIT_NEVER;
  for (int k = 0; k < slots.count && k < outputs.count; k++) slots.items[k] = outputs.items[k];
  return EXIT_FALLS;
}

typedef struct {
  const char* spin;
  int argument;
} AddressCheck;

// Whether a call passes something other than `h == a ? qa : ... blk_loc(e.mem, h)` after `h`.
static bool passes_other_address(const Node* node, void* context) {
  const AddressCheck* check = context;
  if (!node_calls(node, check->spin)) return false;
  const Node* handle = node_uncast(node->children.items[check->argument - 1]);
  const Node* address = node_uncast(node->children.items[check->argument]);
  while (address->kind == NODE_CONDITIONAL) address = node_uncast(address->children.items[2]);
  if (!node_calls(address, "blk_loc")) return true;
  const Node* located = node_uncast(LIST_LAST(address->children));
  if (handle->kind == NODE_INDEX && located->kind == NODE_INDEX) {
    if (handle->children.items[1]->integer != located->children.items[1]->integer) return true;
    handle = node_uncast(handle->children.items[0]);
    located = node_uncast(located->children.items[0]);
  }
  return handle->kind != NODE_NAME || handle->symbol != located->symbol;
}

static bool is_address_parameter(Program* program, const Definition* spin,
                                 const Symbol* parameter) {
  if (!program->shares_arrays || parameter->index <= FIRST_ARGUMENT ||
      !string_is(parameter->type->name, "u64"))
    return false;
  AddressCheck check = {spin->name, parameter->index};
  FOR_EACH(caller, spin->callers) {
    const Symbol* function = program_function(program, caller);
    if (!function || node_search(function->body, passes_other_address, &check)) return false;
  }
  return true;
}

Values bind_spin_parameters(Builder* builder) {
  const Symbol* function = builder->frame->function;
  Values parameters = {0};
  for (int i = FIRST_ARGUMENT; i < function->parameter_count; i++) {
    const Symbol* parameter = function->variables.items[i];
    bool is_address = is_address_parameter(builder->program, builder->root, parameter) &&
                      LIST_LAST(parameters)->sort == SORT_U64;
    LIST_PUSH(&parameters, is_address ? value_location(LIST_LAST(parameters))
                                      : value_variable(builder_sort(builder, parameter->type)));
    *frame_slot(builder, parameter) = LIST_LAST(parameters);
  }
  return parameters;
}

static Flow* build_root_spin(Builder* builder, void* context) {
  (void)context;
  Flow* flow = NEW(Flow);
  frame_enter(builder, FRAME_ROOT_SPIN, builder->root);
  flow->parameters = bind_spin_parameters(builder);
  Exit exit = build_spin_body(builder);
  if (exit == EXIT_AGAIN) builder_give_up(builder, "it loops without saying so");
  if (exit == EXIT_FALLS) build_spin_exit(builder);
  return flow;
}

Flow* flow_of_spin(Program* program, Definition* spin, FlowOptions options, const char** why) {
  return builder_run((Builder){.program = program, .options = options, .root = spin},
                     build_root_spin, NULL, why);
}

const SpinSummary* spin_summary(Program* program, Definition* spin) {
  static int depth;
  SpinFacts* facts = facts_of(spin);
  if (facts->is_summarized || depth >= DEEPEST_CALLS) return facts->summary;
  facts->is_summarized = true;
  depth++;
  const Flow* flow = flow_of_spin(program, spin, (FlowOptions){0}, NULL);
  depth--;
  if (!flow) return NULL;
  SpinSummary* summary = NEW(SpinSummary);
  summary->effects = block_effects(flow->body);
  summary->result_count = flow->result_count < 0 ? 0 : flow->result_count;
  summary->passed_through = flow_passed_through(flow);
  return facts->summary = summary;
}
