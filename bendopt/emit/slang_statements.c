// C statements as Slang statements. Each function here says whether control can come out of the
// statement's end; what follows one that it can't is left out.
#include "emit/slang_writer.h"

enum { MOST_COPIES = 64, CHECKED_NESTING = 16 };

// What happens when control reaches the end of a statement. Slang turns a `continue` into a flag
// that is tested again after the body, so one that is the body's last act is left out, and the
// `break` that ends each of Bend's loops is moved into the branches that reach it.
typedef enum { THEN_GO_ON, THEN_REPEAT, THEN_BREAK } Then;

static bool statement(Writer* writer, const Node* node, Then then);

static bool finish(Writer* writer, Then then) {
  if (then == THEN_BREAK) slang_line(writer, "break;");
  return then != THEN_BREAK;
}

static bool sequence(Writer* writer, Node* const* nodes, int count, Then then) {
  if (then != THEN_GO_ON && count > 0 && nodes[count - 1] && nodes[count - 1]->kind == NODE_BREAK) {
    then = THEN_BREAK;
    count--;
  }
  if (count == 0) return finish(writer, then);
  for (int i = 0; i + 1 < count; i++)
    if (!statement(writer, nodes[i], THEN_GO_ON)) return false;
  return statement(writer, nodes[count - 1], then);
}

// Every local has a name of its own, so a block needs no braces.
static bool block(Writer* writer, const Node* node, Then then) {
  return sequence(writer, node->children.items, node->children.count, then);
}

// Counts the `break`s or `continue`s in `node` that belong to the statement around it.
static int count_jumps(const Node* node, NodeKind kind) {
  if (!node || node->kind == NODE_FOR || node->kind == NODE_DO) return 0;
  if (node->kind == NODE_SWITCH && kind == NODE_BREAK) return 0;
  int count = node->kind == kind;
  if (node->kind >= NODE_BLOCK) FOR_EACH(child, node->children) count += count_jumps(child, kind);
  return count;
}

static void declare(Writer* writer, const Node* node) {
  Symbol* symbol = node->symbol;
  const Node* initial = node_child(node, 0);
  if (slang_is_global(symbol)) {
    if (!symbol->body) symbol->body = node_child(node, 0);
    return;
  }
  Binding* binding = &writer->frame->bindings[symbol->index];
  const char *type = slang_type(writer, symbol->type), *text = NULL;
  if (initial && symbol->type->kind == TYPE_POINTER && initial->kind != NODE_INITIALIZER) {
    Operand value = slang_convert(writer, slang_value(writer, initial), symbol->type);
    binding->root = value.root;
    type = slang_operand_type(writer, value);
    text = value.text;
  } else if (initial) {
    text = slang_initial_value(writer, initial, symbol->type);
  }
  slang_line(writer, "%s %s%s%s;", type, binding->text, text ? " = " : "", text ? text : "");
}

static bool branch(Writer* writer, const Node* node, Then then) {
  Operand test = slang_condition(writer, node_child(node, 0));
  if (test.is_constant) return statement(writer, node_child(node, test.bits ? 1 : 2), then);
  if (writer->frame->depth >= CHECKED_NESTING) slang_line(writer, "bendopt_check_nesting();");
  slang_open(writer, string_format("if (%s)", test.text));
  bool goes_on = statement(writer, node_child(node, 1), then);
  if (node_child(node, 2) || then == THEN_BREAK) {
    slang_else(writer);
    goes_on |= statement(writer, node_child(node, 2), then);
  } else {
    goes_on = true;
  }
  slang_close(writer);
  return goes_on;
}

// Returns whether the test can fail.
static bool leave_unless(Writer* writer, const Node* condition) {
  if (!condition) return false;
  Operand test = slang_condition(writer, condition);
  if (test.is_constant && test.bits) return false;
  slang_line(writer, "if (!%s) break;", test.text);
  return true;
}

// A spin that never loops is still written as a loop with one `break` at its end.
static bool runs_once(const Node* body) {
  return body && body->kind == NODE_BLOCK && body->children.count > 0 &&
         LIST_LAST(body->children) && LIST_LAST(body->children)->kind == NODE_BREAK &&
         count_jumps(body, NODE_BREAK) == 1 && count_jumps(body, NODE_CONTINUE) == 0;
}

