#include "ir/fork_tree.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/fork_root.h"
#include "ir/fork_shape.h"
#include "ir/origins.h"

bool fork_tree_is_candidate(Program* program, Definition* segment) {
  bool names_itself = false;
  FOR_EACH(callee, segment->callees)
  names_itself |= callee == segment;
  if (!names_itself) return false;
  int own = 0;
  ForkTasks tasks = fork_tasks_of(program, segment);
  FOR_EACH(child, tasks.children)
  own += child == segment;
  return own >= 2;
}

static bool is_same_throughout(TreeRole role) { return role != TREE_DEPTH && role != TREE_VARYING; }

static void values_extend(Values* values, Values more) {
  FOR_EACH(value, more)
  LIST_PUSH(values, value);
}

static Flow* new_part(const ForkTree* tree, int result_count) {
  Flow* flow = NEW(Flow);
  flow->definition = tree->definition;
  flow->result_count = result_count;
  values_extend(&flow->parameters, tree->parameters);
  return flow;
}

// Kept parameters start as lent, until the trace finds that they escape.
static const char* assign_roles(ForkTree* tree, const ForkShape* shape) {
  tree->roles = NEW_ARRAY(TreeRole, tree->parameters.count);
  for (int i = 0; i < tree->parameters.count; i++) {
    bool is_same = fork_shape_passes_on(shape, i);
    if (shape->kept[i] > 0 && !is_same)
      return "its children share a value that changes places among the arguments";
    if (i == tree->depth)
      tree->roles[i] = TREE_DEPTH;
    else if (!is_same)
      tree->roles[i] = TREE_VARYING;
    else
      tree->roles[i] = shape->kept[i] > 0 ? TREE_LENT : TREE_SAME;
  }
  return NULL;
}

static void note_used(Value* value, void* context) { map_put_at(context, value, value); }

static bool uses_any(const Map* used, Values values) {
  FOR_EACH(value, values)
  if (map_get_at(used, value)) return true;
  return false;
}

static Map values_used_in(Block block) {
  Map used = {0};
  block_walk_values(block, note_used, &used);
  return used;
}

static const char* build_descend(ForkTree* tree, const ForkShape* shape) {
  Flow* flow = tree->descend = new_part(tree, tree->parameters.count);
  Value* child = value_bounded_variable(SORT_U32, (uint64_t)tree->fanout - 1);
  LIST_PUSH(&flow->parameters, child);
  block_append(&flow->body, shape->fork);
  Values chosen = {0};
  for (int i = 0; i < tree->parameters.count; i++) {
    Value* argument = tree->children[tree->fanout - 1].items[i];
    for (int k = tree->fanout - 2; k >= 0; k--)
      argument = value_select(value_binary(OP_EQUAL, child, value_constant(SORT_U32, (uint64_t)k)),
                              tree->children[k].items[i], argument);
    LIST_PUSH(&chosen, value_convert(argument, SORT_U64));
  }
  block_add(&flow->body, STATEMENT_RETURN, chosen);
  Map used = values_used_in(flow->body);
  FOR_EACH(call, shape->calls)
  if (uses_any(&used, call->results)) return "a child needs the result of another";
  return NULL;
}

// The join computes again whatever it needs from in front of the fork.
static void build_join(ForkTree* tree, const ForkShape* shape) {
  Flow* flow = tree->join = new_part(tree, tree->result_count);
  FOR_EACH(call, shape->calls)
  values_extend(&flow->parameters, call->results);
  flow->body = shape->join;
  for (int i = shape->fork.count - 1; i >= 0; i--) {
    Map used = values_used_in(flow->body);
    if (!uses_any(&used, shape->fork.items[i]->results)) continue;
    Block longer = {0};
    LIST_PUSH(&longer, shape->fork.items[i]);
    block_append(&longer, flow->body);
    flow->body = longer;
  }
}

