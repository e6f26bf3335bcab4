// C statements as flow: sequences, declarations and branches.
#include "base/text.h"
#include "ir/builder.h"

// Arms with no effects and at most this much work become selects.
enum { SELECT_WORK = 12, MOST_WORK = 400000, DEEPEST = 1200 };

typedef struct {
  Block block;
  Path path;
  Exit exit;
  Value* value; // of an arm of `?:`
  bool departs;
} Arm;

static bool is_float_or_constant(const Value* value) {
  return value->op == OP_CONSTANT || (value->op == OP_BITS && value->sort == SORT_U32);
}

// A result of the if for two values of one sort, in the sort that they really have. With no
// `yields` to add them to, it is a select.
static Value* merge_values(Statement* branch, Values* yields, Value* a, Value* b) {
  if (a == b) return a;
  if (!yields) return value_select(branch->args.items[0], a, b);
  Sort declared = a->sort;
  if (declared == SORT_U64 && a->limit <= UINT32_MAX && b->limit <= UINT32_MAX) {
    a = value_convert(a, SORT_U32);
    b = value_convert(b, SORT_U32);
  }
  bool is_float = is_float_or_constant(a) && is_float_or_constant(b) &&
                  (a->op != OP_CONSTANT || b->op != OP_CONSTANT);
  LIST_PUSH(&yields[0], is_float ? value_bits(a, SORT_F32) : a);
  LIST_PUSH(&yields[1], is_float ? value_bits(b, SORT_F32) : b);
  Value* result = statement_add_result(branch, is_float ? SORT_F32 : a->sort);
  if (!is_float) result->limit = a->limit > b->limit ? a->limit : b->limit;
  return value_convert(is_float ? value_bits(result, SORT_U32) : result, declared);
}

static Value* merge_arms(Builder* builder, Value* condition, const Path* before, Arm arms[2],
                         bool is_cheap) {
  bool is_select = is_cheap && !arms[0].block.count && !arms[1].block.count;
  Statement unused = {.args = VALUES(condition)};
  Statement* branch = is_select ? &unused : block_add(builder->block, STATEMENT_IF, unused.args);
  Values yields[2] = {0};
  Values* sink = is_select ? NULL : yields;
  // A direct segment's arms may have gone on into other segments, which share only registers.
  bool has_jumped = arms[0].exit == EXIT_AGAIN && builder->frame->kind == FRAME_DIRECT_SEGMENT;
  int count = has_jumped ? builder->root->arity : builder->frame->slot_count;
  if (!has_jumped && arms[0].path.sp != arms[1].path.sp)
    builder_give_up(builder, "it pushes a frame in one arm of a branch");
  builder->path = *before;
  builder->path.sp = arms[0].path.sp;
  builder->path.has_effects = arms[0].path.has_effects || arms[1].path.has_effects;
  for (int i = 0; i < count; i++)
    if (before->slots[i])
      before->slots[i] = merge_values(branch, sink, arms[0].path.slots[i], arms[1].path.slots[i]);
  Value* value = arms[0].value ? merge_values(branch, sink, arms[0].value, arms[1].value) : NULL;
  if (is_select) return value;
  for (int side = 0; side < 2; side++) block_add(&arms[side].block, STATEMENT_YIELD, yields[side]);
  branch->body = arms[0].block;
  branch->otherwise = arms[1].block;
  return value;
}

// The original code runs the step again from its start, so nothing may have happened in it yet.
static void hand_step_back(Builder* builder, const Path* before, Arm* arm) {
  if (before->has_effects)
    builder_give_up(builder, "it writes or frees before it knows whether it goes round again");
  arm->block = (Block){0};
  block_add(&arm->block, STATEMENT_RETURN, builder->frame->loop->carried);
}

static Exit join_arms(Builder* builder, Value* condition, const Path* before, Arm arms[2]) {
  int leaving = arms[0].exit == EXIT_NEVER ? 0 : 1;
  Arm* staying = &arms[!leaving];
  if (arms[leaving].departs && staying->exit != EXIT_NEVER)
    hand_step_back(builder, before, &arms[leaving]);
  block_add_guard(builder->block, leaving ? value_not(condition) : condition)->body =
      arms[leaving].block;
  block_append(builder->block, staying->block);
  builder->path = staying->path;
  return staying->exit;
}

static Arm run_arm(Builder* builder, const Node* node, bool is_value, bool is_tail) {
  Path before = builder->path;
  Block* outer = builder->block;
  int departures = builder->departures;
  Arm arm = {0};
  builder->path = path_copy(builder);
  builder->work += builder->frame->slot_count / 64;
  builder->block = &arm.block;
  if (is_value)
    arm.value = build_value(builder, node);
  else if (node)
    arm.exit = build_statement(builder, node, is_tail);
  arm.path = builder->path;
  arm.departs = builder->departures != departures;
  builder->path = before;
  builder->block = outer;
  return arm;
}

static void end_last_step(Builder* builder, Arm* arm) {
  Path before = builder->path;
  Block* outer = builder->block;
  builder->path = arm->path;
  builder->block = &arm->block;
  build_spin_exit(builder);
  arm->exit = EXIT_NEVER;
  builder->path = before;
  builder->block = outer;
}

