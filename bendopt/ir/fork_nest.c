// A tree whose leaves are trees, such as rows of columns, as one tree. Its depth is the sum of
// both: a node deeper than the inner tree is the outer one's, and any other is the inner one's.
#include "base/arena.h"
#include "ir/fork_shape.h"

enum { NESTS_MOST = 4 };

// The call, if the leaf does nothing but return what another def does.
static const Statement* tail_call_of(Block leaf) {
  const Statement* call = NULL;
  FOR_EACH(statement, leaf) {
    if (statement->kind == STATEMENT_POLL || statement->kind == STATEMENT_LET) continue;
    if (!call && statement->kind == STATEMENT_SEGMENT) {
      call = statement;
      continue;
    }
    if (!call || statement->kind != STATEMENT_RETURN ||
        statement->args.count != call->results.count)
      return NULL;
    for (int i = 0; i < call->results.count; i++)
      if (statement->args.items[i] != call->results.items[i]) return NULL;
  }
  return call;
}

typedef struct {
  const ForkShape* outer;
  bool is_fixed;
} Fixedness;

static void note_variable(Value* value, void* context) {
  Fixedness* fixedness = context;
  if (value->op == OP_VARIABLE)
    fixedness->is_fixed &= fork_shape_passes_on(
        fixedness->outer, values_find(fixedness->outer->flow->parameters, value));
}

static bool is_same_in_all_leaves(const ForkShape* outer, Value* value) {
  Fixedness fixedness = {outer, true};
  Map seen = {0};
  value_walk(value, &seen, note_variable, &fixedness);
  return fixedness.is_fixed;
}

// What the inner tree's root gets, in terms of the outer leaf's parameters.
static Values inner_root(const ForkShape* inner, const Statement* call) {
  Map given = {0};
  for (int i = 0; i < call->args.count; i++) {
    Value* parameter = inner->entry_parameters.items[i];
    map_put_at(&given, parameter, value_convert(call->args.items[i], parameter->sort));
  }
  return values_substitute(inner->entry, &given);
}

// Forks at every level must keep the same values equally often.
static bool keeps_match(const ForkShape* outer, const ForkShape* inner, Values root) {
  int* kept = NEW_ARRAY(int, outer->flow->parameters.count);
  for (int i = 0; i < root.count; i++) {
    int parameter = values_find(outer->flow->parameters, root.items[i]);
    if (inner->kept[i] == 0) continue;
    if (parameter < 0 || kept[parameter] > 0 || !fork_shape_passes_on(inner, i)) return false;
    kept[parameter] = inner->kept[i];
  }
  for (int i = 0; i < outer->flow->parameters.count; i++)
    if (kept[i] != outer->kept[i]) return false;
  return true;
}

static bool has_depth_word(const ForkShape* shape) {
  return shape->flow->parameters.items[shape->depth]->sort == SORT_U64;
}

typedef struct {
  const ForkShape *outer, *inner;
  ForkShape* whole;
  Value *depth, *is_outer;
  Map as_outer, as_inner; // each tree's variables in terms of the whole's
  LIST(int) slots;        // for each added parameter, which of the inner tree's it is
} Nest;

// The outer parameters stop changing where the inner tree begins, so the inner ones that it passes
// on follow from them. Each of the others gets a parameter, which is unused above the inner root.
static void add_parameters(Nest* nest, Values root) {
  const ForkShape *outer = nest->outer, *inner = nest->inner;
  ForkShape* whole = nest->whole;
  Value* inner_depth = root.items[inner->depth];
  Value* is_inner_root = value_binary(OP_EQUAL, nest->depth, inner_depth);
  nest->is_outer = value_binary(OP_LESS, inner_depth, nest->depth);
  map_put_at(&nest->as_outer, outer->flow->parameters.items[outer->depth],
             value_binary(OP_SUBTRACT, nest->depth, inner_depth));

  Map entered = {0};
  for (int i = 0; i < outer->entry.count; i++) {
    Value* parameter = outer->flow->parameters.items[i];
    LIST_PUSH(&whole->flow->parameters, i == outer->depth ? nest->depth : parameter);
    LIST_PUSH(&whole->entry, outer->entry.items[i]);
    map_put_at(&entered, parameter, outer->entry.items[i]);
  }
  Value** total = &whole->entry.items[outer->depth];
  *total = value_binary(OP_ADD, *total, value_substitute(inner_depth, &entered));

  for (int i = 0; i < root.count; i++) {
    Value* value = i == inner->depth ? nest->depth : root.items[i];
    if (i != inner->depth && !fork_shape_passes_on(inner, i)) {
      LIST_PUSH(&whole->flow->parameters, value_like(inner->flow->parameters.items[i]));
      LIST_PUSH(&whole->entry, value_constant(value->sort, 0));
      LIST_PUSH(&nest->slots, i);
      value = value_select(is_inner_root, value, LIST_LAST(whole->flow->parameters));
    }
    map_put_at(&nest->as_inner, inner->flow->parameters.items[i], value);
  }
}

