#include "passes/trees/prepare.h"

#include "base/arena.h"
#include "base/text.h"
#include "passes/trees/compose.h"

static const uint64_t LARGEST_NAT = (UINT64_C(1) << 48) - 1;

static Block copy_of(Block block, Map* replacements) {
  Block copy = {0};
  Values yielded = {0};
  if (block_copy(&copy, block, replacements, &yielded)) block_add(&copy, STATEMENT_YIELD, yielded);
  return copy;
}

static bool is_guard(const Statement* statement) {
  return statement->kind == STATEMENT_IF && !block_falls_through(statement->body) &&
         statement->otherwise.count == 1 && block_falls_through(statement->otherwise);
}

static bool counts_down_to_zero(const Statement* loop, Value* carried, const Value* next) {
  if (next != value_with_constant(OP_SUBTRACT, carried, 1)) return false;
  FOR_EACH(statement, loop->body) {
    if (is_guard(statement) &&
        statement->args.items[0] == value_with_constant(OP_EQUAL, carried, 0))
      return true;
  }
  return false;
}

// A vector holds twice as many U32s as Nats.
static void narrow_carried(Statement* loop) {
  if (!block_falls_through(loop->body)) return;
  Values next = LIST_LAST(loop->body)->args;
  Map replacements = {0};
  for (int i = 0; i < loop->carried.count; i++) {
    Value* wide = loop->carried.items[i];
    if (wide->sort != SORT_U64 || loop->args.items[i]->limit > UINT32_MAX) continue;
    if (next.items[i]->limit > UINT32_MAX && !counts_down_to_zero(loop, wide, next.items[i]))
      continue;
    loop->carried.items[i] = value_variable(SORT_U32);
    loop->args.items[i] = value_convert(loop->args.items[i], SORT_U32);
    next.items[i] = value_convert(next.items[i], SORT_U32);
    map_put_at(&replacements, wide, value_convert(loop->carried.items[i], SORT_U64));
  }
  if (replacements.count) loop->body = copy_of(loop->body, &replacements);
}

static void note_defined(Statement* statement, void* defined) {
  FOR_EACH(result, statement->results) map_put_at(defined, result, result);
  FOR_EACH(carried, statement->carried) map_put_at(defined, carried, carried);
}

typedef struct {
  Map defined;
  Values found;
} VariableSearch;

static void note_if_defined(Value* value, void* context) {
  VariableSearch* search = context;
  if (map_get_at(&search->defined, value)) LIST_PUSH(&search->found, value);
}

// The guard that holds a loop's only break, if it does more than break.
static Statement* long_exit_of(const Statement* loop) {
  if (block_count_breaks(loop->body) != 1) return NULL;
  FOR_EACH(statement, loop->body) {
    if (is_guard(statement) && LIST_LAST(statement->body)->kind == STATEMENT_BREAK)
      return statement->body.count > 1 ? statement : NULL;
  }
  return NULL;
}

// All lanes then run that code once, together, and it may become the leaf's scalar tail.
static void move_exit_out(Block* block, int at) {
  Statement* loop = block->items[at];
  Statement* guard = long_exit_of(loop);
  if (!guard) return;
  Block exit = guard->body;
  guard->body = (Block){0};
  VariableSearch search = {0};
  FOR_EACH(carried, loop->carried) map_put_at(&search.defined, carried, carried);
  block_walk(loop->body, note_defined, &search.defined);
  block_walk_values(exit, note_if_defined, &search);
  block_add(&guard->body, STATEMENT_BREAK, search.found);

  Values old_results = loop->results, words = {0};
  Map moved = {0};
  loop->results = (Values){0};
  FOR_EACH(variable, search.found) {
    LIST_PUSH(&loop->results, value_like(variable));
    map_put_at(&moved, variable, LIST_LAST(loop->results));
  }
  LIST_LAST(exit)->kind = STATEMENT_YIELD;
  Block whole = {0}, after = {block->items + at + 1, block->count - at - 1, 0};
  block_append(&whole, (Block){block->items, at + 1, 0});
  bool goes_on = block_copy(&whole, exit, &moved, &words);
  for (int k = 0; k < words.count; k++) map_put_at(&moved, old_results.items[k], words.items[k]);
  if (goes_on) block_append(&whole, copy_of(after, &moved));
  *block = whole;
}

static bool is_count(const Statement* statement) {
  return statement->kind == STATEMENT_CALL &&
         (string_is(statement->name, "term_sink") || string_is(statement->name, "term_keep"));
}

typedef struct {
  const ForkTree* tree;
  Values parameters;
  bool may_give_up;
  Map replacements; // for the results of statements that are gone
} Rewrite;

// Bend counts whatever is generic, numbers too. Lanes that find more than a number give up, which
// they can while they have changed nothing.
static bool drop_count(Block* to, const Statement* count, Rewrite* rewrite) {
  const ForkTree* tree = rewrite->tree;
  Value* term = count->args.items[1];
  unsigned effects = tree->leaf_effects | tree->join_effects;
  int parameter = values_find(rewrite->parameters, term);
  bool is_lent =
      !(effects & EFFECT_HEAP) || (parameter >= 0 && tree->roles[parameter] == TREE_LENT);
  if (!is_lent && term->limit > LARGEST_NAT) {
    if (!rewrite->may_give_up || (effects & EFFECT_WRITES) ||
        (parameter >= 0 && tree->roles[parameter] == TREE_COUNTED))
      return false;
    Value* is_object = value_binary(OP_LESS, value_constant(SORT_U64, LARGEST_NAT), term);
    block_add(&block_add_guard(to, is_object)->body, STATEMENT_FAIL, (Values){0});
  }
  FOR_EACH(result, count->results) map_put_at(&rewrite->replacements, result, term);
  return true;
}

