#include "passes/trees/compose.h"

#include <assert.h>

#include "base/arena.h"

enum { MOST_UNROLLED_LEAVES = 16 };

static void count_statement(Statement* statement, void* size) {
  *(int*)size += statement->kind != STATEMENT_YIELD && statement->kind != STATEMENT_RETURN;
}

static void count_operation(Value* value, void* size) {
  *(int*)size += value->arg_count > 0 && value->op != OP_BITS && value->op != OP_CONVERT;
}

int block_size(Block block) {
  int size = 0;
  block_walk(block, count_statement, &size);
  block_walk_values(block, count_operation, &size);
  return size;
}

static void find_all(Block block, StatementKind kind, Block* found) {
  FOR_EACH(statement, block) {
    if (statement->kind == kind) LIST_PUSH(found, statement);
    find_all(statement->body, kind, found);
    find_all(statement->otherwise, kind, found);
  }
}

bool block_has(Block block, StatementKind kind) {
  Block found = {0};
  find_all(block, kind, &found);
  return found.count > 0;
}

int block_count_breaks(Block block) {
  int count = 0;
  FOR_EACH(statement, block) {
    count += statement->kind == STATEMENT_BREAK;
    if (statement->kind == STATEMENT_IF)
      count += block_count_breaks(statement->body) + block_count_breaks(statement->otherwise);
  }
  return count;
}

Value* word_of(Value* value) {
  if (value->sort == SORT_F32) return value_bits(value, SORT_U32);
  return value_convert(value, value->limit <= UINT32_MAX ? SORT_U32 : SORT_U64);
}

Flow* compose_new(Definition* definition, Values parameters, int result_count) {
  Flow* flow = NEW(Flow);
  *flow = (Flow){.definition = definition, .parameters = parameters, .result_count = result_count};
  return flow;
}

static void break_instead_of_returning(Statement* loop, Block exits, int result_count) {
  for (int k = 0; k < result_count; k++) {
    Sort sort = SORT_U32;
    FOR_EACH(exit, exits) {
      if (word_of(exit->args.items[k])->sort == SORT_U64) sort = SORT_U64;
    }
    FOR_EACH(exit, exits) exit->args.items[k] = value_convert(word_of(exit->args.items[k]), sort);
    statement_add_result(loop, sort);
  }
  FOR_EACH(exit, exits) exit->kind = STATEMENT_BREAK;
}

Values compose_inline(Block* to, const Flow* flow, Values arguments) {
  Map replacements = {0};
  for (int i = 0; i < flow->parameters.count; i++) {
    Value* parameter = flow->parameters.items[i];
    map_put_at(&replacements, parameter, value_convert(arguments.items[i], parameter->sort));
  }
  int first_id = value_next_id();
  Block body = {0}, returns = {0};
  block_copy(&body, flow->body, &replacements, NULL);
  find_all(body, STATEMENT_RETURN, &returns);
  if (returns.count == 1 && returns.items[0] == LIST_LAST(body)) {
    body.count--;
    block_append(to, body);
    Values words = {0};
    FOR_EACH(result, returns.items[0]->args) LIST_PUSH(&words, word_of(result));
    return words;
  }
  // Several returns become the breaks of a loop of one step. The parts never return from a loop.
  Statement* loop = block_add(to, STATEMENT_LOOP, (Values){0});
  loop->body = body;
  loop->first_id = first_id;
  break_instead_of_returning(loop, returns, flow->result_count);
  return loop->results;
}

static Statement* add_call(Block* to, const char* name, Values arguments) {
  Statement* call = block_add(to, STATEMENT_SEGMENT, arguments);
  call->name = name;
  return call;
}

Flow* compose_call(const Flow* model, const char* name) {
  Flow* flow = compose_new(model->definition, model->parameters, model->result_count);
  Statement* call = add_call(&flow->body, name, flow->parameters);
  call->effects = block_effects(model->body);
  for (int k = 0; k < model->result_count; k++) statement_add_result(call, SORT_U64);
  block_add(&flow->body, STATEMENT_RETURN, call->results);
  return flow;
}

