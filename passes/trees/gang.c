// Chooses what the lanes run, and how many of them there are.
#include "passes/trees/gang.h"

#include <math.h>

#include "base/arena.h"
#include "ir/fork_cells.h"
#include "passes/trees/compose.h"
#include "passes/trees/prepare.h"

// The first two are runtime-patches/trees/gang.h's too.
enum { MOST_MEMBERS = 32, MOST_SLOTS = 64, MOST_UNROLLED_SIZE = 120, LONG_LEAF_CYCLES = 50 };

static const double LEAST_GAIN = 1.3, WIDER_GAIN = 1.08;

// Cycles that each leaf costs besides its own code: as flat C, in a gang, and in a lane's subtree.
static const double FLAT_CYCLES = 2, MEMBER_CYCLES = 8, LANE_CALL_CYCLES = 12;
static const double WORD_CYCLES = 1.5, MASKED_SLOWDOWN = 3;

enum { ACCESSES = EFFECT_READS | EFFECT_WRITES };

// Neighbouring leaves mostly get neighbouring numbers, by `2 * id + 1` or `id + (1 << below)`.
static Shape parameter_shape(const ForkTree* tree, int parameter) {
  if (tree->roles[parameter] != TREE_VARYING) return SHAPE_UNIFORM;
  Map lowest = {0};
  Value* depth = tree->parameters.items[tree->depth];
  map_put_at(&lowest, depth, value_constant(depth->sort, 1));
  Value* gap = value_binary(OP_SUBTRACT, tree->children[1].items[parameter],
                            tree->children[0].items[parameter]);
  return value_is(value_substitute(gap, &lowest), 1) ? SHAPE_RISING : SHAPE_SCATTERED;
}

// A member is some node's child, so it holds no more than the children get.
static Values member_parameters(const ForkTree* tree) {
  Values parameters = {0};
  for (int i = 0; i < tree->parameters.count; i++) {
    bool is_narrow = tree->roles[i] == TREE_VARYING;
    for (int child = 0; child < tree->fanout; child++)
      is_narrow &= tree->children[child].items[i]->limit <= UINT32_MAX;
    LIST_PUSH(&parameters, value_variable(is_narrow ? SORT_U32 : tree->parameters.items[i]->sort));
  }
  return parameters;
}

static LaneCode lane_code(const ForkTree* tree, const Flow* flow) {
  Shape* shapes = NEW_ARRAY(Shape, flow->parameters.count);
  for (int i = 0; i < flow->parameters.count; i++)
    shapes[i] = i < tree->parameters.count ? parameter_shape(tree, i) : SHAPE_SCATTERED;
  return (LaneCode){flow, shapes_of(flow, shapes), 1};
}

static Flow* prepared_part(const ForkTree* tree, const Flow* part, bool may_give_up) {
  Flow* flow = compose_new(tree->definition, member_parameters(tree), part->result_count);
  for (int i = tree->parameters.count; i < part->parameters.count; i++)
    LIST_PUSH(&flow->parameters, value_like(part->parameters.items[i]));
  Values words = compose_inline(&flow->body, part, flow->parameters);
  block_add(&flow->body, STATEMENT_RETURN, words);
  prepare_for_lanes(flow, tree, may_give_up);
  return flow;
}

// How many of the flow's statements lanes can run. The last one is left for the tail.
static int count_lane_statements(const Flow* flow, const char** obstacle) {
  int count = 0;
  while (count < flow->body.count - 1 && !(*obstacle = lanes_obstacle(flow->body.items[count])))
    count++;
  return count;
}

static unsigned effects_before(const Flow* flow, int count) {
  return block_effects((Block){flow->body.items, count, 0});
}

static bool has_obstacle(const Flow* flow) {
  const char* obstacle = NULL;
  count_lane_statements(flow, &obstacle);
  return obstacle != NULL;
}

static bool is_plain_arithmetic(const LaneCode* code) {
  return !has_obstacle(code->flow) &&
         !(block_effects(code->flow->body) & ~(unsigned)EFFECT_FAILS) &&
         !shapes_idle_in_loops(code->shapes, code->flow->body);
}