Value* build_choice(Builder* builder, Value* condition, const Node* then, const Node* otherwise) {
  if (condition->op == OP_CONSTANT)
    return build_value(builder, condition->constant ? then : otherwise);
  Path before = builder->path;
  Arm arms[2] = {0};
  arms[0] = run_arm(builder, then, true, false);
  arms[1] = run_arm(builder, otherwise, true, false);
  return merge_arms(builder, condition, &before, arms, true);
}

static bool returns_zero(const Node* node) {
  while (node->kind == NODE_BLOCK && node->children.count == 1) node = node->children.items[0];
  if (node->kind != NODE_RETURN || !node->children.count) return false;
  const Node* value = node_uncast(node->children.items[0]);
  return value->kind == NODE_INTEGER && value->integer == 0;
}

// The call in `if (spin(...) == 0) return 0;`.
static const Node* checked_spin_call(const Builder* builder, const Node* node) {
  const Node* test = node->children.items[0];
  if (node_child(node, 2) || !returns_zero(node->children.items[1])) return NULL;
  bool negates = test->kind == NODE_UNARY && test->op == OPERATOR_LOGICAL_NOT;
  bool compares = test->kind == NODE_BINARY && test->op == OPERATOR_EQUAL;
  if (!negates && !compares) return NULL;
  const Node* zero = compares ? node_uncast(test->children.items[1]) : NULL;
  if (zero && (zero->kind != NODE_INTEGER || zero->integer != 0)) return NULL;
  const Node* call = test->children.items[0];
  return call->kind == NODE_CALL && program_find(builder->program, call->name) ? call : NULL;
}

static Exit build_if(Builder* builder, const Node* node, bool is_tail) {
  const Node* call = checked_spin_call(builder, node);
  if (call) return build_spin_call(builder, call);
  Value* condition = build_value(builder, node->children.items[0]);
  if (condition->sort > SORT_U64) builder_give_up(builder, "it tests a float or a pointer");
  condition = value_convert(condition, SORT_BOOL);
  if (condition->op == OP_CONSTANT) {
    const Node* taken = node_child(node, condition->constant ? 1 : 2);
    return taken ? build_statement(builder, taken, is_tail) : EXIT_FALLS;
  }
  Path before = builder->path;
  int work = builder->work;
  Arm arms[2] = {0};
  for (int side = 0; side < 2; side++)
    arms[side] = run_arm(builder, node_child(node, 1 + side), false, is_tail);
  if (arms[0].exit != arms[1].exit && arms[0].exit != EXIT_NEVER && arms[1].exit != EXIT_NEVER) {
    if (!is_tail) builder_give_up(builder, "it goes round again from the middle of a step");
    end_last_step(builder, &arms[arms[1].exit == EXIT_FALLS]);
  }
  if (arms[0].exit == EXIT_NEVER || arms[1].exit == EXIT_NEVER)
    return join_arms(builder, condition, &before, arms);
  merge_arms(builder, condition, &before, arms, builder->work - work <= SELECT_WORK);
  return arms[0].exit;
}

static void build_declaration(Builder* builder, const Node* node) {
  const Type* type = node->symbol->type;
  bool is_array = type->kind == TYPE_ARRAY;
  Value* value = value_constant(builder_sort(builder, is_array ? type->element : type), 0);
  if (node->children.count) value = build_value(builder, node->children.items[0]);
  Value** slots = frame_slot(builder, node->symbol);
  for (int i = 0; i < (is_array ? type->length : 1); i++) slots[i] = value;
}

static Exit build_block(Builder* builder, const Node* block, bool is_tail) {
  for (int i = 0; i < block->children.count; i++) {
    const Node* next = node_child(block, i + 1);
    bool in_spin = builder->frame->definition->kind == DEFINITION_SPIN;
    Exit exit = build_statement(builder, block->children.items[i],
                                next ? in_spin && next->kind == NODE_BREAK : is_tail);
    if (exit != EXIT_FALLS) return exit;
  }
  return EXIT_FALLS;
}

static Exit build_by_kind(Builder* builder, const Node* node, bool is_tail) {
  Exit exit = EXIT_FALLS;
  if (builder->frame->definition->kind == DEFINITION_SEGMENT && !returns_zero(node) &&
      build_segment_statement(builder, node, &exit))
    return exit;
  switch (node->kind) {
  case NODE_BLOCK: return build_block(builder, node, is_tail);
  case NODE_IF: return build_if(builder, node, is_tail);
  case NODE_DECLARE: build_declaration(builder, node); return EXIT_FALLS;
  case NODE_CONTINUE: return EXIT_AGAIN;
  case NODE_BREAK:
    // A spin that doesn't loop ends in a break, which there just goes on.
    if (!builder->frame->loop && is_tail) return EXIT_FALLS;
    build_spin_exit(builder);
    return EXIT_NEVER;
  case NODE_RETURN:
    if (!returns_zero(node)) builder_give_up(builder, "it returns from the middle of its body");
    builder_add(builder, STATEMENT_FAIL, (Values){0}, EFFECT_FAILS);
    return EXIT_NEVER;
  default:
    if (!node_calls(node, "WL_SPIN") && !node_calls(node, "WL_OPEN")) build_value(builder, node);
    return EXIT_FALLS;
  }
}

Exit build_statement(Builder* builder, const Node* node, bool is_tail) {
  if (builder->work > MOST_WORK || ++builder->depth > DEEPEST)
    builder_give_up(builder, "it is too large to follow");
  Exit exit = build_by_kind(builder, node, is_tail);
  builder->depth--;
  return exit;
}