// `step` and `late_test` come after the body. If a `continue` could skip them, they go to the
// loop's head instead, on every pass but the first.
static bool loop(Writer* writer, const Node* test, const Node* body, const Node* step,
                 const Node* late_test) {
  bool is_rotated = (step || late_test) && count_jumps(body, NODE_CONTINUE) > 0;
  bool can_leave = count_jumps(body, NODE_BREAK) > 0;
  const char* again = is_rotated ? slang_temporary(writer, "bool", "false") : NULL;
  slang_open(writer, "for (;;)");
  if (is_rotated) {
    slang_open(writer, string_format("if (%s)", again));
    if (step) slang_effect(writer, step);
    can_leave |= leave_unless(writer, late_test);
    slang_close(writer);
    slang_line(writer, "%s = true;", again);
  }
  can_leave |= leave_unless(writer, test);
  if (statement(writer, body, THEN_REPEAT) && !is_rotated) {
    if (step) slang_effect(writer, step);
    can_leave |= leave_unless(writer, late_test);
  }
  slang_close(writer);
  return can_leave;
}

static bool is_variable(const Node* node, void* unused) {
  (void)unused;
  return node->kind == NODE_NAME;
}

static bool is_counted(const Node* loop) {
  const Node* test = node_child(loop, 1);
  if (!test || test->kind != NODE_BINARY || test->op != OPERATOR_LESS) return false;
  const Node* bound = node_child(test, 1);
  return !node_search(bound, is_variable, NULL);
}

static bool is_more_than_a_copy(const Node* node, void* unused) {
  (void)unused;
  return node->kind == NODE_CALL || node->kind == NODE_DO ||
         (node->kind == NODE_FOR && !is_counted(node));
}

// Unrolling such a loop keeps the arrays in it in registers. Mesa obeys at any length, and each
// step that can leave the loop then nests in the one before: see bendopt_check_nesting.
static bool is_short_copy(Writer* writer, const Node* loop) {
  const Node* body = node_child(loop, 3);
  if (node_search(loop, is_more_than_a_copy, NULL) || count_jumps(body, NODE_CONTINUE) > 0)
    return false;
  Operand bound = slang_value(writer, node_child(node_child(loop, 1), 1));
  return bound.is_constant && bound.bits <= MOST_COPIES;
}

static bool is_more_than_arithmetic(const Node* node, void* unused) {
  (void)unused;
  return node->kind == NODE_INDEX || node->kind == NODE_CALL || node->op == OPERATOR_DEREFERENCE ||
         (node->kind >= NODE_IF && node->kind <= NODE_LABEL);
}

// `for (; k < n; k++)` over arithmetic that leaves k and n alone.
static bool is_chain(const Node* loop) {
  const Node *test = node_child(loop, 1), *step = node_child(loop, 2), *body = node_child(loop, 3);
  if (!test || !step || test->kind != NODE_BINARY || test->op != OPERATOR_LESS) return false;
  const Node *counter = node_child(test, 0), *bound = node_uncast(node_child(test, 1));
  return counter->kind == NODE_NAME && bound->kind == NODE_NAME &&
         step->op == OPERATOR_POST_INCREMENT && slang_changes(step, counter->symbol) &&
         !node_search(body, is_more_than_arithmetic, NULL) &&
         !node_search(body, slang_changes, counter->symbol) &&
         !node_search(body, slang_changes, bound->symbol);
}

// Runs the steps `#pragma unroll` at a time while so many are left. NVIDIA's driver would stop at
// four, and a chain of dependent operations waits out every branch.
static void unroll_chain(Writer* writer, const Node* loop) {
  const Node* test = node_child(loop, 1);
  slang_open(writer, "for (;;)");
  leave_unless(writer, test);
  Operand left = slang_binary(writer, OPERATOR_SUBTRACT, slang_value(writer, node_child(test, 1)),
                              slang_value(writer, node_child(test, 0)));
  slang_line(writer, "if (%s < %d) break;", left.text, (int)loop->integer);
  slang_open(writer, string_format("[ForceUnroll] for (int copy = 0; copy < %d; copy++)",
                                   (int)loop->integer));
  statement(writer, node_child(loop, 3), THEN_GO_ON);
  slang_effect(writer, node_child(loop, 2));
  slang_close(writer);
  slang_close(writer);
}

static bool for_loop(Writer* writer, const Node* node) {
  const Node *test = node_child(node, 1), *body = node_child(node, 3);
  statement(writer, node_child(node, 0), THEN_GO_ON);
  if (!test && runs_once(body))
    return sequence(writer, body->children.items, body->children.count - 1, THEN_GO_ON);
  if (node->integer > 1 && node->integer <= MOST_COPIES && is_chain(node))
    unroll_chain(writer, node);
  if (is_short_copy(writer, node)) slang_line(writer, "[unroll]");
  return loop(writer, test, body, node_child(node, 2), NULL);
}

