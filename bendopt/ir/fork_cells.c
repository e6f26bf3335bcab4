#include "ir/fork_cells.h"

#include "base/arena.h"
#include "ir/fork_access.h"

enum { ACCESSES_MOST = 256 }; // a guard may grow with the square of their count

static const char NOT_AFFINE[] =
    "an array that it writes is indexed by more than a fixed stride from step to step";

static Value* u64_constant(uint64_t bits) { return value_constant(SORT_U64, bits); }
static Value* wide(Value* value) { return value_convert(value, SORT_U64); }
static Value* both(Value* left, Value* right) { return value_binary(OP_AND, left, right); }
static Value* either(Value* left, Value* right) { return value_binary(OP_OR, left, right); }
static Value* at_most(Value* left, Value* right) {
  return value_binary(OP_LESS_EQUAL, left, right);
}
static Value* plus(Value* left, Value* right) { return value_binary(OP_ADD, left, right); }

static Value* is_zero(Value* value) {
  return value_binary(OP_EQUAL, value, value_constant(value->sort, 0));
}

static Value* negated(Value* value) {
  return value_binary(OP_SUBTRACT, value_constant(value->sort, 0), value);
}

static Value* cell_count(const Access* access) { return plus(wide(access->mask), u64_constant(1)); }

// count * stride, or else something above any array's size that is small enough to add up.
static Value* extent(Value* count, Value* stride) {
  Value* most = u64_constant(UINT64_C(1) << 32);
  return value_minimum(value_binary(OP_MULTIPLY, value_minimum(count, most), wide(stride)), most);
}

// How far `offset` is from 0, whichever way round the array is shorter.
static Value* distance(Value* offset, Value* mask) {
  return value_minimum(value_binary(OP_AND, offset, mask),
                       value_binary(OP_AND, negated(offset), mask));
}

// Blocks never overlap, so two handles with different addresses share no cell.
static Value* blocks_apart(const Accesses* accesses) {
  Value* guard = value_constant(SORT_BOOL, 1);
  Map done = {0};
  FOR_EACH(store, accesses->all) {
    FOR_EACH(other, accesses->all) {
      if (!store.writes || store.handle == other.handle) continue;
      Value* same =
          value_binary(OP_EQUAL, value_location(store.handle), value_location(other.handle));
      if (!map_get_at(&done, same)) guard = both(guard, value_not(same));
      map_put_at(&done, same, same);
    }
  }
  return guard;
}

// Two steps that are k apart meet if k * stride = offset, modulo the array's size. Each term rules
// that out for 0 < |k| < count.
static Value* steps_miss(const Access* store, Value* stride, Value* offset, Value* count) {
  Value *mask = store->mask, *size = cell_count(store);
  Value* wrapped = value_binary(OP_AND, stride, mask);
  Value* lowest = value_binary(OP_AND, wrapped, negated(wrapped));
  Value* below_lowest = value_binary(OP_SUBTRACT, lowest, value_constant(SORT_U32, 1));
  Value* gap = distance(offset, mask);
  Value* reach = extent(count, distance(stride, mask));

  Value* never_returns = both(value_not(is_zero(lowest)), at_most(extent(count, lowest), size));
  Value* between = both(value_binary(OP_LESS, gap, distance(stride, mask)), at_most(reach, size));
  Value* out_of_phase = value_not(is_zero(value_binary(OP_AND, offset, below_lowest)));
  return both(never_returns, either(either(is_zero(gap), out_of_phase),
                                    either(between, at_most(reach, wide(gap)))));
}

static bool advances_by_stride(const Access* access, const Value* step) {
  FOR_EACH(summand, access->index.summands)
  if (summand.part != step && summand.part->newest >= step->id) return false;
  return access->mask != NULL;
}

