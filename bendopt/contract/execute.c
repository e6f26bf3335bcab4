#include "base/arena.h"
#include "base/text.h"
#include "contract/builtins.h"
#include "contract/evaluate.h"
#include "contract/memory.h"

enum { MOST_STEPS = 300000, MOST_DEPTH = 64 };

typedef enum { GO_ON, GO_BREAK, GO_CONTINUE, GO_RETURN, GO_TO } Ending;

static Ending execute(Machine* machine, const Node* node);

static Ending execute_block(Machine* machine, const Node* block) {
  FOR_EACH(statement, block->children) {
    Ending ending = execute(machine, statement);
    if (ending != GO_ON) return ending;
  }
  return GO_ON;
}

// Runs `body` from `label` on. The label may be inside blocks, but not in an if or a loop.
static Ending execute_from(Machine* machine, const Node* body, const Node* label) {
  machine->frame->sought = label;
  Ending ending = execute(machine, body);
  if (ending == GO_ON && machine->frame->sought) machine_fail(machine, "it jumps into a statement");
  return ending;
}

static Ending execute_loop(Machine* machine, const Node* condition, const Node* step,
                           const Node* body, bool tests_first) {
  for (bool tests = tests_first;; tests = true) {
    if (++machine->steps > MOST_STEPS) machine_fail(machine, "it runs too long");
    if (tests && condition && !evaluate_condition(machine, condition)) return GO_ON;
    Ending ending = execute(machine, body);
    if (ending == GO_BREAK) return GO_ON;
    if (ending != GO_ON && ending != GO_CONTINUE) return ending;
    if (step) evaluate(machine, step);
  }
}

// The case below `node` that takes `value`. A default that is passed goes to `fallback`.
static const Node* find_case(Machine* machine, const Node* node, Word value,
                             const Node** fallback) {
  if (!node || node->type || node->kind == NODE_SWITCH) return NULL;
  if (node->kind == NODE_DEFAULT) *fallback = node;
  if (node->kind == NODE_CASE) {
    Word label = evaluate(machine, node_child(node, 0));
    if (machine_decide(machine, word_equal(machine->bits, value, label))) return node;
  }
  FOR_EACH(child, node->children) {
    const Node* found = find_case(machine, child, value, fallback);
    if (found) return found;
  }
  return NULL;
}

static Ending execute_switch(Machine* machine, const Node* node) {
  const Node* body = node_child(node, 1);
  const Node* fallback = NULL;
  const Node* found = find_case(machine, body, evaluate(machine, node_child(node, 0)), &fallback);
  if (!found && !fallback) return GO_ON;
  Ending ending = execute_from(machine, body, found ? found : fallback);
  return ending == GO_BREAK ? GO_ON : ending;
}

static const Node* find_label(const Node* node, const char* name) {
  if (!node || (node->kind == NODE_LABEL && string_is(node->name, name))) return node;
  FOR_EACH(child, node->children) {
    const Node* found = find_label(child, name);
    if (found) return found;
  }
  return NULL;
}

static void declare(Machine* machine, const Node* node) {
  const Node* initial = node_child(node, 0);
  if (initial && !node->symbol->is_static)
    evaluate_initializer(machine, evaluate_variable(machine, node->symbol), node->symbol->type,
                         initial);
}

static Ending execute(Machine* machine, const Node* node) {
  if (!node) return GO_ON;
  Frame* frame = machine->frame;
  if (node == frame->sought) frame->sought = NULL;
  if (node->kind == NODE_BLOCK) return execute_block(machine, node);
  if (node->kind == NODE_CASE || node->kind == NODE_DEFAULT || node->kind == NODE_LABEL)
    return execute(machine, node_child(node, node->kind == NODE_CASE));
  if (frame->sought) return GO_ON;
  const Node* first = node_child(node, 0);
  switch (node->kind) {
  case NODE_DECLARE: declare(machine, node); return GO_ON;
  case NODE_IF:
    return execute(machine, node_child(node, evaluate_condition(machine, first) ? 1 : 2));
  case NODE_FOR:
    execute(machine, first);
    return execute_loop(machine, node_child(node, 1), node_child(node, 2), node_child(node, 3),
                        true);
  case NODE_DO: return execute_loop(machine, node_child(node, 1), NULL, first, false);
  case NODE_SWITCH: return execute_switch(machine, node);
  case NODE_BREAK: return GO_BREAK;
  case NODE_CONTINUE: return GO_CONTINUE;
  case NODE_RETURN:
    if (first) frame->result = evaluate(machine, first);
    return GO_RETURN;
  case NODE_GOTO: frame->sought = find_label(frame->function->body, node->name); return GO_TO;
  default: evaluate(machine, node); return GO_ON;
  }
}

static Word run(Machine* machine, const Symbol* function, const Operand* arguments) {
  if (++machine->depth > MOST_DEPTH) machine_fail(machine, "its calls nest too deep");
  Frame* caller = machine->frame;
  Frame frame = {.function = function, .variables = NEW_ARRAY(uint64_t, function->variables.count)};
  machine->frame = &frame;
  for (int i = 0; i < function->parameter_count; i++) {
    const Symbol* parameter = function->variables.items[i];
    evaluate_store(machine, evaluate_variable(machine, parameter), parameter->type,
                   arithmetic_convert(machine, arguments[i], parameter->type));
  }
  do {
    if (++machine->steps > MOST_STEPS) machine_fail(machine, "it runs too long");
  } while (execute_from(machine, function->body, frame.sought) == GO_TO);
  machine->frame = caller;
  machine->depth--;
  return frame.result;
}

Word evaluate_call(Machine* machine, const char* function, int count, const Operand* arguments) {
  const Symbol* callee = map_get(&machine->replacements, function);
  Word result;
  if (!callee && builtin_call(machine, function, count, arguments, &result)) return result;
  if (callee) function = callee->name;
  callee = view_symbol(machine->view, function);
  const char* error = view_error(machine->view, function);
  if (error) machine_fail(machine, "%s", error);
  if (!callee || !callee->body) machine_fail(machine, "it calls %s", function);
  if (callee->parameter_count != count) machine_fail(machine, "%s takes other arguments", function);
  return run(machine, callee, arguments);
}