static void track_constants(Statement* statement, void* context) {
  Values* tracked = context;
  if (statement->kind != STATEMENT_RETURN) return;
  FOR_EACH(result, statement->args)
  if (result->op == OP_CONSTANT && tracked->count < ORIGINS_TRACKED_MOST &&
      values_find(*tracked, result) < 0)
    LIST_PUSH(tracked, result);
}

static Tracer tracer_for(Program* program, const ForkTree* tree) {
  Tracer tracer = {.program = program};
  for (int i = 0; i < tree->parameters.count && tracer.tracked.count < ORIGINS_TRACKED_MOST; i++)
    if (is_same_throughout(tree->roles[i]) && tree->parameters.items[i]->sort == SORT_U64)
      LIST_PUSH(&tracer.tracked, tree->parameters.items[i]);
  block_walk(tree->leaf->body, track_constants, &tracer.tracked);
  return tracer;
}

static OriginsList origins_of_parameters(const Tracer* tracer, const ForkTree* tree) {
  OriginsList origins = {0};
  FOR_EACH(parameter, tree->parameters)
  LIST_PUSH(&origins, origins_of_tracked(tracer, parameter));
  return origins;
}

// Traces all three parts, and returns what a node of any depth may return.
static OriginsList trace_parts(Tracer* tracer, ForkTree* tree) {
  Trace descend = origins_trace(tracer, tree->descend, origins_of_parameters(tracer, tree));
  tree->descend_effects = descend.effects;
  for (int i = 0; i < tree->parameters.count; i++)
    if (tree->roles[i] == TREE_VARYING) tracer->escaped |= descend.results.items[i];

  Trace leaf = origins_trace(tracer, tree->leaf, origins_of_parameters(tracer, tree));
  tree->leaf_effects = leaf.effects;
  OriginsList results = leaf.results;
  for (bool grew = true; grew;) {
    OriginsList arguments = origins_of_parameters(tracer, tree);
    for (int child = 0; child < tree->fanout; child++) FOR_EACH(origins, results)
    LIST_PUSH(&arguments, origins);
    Trace join = origins_trace(tracer, tree->join, arguments);
    tree->join_effects = join.effects;
    grew = false;
    for (int i = 0; i < results.count; i++) {
      grew |= (join.results.items[i] & ~results.items[i]) != 0;
      results.items[i] |= join.results.items[i];
    }
  }
  return results;
}

static void find_fixed_results(ForkTree* tree, Tracer* tracer, OriginsList results) {
  tree->fixed_results = (Values){0};
  tree->word_count = 0;
  FOR_EACH(origins, results) {
    Value* fixed = NULL;
    FOR_EACH(tracked, tracer->tracked)
    if (origins == origins_of_tracked(tracer, tracked)) fixed = tracked;
    LIST_PUSH(&tree->fixed_results, fixed);
    if (!fixed) {
      tracer->escaped |= origins;
      tree->word_count++;
    }
  }
}

// The parameters whose counts matter. One that all children get without a keep is not theirs to
// sink, or else is no heap value, unless a part keeps it.
static Origins find_counted(ForkTree* tree, const Tracer* tracer) {
  Origins counted = 0;
  for (int i = 0; i < tree->parameters.count; i++) {
    Origins origins = origins_of_tracked(tracer, tree->parameters.items[i]);
    if (tree->roles[i] == TREE_LENT && (origins & (tracer->escaped | ORIGIN_OTHER)))
      tree->roles[i] = TREE_COUNTED;
    if (tree->roles[i] == TREE_COUNTED || (tree->roles[i] == TREE_SAME && (origins & tracer->kept)))
      counted |= origins;
  }
  return counted;
}