static const char* prove_steps(LeafSteps* steps, const Accesses* accesses, const Value* step) {
  steps->guard = blocks_apart(accesses);
  FOR_EACH(store, accesses->all) {
    FOR_EACH(other, accesses->all) {
      if (!store.writes || store.handle != other.handle) continue;
      if (!advances_by_stride(&store, step) || other.mask != store.mask) return NOT_AFFINE;
      Sum offset = sum_difference(other.index, store.index);
      if (offset.summands.count > 0)
        return "it reads or writes one array at indices that are not a fixed distance apart";
      Value* stride = sum_factor(store.index, step);
      steps->guard = both(steps->guard, steps_miss(&store, stride, offset.constant, steps->count));
      if (!steps->stride) steps->stride = distance(stride, store.mask);
    }
  }
  if (!steps->stride) return "its steps write no array";
  return value_is(steps->guard, 0) ? "its steps touch the same cells" : NULL;
}

static void note_work(Statement* statement, void* context) {
  *(bool*)context |= statement->kind == STATEMENT_LOOP ||
                     (statement->kind != STATEMENT_POLL && statement->kind != STATEMENT_IF &&
                      (statement_effects(statement) & ~EFFECT_READS));
}

static bool does_nothing(Block block) {
  bool works = false;
  block_walk(block, note_work, &works);
  return !works;
}

static bool block_loops_or_returns(Block block) {
  FOR_EACH(statement, block)
  if (statement->kind == STATEMENT_LOOP || statement->kind == STATEMENT_RETURN ||
      block_loops_or_returns(statement->body) || block_loops_or_returns(statement->otherwise))
    return true;
  return false;
}

static void note_used(Value* value, void* context) { map_put_at(context, value, value); }

// Each step repeats what stands in front of the loop, so that must be checks on arithmetic.
static const char* split_leaf(const ForkTree* tree, Block* before, SteppedLoop** loop) {
  Block after = {0};
  const Statement* found = NULL;
  FOR_EACH(statement, tree->leaf->body) {
    bool is_check = statement_effects(statement) == EFFECT_FAILS &&
                    !block_loops_or_returns((Block){&statement, 1, 1});
    if (found)
      LIST_PUSH(&after, statement);
    else if (statement->kind == STATEMENT_LOOP)
      found = statement;
    else if (is_check)
      LIST_PUSH(before, statement);
    else if (statement->kind != STATEMENT_POLL && statement->kind != STATEMENT_LET)
      return "its leaves do more than one loop; move the rest into the loop's steps";
  }
  *loop = found ? stepped_loop_of(found) : NULL;
  if (!*loop) return "its leaves are not a loop that counts a Nat down and ends only at 0";
  if (tree->word_count > 0 || !tree->join_is_empty)
    return "its leaves return more than their arrays, or its joins do more than join them";
  Map used = {0};
  block_walk_values((*loop)->body, note_used, &used);
  FOR_EACH(carried, (*loop)->rest)
  if (map_get_at(&used, carried) || !does_nothing((*loop)->exit) || !does_nothing(after))
    return "its loop carries more than indices from step to step";
  if (!does_nothing((*loop)->exit) || !does_nothing(after))
    return "its leaves do more than one loop; move the rest into the loop's steps";
  return fork_tree_is_uniform(tree, (*loop)->count) ? NULL
                                                    : "its leaves differ in their number of steps";
}

static const char* accesses_obstacle(const Accesses* accesses) {
  return accesses->all.count > ACCESSES_MOST ? "a leaf has too many loads and stores"
                                             : accesses->why;
}

LeafSteps* fork_steps_apart(const ForkTree* tree, const char** why) {
  Flow* flow = NEW(Flow);
  SteppedLoop* loop = NULL;
  *why = split_leaf(tree, &flow->body, &loop);
  if (*why) return NULL;
  LeafSteps* steps = NEW(LeafSteps);
  *steps = (LeafSteps){.count = loop->count, .step = flow};
  Accesses accesses = accesses_of(tree, loop->body);
  *why = accesses_obstacle(&accesses);
  if (!*why) *why = prove_steps(steps, &accesses, loop->step);

  flow->definition = tree->definition;
  flow->parameters = values_of(tree->parameters.count, tree->parameters.items);
  LIST_PUSH(&flow->parameters, loop->step);
  FOR_EACH(statement, loop->body)
  if (statement->kind != STATEMENT_POLL) LIST_PUSH(&flow->body, statement);
  block_add(&flow->body, STATEMENT_RETURN, (Values){0});
  return *why ? NULL : steps;
}