// A guard that no array that is read is one that is written; NULL if some is.
static Value* reads_apart_from_writes(const ForkTree* tree) {
  if (tree->touches_other_blocks) return NULL;
  Value* guard = value_constant(SORT_BOOL, true);
  for (int read = 0; read < tree->parameters.count; read++) {
    for (int written = 0; written < tree->parameters.count; written++) {
      if (!(tree->block_effects[read] & EFFECT_READS) ||
          !(tree->block_effects[written] & EFFECT_WRITES))
        continue;
      Value* is_same = value_binary(OP_EQUAL, value_location(tree->parameters.items[read]),
                                    value_location(tree->parameters.items[written]));
      guard = value_binary(OP_AND, guard, value_not(is_same));
    }
  }
  return value_is(guard, false) ? NULL : guard;
}

// The lanes' loads and stores come before the tails and joins of earlier leaves, and mixed with
// each other's.
static const char* check_memory(Gang* gang, unsigned effects, bool may_idle) {
  const ForkTree* tree = gang->tree;
  if (!(effects & ACCESSES) || !((tree->leaf_effects | tree->join_effects) & EFFECT_WRITES))
    return NULL;
  Value* unwritten = effects & EFFECT_WRITES ? NULL : reads_apart_from_writes(tree);
  if (unwritten) {
    gang->guard = unwritten;
    return NULL;
  }
  if (tree->join_effects & ACCESSES) return "its joins use memory that its leaves use too";
  if ((effects & EFFECT_WRITES) && may_idle && (tree->leaf_effects & EFFECT_FAILS))
    return "its leaves write arrays, take different paths and may overflow a Nat";
  const char* why = NULL;
  Value* guard = fork_leaves_apart(tree, &why);
  if (guard) gang->guard = guard;
  return guard ? NULL : why;
}

// Without a proof, the tail starts at the first store or load, and so keeps their order.
static int cut_for_memory(Gang* gang, const LaneCode* leaf, int count, const char** obstacle) {
  bool may_idle = shapes_idle_in_loops(leaf->shapes, leaf->flow->body);
  const char* why = check_memory(gang, effects_before(leaf->flow, count), may_idle);
  if (!why) return count;
  *obstacle = why;
  while (effects_before(leaf->flow, count) & EFFECT_WRITES) count--;
  if (!check_memory(gang, effects_before(leaf->flow, count), may_idle)) return count;
  while (effects_before(leaf->flow, count) & EFFECT_READS) count--;
  return count;
}

typedef struct {
  LaneCode leaf, node; // what lanes run of each; `node` has no flow if they run only leaves
  double scalar_rest;  // cycles of each leaf that stay scalar
  double handover;     // and those that a gang adds to them
  int size;            // of the lanes' code for one register
  int unrolled_leaves;
} Work;

// For one leaf, and for a whole gang.
static Cycles cycles_of(Work work, int registers, int members) {
  work.leaf.registers = work.node.registers = registers;
  Cycles cycles = cost_of_flow(&work.leaf);
  cycles.scalar += FLAT_CYCLES + work.scalar_rest;
  if (!work.node.flow) {
    cycles.gang += members * (work.handover + work.scalar_rest);
    return cycles;
  }
  Cycles node = cost_of_flow(&work.node);
  return (Cycles){cycles.scalar + node.scalar,
                  cycles.gang + node.gang + LANE_CALL_CYCLES / work.unrolled_leaves};
}

// Returns the gain.
static double choose_width(Gang* gang, Work work, int most_size) {
  double best = 0;
  int fanout = gang->tree->fanout;
  for (int levels = 1, members = fanout; members <= MOST_MEMBERS; levels++, members *= fanout) {
    int registers = (members + VECTOR_LANES - 1) / VECTOR_LANES;
    int size = GANG_LEAST_SIZE + work.size * registers;
    Cycles cycles = cycles_of(work, registers, members);
    double gain = members * cycles.scalar / cycles.gang;
    if (registers > gang->code.registers && best && (gain < best * WIDER_GAIN || size > most_size))
      continue;
    best = gain;
    gang->levels = levels;
    gang->members = members;
    gang->code.registers = registers;
    gang->size = size;
    gang->has_long_leaves = cycles.scalar >= LONG_LEAF_CYCLES;
    double least_members = fmax(2, members * LEAST_GAIN / gain);
    gang->least_depth = (int)fmin(levels, ceil(log(least_members) / log(fanout)));
  }
  return best;
}

static Flow* passing_words_on(const ForkTree* tree, const Flow* lanes) {
  Flow* tail = compose_new(tree->definition, member_parameters(tree), tree->word_count);
  Values words = {0};
  FOR_EACH(word, LIST_LAST(lanes->body)->args) {
    LIST_PUSH(&words, value_variable(word->sort));
    LIST_PUSH(&tail->parameters, LIST_LAST(words));
  }
  block_add(&tail->body, STATEMENT_RETURN, words);
  return tail;
}