static void note_blocks_and_segments(ForkTree* tree, const Tracer* tracer) {
  tree->block_effects = NEW_ARRAY(unsigned, tree->parameters.count);
  for (int i = 0; i < tree->parameters.count; i++) {
    Origins origins = origins_of_tracked(tracer, tree->parameters.items[i]) & ~ORIGIN_OTHER;
    tree->block_effects[i] = (tracer->read & origins ? EFFECT_READS : 0) |
                             (tracer->written & origins ? EFFECT_WRITES : 0);
  }
  tree->touches_other_blocks = ((tracer->read | tracer->written) & ORIGIN_OTHER) != 0;
  tree->segments = tracer->segments;
  tree->segments_recurse = tracer->recurses;
  FOR_EACH(segment, tree->segments)
  tree->segments_fork |= !segment->is_fork_free;
}

static void trace_tree(Program* program, ForkTree* tree) {
  Origins counted = 0;
  for (;;) {
    Tracer tracer = tracer_for(program, tree);
    tracer.uncounted = ~(counted | ORIGIN_OTHER);
    find_fixed_results(tree, &tracer, trace_parts(&tracer, tree));
    Origins needed = find_counted(tree, &tracer);
    note_blocks_and_segments(tree, &tracer);
    if ((needed & ~counted) == 0) return;
    counted |= needed;
  }
}

static void drop_fixed_results(Statement* statement, void* context) {
  const ForkTree* tree = context;
  if (statement->kind != STATEMENT_RETURN) return;
  Values words = {0};
  for (int i = 0; i < statement->args.count; i++)
    if (!tree->fixed_results.items[i]) LIST_PUSH(&words, statement->args.items[i]);
  statement->args = words;
}

// Takes out the keeps and sinks of what is plainly a lent parameter.
static Block without_lent_counts(const ForkTree* tree, Block block, Map* replacements) {
  Block kept = {0};
  FOR_EACH(statement, block) {
    bool counts = statement->kind == STATEMENT_CALL && (string_is(statement->name, "term_keep") ||
                                                        string_is(statement->name, "term_sink"));
    Value* term = counts ? statement->args.items[1] : NULL;
    if (term && map_get_at(replacements, term)) term = map_get_at(replacements, term);
    int parameter = values_find(tree->parameters, term);
    if (parameter >= 0 && tree->roles[parameter] == TREE_LENT) {
      FOR_EACH(result, statement->results) map_put_at(replacements, result, term);
      continue;
    }
    statement->body = without_lent_counts(tree, statement->body, replacements);
    statement->otherwise = without_lent_counts(tree, statement->otherwise, replacements);
    LIST_PUSH(&kept, statement);
  }
  return kept;
}

// Gives a part its final form. `references[i]` is how many of parameter i it uses up.
static void finish_part(ForkTree* tree, Flow* part, unsigned* effects, const int* references) {
  Map replacements = {0};
  Values parameters = values_of(tree->parameters.count, tree->parameters.items);
  for (int next = parameters.count; next < part->parameters.count;) {
    FOR_EACH(fixed, tree->fixed_results) {
      Value* result = part->parameters.items[next++];
      if (fixed)
        map_put_at(&replacements, result, value_convert(fixed, result->sort));
      else
        LIST_PUSH(&parameters, result);
    }
  }
  Block body = {0};
  for (int i = 0; i < tree->parameters.count; i++)
    if (tree->roles[i] == TREE_COUNTED && references[i] > 0)
      fork_add_keep(&body, tree->parameters.items[i], references[i]);
  *effects |= block_effects(body);
  block_copy(&body, without_lent_counts(tree, part->body, &replacements), &replacements, NULL);
  block_walk(body, drop_fixed_results, tree);
  *part = (Flow){.definition = tree->definition,
                 .parameters = parameters,
                 .body = body,
                 .result_count = tree->word_count};
  flow_prune(part);
}