typedef struct {
  const ForkTree* tree;
  Values parameters;
  const char* name;
  Sort* word_sorts;
} Subtree;

static Values add_node(Block* to, const Subtree* subtree, Values arguments);

static Values add_child(Block* to, const Subtree* subtree, Values arguments) {
  const ForkTree* tree = subtree->tree;
  assert(arguments.items);
  const Value* depth = arguments.items[tree->depth];
  if (value_is(depth, 0)) return compose_inline(to, tree->leaf, arguments);
  if (depth->op == OP_CONSTANT) return add_node(to, subtree, arguments);
  for (int i = 0; i < arguments.count; i++)
    arguments.items[i] = value_convert(arguments.items[i], subtree->parameters.items[i]->sort);
  Statement* call = add_call(to, subtree->name, arguments);
  call->effects = tree->leaf_effects | tree->descend_effects | tree->join_effects;
  for (int k = 0; k < tree->word_count; k++) statement_add_result(call, subtree->word_sorts[k]);
  return call->results;
}

static Values add_node(Block* to, const Subtree* subtree, Values arguments) {
  const ForkTree* tree = subtree->tree;
  Values joined = values_of(arguments.count, arguments.items);
  for (int child = 0; child < tree->fanout; child++) {
    Values chosen = values_of(arguments.count, arguments.items);
    LIST_PUSH(&chosen, value_constant(SORT_U32, (uint64_t)child));
    Values words = add_child(to, subtree, compose_inline(to, tree->descend, chosen));
    FOR_EACH(word, words) LIST_PUSH(&joined, word);
  }
  return compose_inline(to, tree->join, joined);
}

static Sort* word_sorts_of(const ForkTree* tree) {
  Block unused = {0};
  Values leaf = compose_inline(&unused, tree->leaf, tree->leaf->parameters);
  Values join = compose_inline(&unused, tree->join, tree->join->parameters);
  Sort* sorts = NEW_ARRAY(Sort, tree->word_count);
  for (int k = 0; k < leaf.count && k < join.count; k++)
    sorts[k] = leaf.items[k]->sort == SORT_U32 ? join.items[k]->sort : SORT_U64;
  return sorts;
}

static void add_return(Block* to, const Subtree* subtree, Values words) {
  Values results = {0};
  for (int k = 0; k < words.count; k++)
    LIST_PUSH(&results, value_convert(words.items[k], subtree->word_sorts[k]));
  block_add(to, STATEMENT_RETURN, results);
}

static void add_case(Block* to, const Subtree* subtree, int depth) {
  Values arguments = values_of(subtree->parameters.count, subtree->parameters.items);
  Value** place = &arguments.items[subtree->tree->depth];
  Block* body = &block_add_guard(to, value_with_constant(OP_EQUAL, *place, (uint64_t)depth))->body;
  *place = value_constant((*place)->sort, (uint64_t)depth);
  add_return(body, subtree, add_child(body, subtree, arguments));
}

Flow* compose_subtree(const ForkTree* tree, Values parameters, int unrolled, const char* name) {
  Subtree subtree = {tree, parameters, name, word_sorts_of(tree)};
  Flow* flow = compose_new(tree->definition, parameters, tree->word_count);
  if (unrolled) add_case(&flow->body, &subtree, unrolled);
  add_case(&flow->body, &subtree, 0);
  add_return(&flow->body, &subtree, add_node(&flow->body, &subtree, parameters));
  return flow;
}

int compose_levels_within(const ForkTree* tree, int most) {
  int node = block_size(tree->descend->body) + block_size(tree->join->body);
  int size = block_size(tree->leaf->body), levels = 0;
  for (int leaves = tree->fanout; leaves <= MOST_UNROLLED_LEAVES; leaves *= tree->fanout) {
    size = size * tree->fanout + node;
    if (size > most) break;
    levels++;
  }
  return levels;
}