// One way in which an index varies: from 0 to (count - 1) * stride.
typedef struct {
  Value *stride, *count;
} Axis;
typedef LIST(Axis) Axes;

static Value* span_of(Axis axis) {
  Value* last = value_binary(OP_SUBTRACT, axis.count, u64_constant(1));
  return value_select(is_zero(axis.count), axis.count, extent(last, axis.stride));
}

static bool follows_from_depth(const ForkTree* tree, Value* value) {
  Map at_one = {0};
  Value* depth = tree->parameters.items[tree->depth];
  map_put_at(&at_one, depth, value_constant(depth->sort, 1));
  return fork_tree_is_uniform(tree, value_substitute(value, &at_one));
}

static Value* at_depth(const ForkTree* tree, Value* value, uint64_t level) {
  Map replacements = {0};
  Value* depth = tree->parameters.items[tree->depth];
  map_put_at(&replacements, depth, value_constant(depth->sort, level));
  return value_substitute(value, &replacements);
}

// How much a parameter grows from one leaf to the next, or NULL. Child k gets `fanout * p + k * c`,
// or `p + k * c * fanout^(depth - 1)`, plus whatever all children get.
static Value* leaf_stride(const ForkTree* tree, const Value* parameter, Value** guard) {
  int at = values_find(tree->parameters, parameter);
  if (at < 0) return NULL;
  Sum first = sum_of(tree, tree->children[0].items[at], follows_from_depth);
  Value* scale = sum_factor(first, parameter);
  if (first.summands.count != 1 || !(value_is(scale, 1) || value_is(scale, (uint64_t)tree->fanout)))
    return NULL;
  Value *stride = NULL, *depth = wide(tree->parameters.items[tree->depth]);
  for (int child = 1; child < tree->fanout; child++) {
    Sum offset =
        sum_difference(sum_of(tree, tree->children[child].items[at], follows_from_depth), first);
    if (offset.summands.count > 0) return NULL;
    stride = stride ? stride : at_depth(tree, offset.constant, 1);
    uint32_t multiple = (uint32_t)child;
    for (uint64_t level = 1; level < 32; level++) {
      Value* expected = value_binary(OP_MULTIPLY, stride, value_constant(SORT_U32, multiple));
      *guard = both(
          *guard, either(value_binary(OP_LESS, depth, u64_constant(level)),
                         value_binary(OP_EQUAL, at_depth(tree, offset.constant, level), expected)));
      multiple *= value_is(scale, 1) ? (uint32_t)tree->fanout : 1;
    }
  }
  return stride;
}

// More than any array has cells, if the depth is 32 or more.
static Value* leaf_count(const ForkTree* tree) {
  Value* depth = wide(tree->parameters.items[tree->depth]);
  Value* count = u64_constant(UINT64_C(1) << 32);
  uint64_t leaves = 1;
  for (uint64_t level = 0; leaves <= UINT32_MAX; level++, leaves *= (uint64_t)tree->fanout)
    count = value_select(value_binary(OP_EQUAL, depth, u64_constant(level)), u64_constant(leaves),
                         count);
  return count;
}

// Two loops with one stride, or one loop seen from two accesses, are one axis.
static void add_axis(Axes* axes, Axis axis) {
  for (int i = 1; i < axes->count; i++) {
    Axis* known = &axes->items[i];
    if (known->stride == axis.stride && known->count == axis.count) return;
  }
  LIST_PUSH(axes, axis);
}

static const SteppedLoop* loop_of_step(const Accesses* accesses, const Value* step) {
  FOR_EACH(loop, accesses->loops)
  if (loop->step == step) return loop;
  return NULL;
}