static void add_child(Nest* nest, const Statement* outer_call, const Statement* inner_call) {
  Values arguments = {0};
  for (int i = 0; i < outer_call->args.count; i++) {
    Value* own = nest->whole->flow->parameters.items[i];
    Value* moved =
        value_convert(value_substitute(outer_call->args.items[i], &nest->as_outer), own->sort);
    LIST_PUSH(&arguments, own == nest->depth ? value_with_constant(OP_SUBTRACT, own, 1)
                                             : value_select(nest->is_outer, moved, own));
  }
  FOR_EACH(slot, nest->slots)
  LIST_PUSH(&arguments, value_substitute(inner_call->args.items[slot], &nest->as_inner));
  Statement* call = block_add(&nest->whole->calls, STATEMENT_SEGMENT, arguments);
  for (int i = 0; i < outer_call->results.count; i++) {
    Value* result = statement_add_result(call, SORT_U64);
    map_put_at(&nest->as_outer, outer_call->results.items[i], result);
    map_put_at(&nest->as_inner, inner_call->results.items[i], result);
  }
}

static ForkShape* merge(const ForkShape* outer, const ForkShape* inner, Values root) {
  ForkShape* whole = NEW(ForkShape);
  *whole = (ForkShape){.flow = NEW(Flow),
                       .depth = outer->depth,
                       .entry_parameters = outer->entry_parameters,
                       .nested = inner->nested};
  *whole->flow =
      (Flow){.definition = outer->flow->definition, .result_count = outer->flow->result_count};
  LIST_PUSH(&whole->nested, inner->flow->definition);
  Nest nest = {.outer = outer, .inner = inner, .whole = whole, .depth = value_variable(SORT_U64)};
  add_parameters(&nest, root);
  whole->kept = NEW_ARRAY(int, whole->flow->parameters.count);
  for (int i = 0; i < outer->entry.count; i++) whole->kept[i] = outer->kept[i];
  for (int i = 0; i < outer->calls.count; i++)
    add_child(&nest, outer->calls.items[i], inner->calls.items[i]);
  block_copy(&block_add_guard(&whole->join, nest.is_outer)->body, outer->join, &nest.as_outer,
             NULL);
  block_copy(&whole->join, inner->join, &nest.as_inner, NULL);
  block_copy(&whole->leaf, inner->leaf, &nest.as_inner, NULL);
  return whole;
}

static ForkShape* flatten(Program* program, ForkShape* outer, FlowOptions options, int nests) {
  const Statement* call = tail_call_of(outer->leaf);
  const char* why = NULL;
  ForkShape* inner = call && nests < NESTS_MOST && !call->callee->is_fork_free
                         ? fork_shape_of(program, call->callee, options, &why)
                         : NULL;
  if (!inner || inner->calls.count != outer->calls.count ||
      call->args.count != inner->entry_parameters.count ||
      inner->flow->result_count != outer->flow->result_count)
    return outer;
  inner = flatten(program, inner, options, nests + 1);
  Values root = inner_root(inner, call);
  bool merges = outer->fork.count == 0 && inner->fork.count == 0 && has_depth_word(outer) &&
                has_depth_word(inner) && is_same_in_all_leaves(outer, root.items[inner->depth]) &&
                keeps_match(outer, inner, root);
  return merges ? merge(outer, inner, root) : outer;
}

ForkShape* fork_shape_flattened(Program* program, ForkShape* shape, FlowOptions options) {
  return flatten(program, shape, options, 1);
}