static bool do_loop(Writer* writer, const Node* node) {
  const Node *body = node_child(node, 0), *test = node_uncast(node_child(node, 1));
  if (test->kind != NODE_INTEGER || test->integer || count_jumps(body, NODE_CONTINUE))
    return loop(writer, NULL, body, NULL, node_child(node, 1));
  if (count_jumps(body, NODE_BREAK) == 0) return statement(writer, body, THEN_GO_ON);
  slang_open(writer,
             "for (;;)"); // slangc makes invalid SPIR-V of a break in `do ... while (false)`
  statement(writer, body, THEN_BREAK);
  slang_close(writer);
  return true;
}

static bool is_label(const Node* node) {
  return node && (node->kind == NODE_CASE || node->kind == NODE_DEFAULT);
}

typedef LIST(const Node*) Nodes;

// A switch's body as one list, with each label ahead of the statement it holds.
static Nodes flatten_labels(const Node* body) {
  Nodes nodes = {0};
  int count = body->kind == NODE_BLOCK ? body->children.count : 1;
  for (int i = 0; i < count; i++) {
    const Node* node = body->kind == NODE_BLOCK ? node_child(body, i) : body;
    for (; is_label(node); node = node_child(node, node->kind == NODE_CASE))
      LIST_PUSH(&nodes, node);
    LIST_PUSH(&nodes, node);
  }
  return nodes;
}

// slangc makes invalid SPIR-V of some cases that fall through, so each case gets its own copy of
// what it falls into. Returns whether control reaches the end of the switch.
static bool write_case(Writer* writer, Nodes nodes, int first) {
  bool goes_on = true;
  slang_open(writer, "");
  for (int i = first; i < nodes.count && goes_on; i++)
    if (!is_label(nodes.items[i])) goes_on = statement(writer, nodes.items[i], THEN_GO_ON);
  if (goes_on) slang_line(writer, "break;");
  slang_close(writer);
  return goes_on;
}

static bool switch_statement(Writer* writer, const Node* node) {
  Operand value = slang_value(writer, node_child(node, 0));
  Nodes nodes = flatten_labels(node_child(node, 1));
  bool goes_on = count_jumps(node_child(node, 1), NODE_BREAK) > 0, has_default = false;
  slang_open(writer, string_format("switch (%s)", value.text));
  for (int i = 0; i < nodes.count; i++) {
    const Node* label = nodes.items[i];
    if (!is_label(label)) continue;
    if (label->kind == NODE_DEFAULT) {
      has_default = true;
      slang_line(writer, "default:");
    } else {
      const Node* written = node_uncast(node_child(label, 0));
      Operand number = slang_convert(writer, slang_value(writer, node_child(label, 0)), value.type);
      slang_line(writer, "case %s:%s%s", number.text, written->name ? " // " : "",
                 written->name ? written->name : "");
    }
    if (!is_label(nodes.items[i + 1])) goes_on |= write_case(writer, nodes, i + 1);
  }
  slang_close(writer);
  return goes_on || !has_default;
}

static void return_statement(Writer* writer, const Node* node) {
  const Node* result = node_child(node, 0);
  const Type* type = writer->frame->function->type->element;
  if (type->kind == TYPE_VOID) {
    if (result) slang_effect(writer, result);
    slang_line(writer, "return;");
    return;
  }
  Operand value = slang_convert(writer, slang_value(writer, result), type);
  if (value.root) slang_fail(writer, "a pointer to a variable is returned");
  slang_line(writer, "return %s;", value.text);
}

static bool statement(Writer* writer, const Node* node, Then then) {
  if (!node) return finish(writer, then);
  switch (node->kind) {
  case NODE_BLOCK: return block(writer, node, then);
  case NODE_IF: return branch(writer, node, then);
  case NODE_FOR: return for_loop(writer, node) && finish(writer, then);
  case NODE_DO: return do_loop(writer, node) && finish(writer, then);
  case NODE_SWITCH: return switch_statement(writer, node) && finish(writer, then);
  case NODE_BREAK: return finish(writer, THEN_BREAK);
  case NODE_RETURN: return_statement(writer, node); return false;
  case NODE_CONTINUE:
    if (then == THEN_GO_ON) slang_line(writer, "continue;");
    return then != THEN_GO_ON;
  case NODE_DECLARE: declare(writer, node); break;
  case NODE_GOTO:
  case NODE_LABEL: slang_fail(writer, "goto"); break;
  case NODE_CASE:
  case NODE_DEFAULT: slang_fail(writer, "a case label inside another statement"); break;
  default: slang_effect(writer, node);
  }
  return finish(writer, then);
}

bool slang_body(Writer* writer, const Node* body) { return statement(writer, body, THEN_GO_ON); }