// A node gets one reference and its fork adds `kept`. Each child takes one, and the join the rest.
static const char* finish_parts(ForkTree* tree, const ForkShape* shape) {
  int* for_leaf = NEW_ARRAY(int, tree->parameters.count);
  int* for_join = NEW_ARRAY(int, tree->parameters.count);
  for (int i = 0; i < tree->parameters.count; i++) {
    for_leaf[i] = 1;
    for_join[i] = 1 + shape->kept[i] - tree->fanout;
    if (tree->roles[i] == TREE_COUNTED && for_join[i] < 0)
      return "it keeps a shared value for only some of its children";
  }
  finish_part(tree, tree->leaf, &tree->leaf_effects, for_leaf);
  finish_part(tree, tree->join, &tree->join_effects, for_join);
  Map used = values_used_in(tree->join->body);
  for (int i = 0; i < tree->parameters.count; i++)
    tree->join_uses_position |=
        !is_same_throughout(tree->roles[i]) && map_get_at(&used, tree->parameters.items[i]);
  tree->join_is_empty = tree->word_count == 0 && tree->join_effects == 0;
  return NULL;
}

// Every node below repeats what a fork computes, and so may its join, after its children ran.
static const char* check_repeatable(const ForkTree* tree) {
  if (tree->descend_effects & (EFFECT_WRITES | EFFECT_HEAP))
    return "it takes apart, builds or writes data before it forks; do that in the leaves";
  if ((tree->descend_effects & EFFECT_READS) &&
      ((tree->leaf_effects | tree->join_effects) & (EFFECT_WRITES | EFFECT_HEAP)))
    return "its children's arguments come from memory that its leaves or joins may change";
  return NULL;
}

static ForkTree* tree_from_shape(const ForkShape* shape) {
  ForkTree* tree = NEW(ForkTree);
  tree->definition = shape->flow->definition;
  tree->parameters = shape->flow->parameters;
  tree->entry_parameters = shape->entry_parameters;
  tree->entry = shape->entry;
  tree->nested = shape->nested;
  tree->depth = shape->depth;
  tree->fanout = shape->calls.count;
  tree->result_count = shape->flow->result_count;
  tree->children = NEW_ARRAY(Values, tree->fanout);
  for (int child = 0; child < tree->fanout; child++)
    for (int i = 0; i < tree->parameters.count; i++)
      LIST_PUSH(&tree->children[child], value_convert(shape->calls.items[child]->args.items[i],
                                                      tree->parameters.items[i]->sort));
  tree->leaf = new_part(tree, tree->result_count);
  tree->leaf->body = shape->leaf;
  return tree;
}

static ForkTree* take_apart(Program* program, const ForkShape* shape, const char** why) {
  ForkTree* tree = tree_from_shape(shape);
  *why = assign_roles(tree, shape);
  if (!*why) *why = build_descend(tree, shape);
  if (*why) return NULL;
  build_join(tree, shape);
  trace_tree(program, tree);
  *why = finish_parts(tree, shape);
  if (!*why) *why = check_repeatable(tree);
  return *why ? NULL : tree;
}

ForkTree* fork_tree_of(Program* program, Definition* segment, FlowOptions options,
                       const char** why) {
  const ForkShape* shape = fork_shape_of(program, segment, options, why);
  return shape ? take_apart(program, shape, why) : NULL;
}

ForkTree* fork_tree_flattened(Program* program, Definition* segment, FlowOptions options,
                              const char** why) {
  ForkShape* shape = fork_shape_of(program, segment, options, why);
  return shape ? take_apart(program, fork_shape_flattened(program, shape, options), why) : NULL;
}

typedef struct {
  const ForkTree* tree;
  bool is_uniform;
} Uniformity;

static void note_variable(Value* value, void* context) {
  Uniformity* uniformity = context;
  if (value->op != OP_VARIABLE) return;
  int parameter = values_find(uniformity->tree->parameters, value);
  uniformity->is_uniform &=
      parameter >= 0 && is_same_throughout(uniformity->tree->roles[parameter]);
}

bool fork_tree_is_uniform(const ForkTree* tree, Value* value) {
  Uniformity uniformity = {tree, true};
  Map seen = {0};
  value_walk(value, &seen, note_variable, &uniformity);
  return uniformity.is_uniform;
}