// Lanes that never wait for each other need not be neighbours, so each can take a subtree.
static bool plan_subtrees(Gang* gang, Work* work, const char* prefix) {
  const ForkTree* tree = gang->tree;
  LaneCode join = lane_code(tree, prepared_part(tree, tree->join, true));
  LaneCode descend = lane_code(tree, prepared_part(tree, tree->descend, true));
  if (!is_plain_arithmetic(&work->leaf) || !is_plain_arithmetic(&join) ||
      !is_plain_arithmetic(&descend))
    return false;
  int unrolled = block_has(tree->leaf->body, STATEMENT_LOOP)
                     ? 0
                     : compose_levels_within(tree, MOST_UNROLLED_SIZE);
  Flow* flow =
      compose_subtree(tree, member_parameters(tree), unrolled, string_format("%slanes", prefix));
  prepare_for_lanes(flow, tree, true);
  if (LIST_LAST(flow->body)->kind != STATEMENT_RETURN) return false;
  gang->code = lane_code(tree, flow);
  gang->tail = passing_words_on(tree, flow);
  gang->runs_subtrees = true;
  work->node = join;
  work->unrolled_leaves = (int)pow(tree->fanout, unrolled);
  return true;
}

// A gang's copy of an array loop keeps its masks, which other passes take out of the original.
static void add_scalar_part(Work* work, const ForkTree* tree, const Flow* part) {
  LaneCode code = lane_code(tree, part);
  double cycles = cost_of_flow(&code).scalar;
  work->scalar_rest += cycles;
  if (block_has(part->body, STATEMENT_LOOP) && (block_effects(part->body) & ACCESSES))
    work->handover += MASKED_SLOWDOWN * cycles;
}

// Returns why lanes don't run all of the leaf, or NULL.
static const char* plan_leaves(Gang* gang, Work* work, Flow* leaf) {
  const ForkTree* tree = gang->tree;
  const char* obstacle = NULL;
  int count = count_lane_statements(leaf, &obstacle);
  if (obstacle) obstacle = string_format("they %s", obstacle);
  count = cut_for_memory(gang, &work->leaf, count, &obstacle);
  gang->tail = split_off_tail(leaf, count, work->leaf.shapes);
  gang->code = work->leaf;
  gang->is_impatient = !(block_effects(leaf->body) & EFFECT_WRITES) &&
                       ((tree->leaf_effects | tree->join_effects) & EFFECT_FAILS) &&
                       shapes_idle_in_loops(work->leaf.shapes, leaf->body);
  work->handover = MEMBER_CYCLES + WORD_CYCLES * leaf->result_count;
  add_scalar_part(work, tree, gang->tail);
  add_scalar_part(work, tree, tree->join);
  return obstacle;
}

static int count_varying(const ForkTree* tree) {
  int count = 0;
  for (int i = 0; i < tree->parameters.count; i++) count += tree->roles[i] == TREE_VARYING;
  return count;
}

static const char* plan_gang(Gang* gang, const char* prefix, int most_size) {
  const ForkTree* tree = gang->tree;
  if (tree->fanout > MOST_MEMBERS) return "it forks into more calls than a gang has lanes";
  Flow* leaf = prepared_part(tree, tree->leaf, true);
  if (has_obstacle(leaf)) leaf = prepared_part(tree, tree->leaf, false);
  Work work = {.leaf = lane_code(tree, leaf)};
  const char* obstacle = plan_subtrees(gang, &work, prefix) ? NULL : plan_leaves(gang, &work, leaf);
  if (count_varying(tree) > MOST_SLOTS || gang->code.flow->result_count > MOST_SLOTS ||
      tree->word_count > MOST_SLOTS)
    return "its leaves take or return too many words";
  work.size = block_size(gang->code.flow->body);
  if (choose_width(gang, work, most_size) >= LEAST_GAIN) return NULL;
  return obstacle ? obstacle
                  : "too little of their work is arithmetic that vectors do faster; libm calls, "
                    "scattered cells and Nat division cost as much in lanes";
}

Gang* gang_of(const ForkTree* tree, const char* prefix, int most_size, const char** why) {
  Gang* gang = NEW(Gang);
  gang->tree = tree;
  gang->guard = value_constant(SORT_BOOL, true);
  *why = plan_gang(gang, prefix, most_size);
  return *why ? NULL : gang;
}