static void drop_counts(Block* block, Rewrite* rewrite) {
  Block kept = {0};
  FOR_EACH(statement, *block) {
    if (statement->kind == STATEMENT_POLL || statement->kind == STATEMENT_LET) continue;
    statement->args = values_substitute(statement->args, &rewrite->replacements);
    statement->array = values_substitute(statement->array, &rewrite->replacements);
    if (is_count(statement) && drop_count(&kept, statement, rewrite)) continue;
    drop_counts(&statement->body, rewrite);
    drop_counts(&statement->otherwise, rewrite);
    LIST_PUSH(&kept, statement);
  }
  *block = kept;
}

// Outer loops are narrowed first, as an inner one may start from what they carry.
static void reshape_loops(Block* block) {
  for (int i = 0; i < block->count; i++) {
    Statement* statement = block->items[i];
    if (statement->kind == STATEMENT_LOOP) {
      narrow_carried(statement);
      move_exit_out(block, i);
    }
    reshape_loops(&statement->body);
    reshape_loops(&statement->otherwise);
  }
}

void prepare_for_lanes(Flow* flow, const ForkTree* tree, bool may_give_up) {
  Rewrite rewrite = {tree, flow->parameters, may_give_up, {0}};
  drop_counts(&flow->body, &rewrite);
  reshape_loops(&flow->body);
  flow_prune(flow);
  // A last copy numbers the variables in order again.
  flow->body = copy_of(flow->body, &(Map){0});
}

static void find_obstacle(Statement* statement, void* context) {
  const char** obstacle = context;
  if (*obstacle) return;
  if (statement->kind == STATEMENT_SPIN)
    *obstacle = string_format("call %s, which is too large to follow", statement->callee->title);
  else if (statement->kind != STATEMENT_CALL)
    return;
  else if (string_starts(statement->name, "a32_"))
    *obstacle = "use atomics";
  else if (statement->array.count || (statement->effects & (EFFECT_WRITES | EFFECT_HEAP)))
    *obstacle = "build or free data";
}

const char* lanes_obstacle(Statement* statement) {
  const char* obstacle = NULL;
  block_walk((Block){&statement, 1, 1}, find_obstacle, (void*)&obstacle);
  return obstacle;
}

typedef struct {
  Shapes* shapes;
  int last_parameter, last_before; // ids of variables
  Map seen;
  Values sent;
} Cut;

// The largest values that the lanes can compute for the tail. It has the parameters itself.
static void cut_value(Cut* cut, Value* value) {
  if (map_get_at(&cut->seen, value)) return;
  map_put_at(&cut->seen, value, value);
  bool is_at_hand = value->op == OP_VARIABLE || !shapes_vary(cut->shapes, value);
  if (value->newest <= cut->last_parameter && is_at_hand) return;
  bool is_widened = value->op == OP_CONVERT && value->sort == SORT_U64;
  if (value->newest <= cut->last_before && value->sort <= SORT_F32 && !is_widened &&
      value->op != OP_LOCATION) {
    LIST_PUSH(&cut->sent, value);
    return;
  }
  for (int i = 0; i < value->arg_count; i++) cut_value(cut, value->args[i]);
}

static void cut_operands(Statement* statement, void* cut) {
  FOR_EACH(value, statement->args) cut_value(cut, value);
  FOR_EACH(value, statement->array) cut_value(cut, value);
}

static int last_id(Values variables, int last) {
  FOR_EACH(variable, variables) last = variable->id > last ? variable->id : last;
  return last;
}

Flow* split_off_tail(Flow* flow, int count, Shapes* shapes) {
  Cut cut = {.shapes = shapes, .last_parameter = last_id(flow->parameters, 0)};
  cut.last_before = cut.last_parameter;
  for (int i = 0; i < count; i++)
    cut.last_before = last_id(flow->body.items[i]->results, cut.last_before);
  Block rest = {flow->body.items + count, flow->body.count - count, 0};
  block_walk(rest, cut_operands, &cut);

  Flow* tail =
      compose_new(flow->definition, values_of(flow->parameters.count, flow->parameters.items),
                  flow->result_count);
  Map replacements = {0};
  Values words = {0};
  FOR_EACH(value, cut.sent) {
    LIST_PUSH(&words, word_of(value));
    Value* word = value_variable(LIST_LAST(words)->sort);
    LIST_PUSH(&tail->parameters, word);
    map_put_at(&replacements, value,
               value->sort == SORT_F32 ? value_bits(word, SORT_F32)
                                       : value_convert(word, value->sort));
  }
  tail->body = copy_of(rest, &replacements);
  flow->body.count = count;
  flow->result_count = words.count;
  block_add(&flow->body, STATEMENT_RETURN, words);
  return tail;
}
