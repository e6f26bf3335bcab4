#include "ir/fork_root.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/fork_tree.h"

Value* fork_add_keep(Block* block, Value* term, int times) {
  Statement* keep = block_add(
      block, STATEMENT_CALL,
      VALUES(value_symbol(SORT_OPAQUE, "e"), term, value_constant(SORT_U32, (uint64_t)times)));
  keep->name = "term_keep";
  keep->effects = EFFECT_HEAP | EFFECT_FAILS;
  return statement_add_result(keep, SORT_U64);
}

static Value* add_term_call(Block* block, const char* name, Value* term) {
  Statement* call = block_add(block, STATEMENT_CALL, VALUES(value_symbol(SORT_OPAQUE, "e"), term));
  call->name = name;
  call->effects = EFFECT_HEAP | EFFECT_FAILS;
  return string_is(name, "term_sink") ? NULL : statement_add_result(call, SORT_U64);
}

// The root was given one reference, and owes one for each result that is the parameter. The
// parts' own keeps have paid for those of a counted one.
static Value* settle(Block* block, const ForkTree* tree, int parameter, Value* term) {
  int owed = 0;
  FOR_EACH(fixed, tree->fixed_results)
  owed += tree->roles[parameter] == TREE_LENT && fixed == tree->parameters.items[parameter];
  if (owed == 0) add_term_call(block, "term_sink", term);
  if (owed <= 1) return term;
  return fork_add_keep(block, term, owed - 1);
}

Flow* fork_tree_root(const ForkTree* tree, const char* run) {
  Flow* flow = NEW(Flow);
  *flow = (Flow){.definition = tree->definition,
                 .parameters = tree->parameters,
                 .result_count = tree->result_count};
  Values owned = {0}, passed = {0};
  for (int i = 0; i < tree->parameters.count; i++) {
    Value* term = tree->parameters.items[i];
    if (tree->roles[i] == TREE_COUNTED) term = add_term_call(&flow->body, "bendopt_hold", term);
    LIST_PUSH(&owned, term);
    LIST_PUSH(&passed, tree->roles[i] == TREE_LENT
                           ? add_term_call(&flow->body, "bendopt_lend", term)
                           : term);
  }
  Statement* call = block_add(&flow->body, STATEMENT_SEGMENT, passed);
  call->name = run;
  call->callee = tree->definition;
  call->effects = EFFECT_READS | EFFECT_WRITES | EFFECT_HEAP | EFFECT_FAILS;

  Map settled = {0};
  for (int i = 0; i < tree->parameters.count; i++)
    if (tree->roles[i] == TREE_LENT || tree->roles[i] == TREE_COUNTED)
      map_put_at(&settled, tree->parameters.items[i], settle(&flow->body, tree, i, owned.items[i]));
  Values results = {0};
  FOR_EACH(fixed, tree->fixed_results)
  LIST_PUSH(&results,
            fixed ? value_substitute(fixed, &settled) : statement_add_result(call, SORT_U64));
  block_add(&flow->body, STATEMENT_RETURN, results);
  return flow;
}