// The first axis is the leaves'. False if the index varies in a way that is not known.
static bool add_axes(const ForkTree* tree, const Accesses* accesses, Sum index, Axes* axes) {
  Axes own = {0};
  FOR_EACH(summand, index.summands) {
    const SteppedLoop* loop = loop_of_step(accesses, summand.part);
    if (!loop && values_find(tree->parameters, summand.part) < 0) return false;
    if (!loop) continue;
    FOR_EACH(earlier, own)
    if (earlier.stride == summand.factor) return false;
    if (!fork_tree_is_uniform(tree, loop->count)) return false;
    LIST_PUSH(&own, (Axis){summand.factor, loop->count});
    add_axis(axes, LIST_LAST(own));
  }
  return true;
}

// Like digits: each axis from the leaves' up steps over all that the smaller ones span together.
static Value* axes_nest(Axes axes, Value* width, Value* size) {
  Value *guard = value_constant(SORT_BOOL, 1), *total = width;
  for (int i = 0; i < axes.count; i++) {
    Axis axis = axes.items[i];
    Value* inner = width;
    for (int j = 0; j < axes.count; j++)
      if (j != i)
        inner = plus(inner, value_select(at_most(axes.items[j].stride, axis.stride),
                                         span_of(axes.items[j]), u64_constant(0)));
    Value* is_free = either(value_binary(OP_LESS, axis.stride, axes.items[0].stride),
                            at_most(axis.count, u64_constant(1)));
    guard = both(guard, either(is_free, at_most(inner, wide(axis.stride))));
    total = plus(total, span_of(axis));
  }
  return both(guard, at_most(total, size));
}

static Value* array_apart(const ForkTree* tree, const Accesses* accesses, const Access* store) {
  Value *guard = value_constant(SORT_BOOL, 1), *middle = value_constant(SORT_U32, 1U << 31);
  Value *lowest = middle, *highest = middle;
  Axes axes = {0};
  LIST_PUSH(&axes, (Axis){value_constant(SORT_U32, 0), leaf_count(tree)});
  FOR_EACH(other, accesses->all) {
    if (other.handle != store->handle) continue;
    if (!other.mask || other.mask != store->mask || !add_axes(tree, accesses, other.index, &axes))
      return NULL;
    Sum offset = sum_difference(other.index, store->index);
    FOR_EACH(summand, offset.summands)
    if (!loop_of_step(accesses, summand.part)) return NULL;
    Value* place = plus(offset.constant, middle);
    lowest = value_minimum(lowest, place);
    highest = value_select(value_binary(OP_LESS, highest, place), place, highest);
  }
  FOR_EACH(summand, store->index.summands) {
    if (loop_of_step(accesses, summand.part)) continue;
    Value* stride = leaf_stride(tree, summand.part, &guard);
    if (!stride) return NULL;
    axes.items[0].stride =
        plus(axes.items[0].stride, value_binary(OP_MULTIPLY, stride, summand.factor));
  }
  Value* width = plus(wide(value_binary(OP_SUBTRACT, highest, lowest)), u64_constant(1));
  return both(guard, axes_nest(axes, width, cell_count(store)));
}

Value* fork_leaves_apart(const ForkTree* tree, const char** why) {
  *why = NULL;
  if (!((tree->leaf_effects | tree->join_effects) & (EFFECT_WRITES | EFFECT_HEAP)))
    return value_constant(SORT_BOOL, 1);
  Accesses accesses = accesses_of(tree, tree->leaf->body);
  *why =
      tree->join_effects & ~EFFECT_FAILS ? "its joins touch memory" : accesses_obstacle(&accesses);
  Value* guard = blocks_apart(&accesses);
  Map done = {0};
  FOR_EACH(store, accesses.all) {
    if (*why || !store.writes || map_get_at(&done, store.handle)) continue;
    map_put_at(&done, store.handle, store.handle);
    Value* apart = array_apart(tree, &accesses, &store);
    if (apart)
      guard = both(guard, apart);
    else
      *why = "an array that its leaves write is not indexed by a multiple of the leaf's number";
  }
  return *why ? NULL : guard;
}
