// Building, walking and copying blocks.
#include "ir/flow.h"

#include "base/arena.h"

Values values_of(int count, Value* const* values) {
  Values list = {0};
  for (int i = 0; i < count; i++) LIST_PUSH(&list, values[i]);
  return list;
}

Statement* block_add(Block* block, StatementKind kind, Values args) {
  Statement* statement = NEW(Statement);
  statement->kind = kind;
  statement->args = args;
  LIST_PUSH(block, statement);
  return statement;
}

void block_append(Block* block, Block more) {
  FOR_EACH(statement, more) LIST_PUSH(block, statement);
}

Statement* block_add_guard(Block* block, Value* condition) {
  Statement* guard = block_add(block, STATEMENT_IF, VALUES(condition));
  block_add(&guard->otherwise, STATEMENT_YIELD, (Values){0});
  return guard;
}

Value* statement_add_result(Statement* statement, Sort sort) {
  LIST_PUSH(&statement->results, value_variable(sort));
  return LIST_LAST(statement->results);
}

bool block_falls_through(Block block) {
  return block.count && LIST_LAST(block)->kind == STATEMENT_YIELD;
}

unsigned statement_effects(const Statement* statement) {
  switch (statement->kind) {
  case STATEMENT_LOAD: return EFFECT_READS;
  case STATEMENT_STORE: return EFFECT_WRITES;
  case STATEMENT_FAIL: return EFFECT_FAILS;
  case STATEMENT_IF:
  case STATEMENT_LOOP: return block_effects(statement->body) | block_effects(statement->otherwise);
  default: return statement->effects;
  }
}

unsigned block_effects(Block block) {
  unsigned effects = 0;
  FOR_EACH(statement, block) effects |= statement_effects(statement);
  return effects;
}

void block_walk(Block block, StatementVisitor* visit, void* context) {
  FOR_EACH(statement, block) {
    visit(statement, context);
    block_walk(statement->body, visit, context);
    block_walk(statement->otherwise, visit, context);
  }
}

typedef struct {
  Map seen;
  ValueVisitor* visit;
  void* context;
} ValueWalk;

static void walk_operands(Statement* statement, void* context) {
  ValueWalk* walk = context;
  FOR_EACH(value, statement->args) value_walk(value, &walk->seen, walk->visit, walk->context);
  FOR_EACH(value, statement->array) value_walk(value, &walk->seen, walk->visit, walk->context);
  if (!statement->counter) return;
  value_walk(statement->start, &walk->seen, walk->visit, walk->context);
  value_walk(statement->end, &walk->seen, walk->visit, walk->context);
}

void block_walk_values(Block block, ValueVisitor* visit, void* context) {
  block_walk(block, walk_operands, &(ValueWalk){.visit = visit, .context = context});
}

static void count_operation(Value* value, void* count) { *(int*)count += value->arg_count > 0; }

int block_operations(Block block) {
  int count = 0;
  block_walk_values(block, count_operation, &count);
  return count;
}

typedef struct {
  const Flow* flow;
  int* parameters;
  bool has_returned;
} ReturnScan;

static void scan_return(Statement* statement, void* context) {
  ReturnScan* scan = context;
  if (statement->kind != STATEMENT_RETURN) return;
  for (int k = 0; k < statement->args.count; k++) {
    Value* word = statement->args.items[k];
    bool is_widened = word->op == OP_CONVERT && word->sort == SORT_U64;
    int parameter = values_find(scan->flow->parameters, is_widened ? word->args[0] : word);
    scan->parameters[k] = !scan->has_returned || scan->parameters[k] == parameter ? parameter : -1;
  }
  scan->has_returned = true;
}

int* flow_passed_through(const Flow* flow) {
  ReturnScan scan = {flow, NEW_ARRAY(int, flow->result_count + 1), false};
  block_walk(flow->body, scan_return, &scan);
  return scan.parameters;
}

Values values_substitute(Values values, Map* replacements) {
  Values result = {0};
  FOR_EACH(value, values) LIST_PUSH(&result, value_substitute(value, replacements));
  return result;
}

Value* value_like(const Value* model) {
  Value* variable = value_vector_variable(model->sort, model->lanes);
  if (model->op == OP_VARIABLE) variable->limit = model->limit;
  return variable;
}

Values values_like(Values models) {
  Values variables = {0};
  FOR_EACH(model, models) LIST_PUSH(&variables, value_like(model));
  return variables;
}

static Values renew(Values variables, Map* replacements) {
  Values fresh = {0};
  FOR_EACH(variable, variables) {
    LIST_PUSH(&fresh, value_like(variable));
    map_put_at(replacements, variable, LIST_LAST(fresh));
  }
  return fresh;
}

static Block copy_whole(Block from, Map* replacements) {
  Block to = {0};
  Values yielded = {0};
  if (block_copy(&to, from, replacements, &yielded)) block_add(&to, STATEMENT_YIELD, yielded);
  return to;
}

static bool copy_chosen_arm(Block* to, const Statement* branch, bool holds, Map* replacements) {
  Values yielded = {0};
  if (!block_copy(to, holds ? branch->body : branch->otherwise, replacements, &yielded))
    return false;
  for (int i = 0; i < yielded.count; i++)
    map_put_at(replacements, branch->results.items[i], yielded.items[i]);
  return true;
}

static bool copy_statement(Block* to, const Statement* from, Map* replacements) {
  Values args = values_substitute(from->args, replacements);
  if (from->kind == STATEMENT_IF && args.items[0]->op == OP_CONSTANT)
    return copy_chosen_arm(to, from, args.items[0]->constant, replacements);
  Statement* copy = block_add(to, from->kind, args);
  *copy = *from;
  copy->args = args;
  copy->array = values_substitute(from->array, replacements);
  copy->first_id = value_next_id();
  if (from->counter) {
    copy->start = value_substitute(from->start, replacements);
    copy->end = value_substitute(from->end, replacements);
    copy->counter = renew(VALUES(from->counter), replacements).items[0];
  }
  copy->carried = renew(from->carried, replacements);
  copy->body = copy_whole(from->body, replacements);
  copy->otherwise = copy_whole(from->otherwise, replacements);
  copy->results = renew(from->results, replacements);
  if (from->kind == STATEMENT_IF)
    return block_falls_through(copy->body) || block_falls_through(copy->otherwise);
  return from->kind < STATEMENT_YIELD;
}

bool block_copy(Block* to, Block from, Map* replacements, Values* yielded) {
  FOR_EACH(statement, from) {
    if (statement->kind == STATEMENT_YIELD) {
      if (yielded) *yielded = values_substitute(statement->args, replacements);
      return true;
    }
    if (!copy_statement(to, statement, replacements)) return false;
  }
  return false;
}
