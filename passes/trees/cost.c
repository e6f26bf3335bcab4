// A step of a loop takes as long as its instructions need to issue, or as the longest chain from
// one step to the next, whichever is more. More vectors in flight share that chain's time.
#include "passes/trees/cost.h"

#include <math.h>

#include "base/arena.h"
#include "base/text.h"

enum {
  SCALARS_PER_CYCLE = 4,
  VECTORS_PER_CYCLE = 3,
  FREE_REGISTERS = 12,
  ASSUMED_STEPS = 64,
  CHAIN_STEPS = 4, // simulated to find the chain
};

typedef struct {
  double scalar, vector; // instructions, or their worth in issue slots
  double latency;
} Price;

static const Price FREE = {0, 0, 0}, SIMPLE = {1, 1, 1}, LIBM = {80, 520, 40},
                   CACHE_MISS = {16, 0, 0};

static bool is_exact_in_vectors(const char* name) {
  static const char* const NAMES[] = {"sqrt", "fabs", "floor", "ceil", "trunc", "f32_to_u32"};
  for (int i = 0; i < COUNT_OF(NAMES); i++)
    if (string_is(name, NAMES[i])) return true;
  return false;
}

bool is_done_by_lane(const Value* value) {
  switch (value->op) {
  case OP_CALL: return !is_exact_in_vectors(value->name);
  case OP_DIVIDE:
  case OP_REMAINDER: return value->sort == SORT_U64;
  case OP_SIGN_EXTEND:
  case OP_TABLE:
  case OP_LOCATION:
  case OP_MASK: return true;
  case OP_LESS:
  case OP_LESS_EQUAL: return value->args[0]->sort == SORT_BOOL;
  default: return value->sort == SORT_BOOL && value->op >= OP_ADD && value->op < OP_AND;
  }
}

static Price price_of_call(const Value* value) {
  if (is_done_by_lane(value)) return value->sort == SORT_F32 ? LIBM : (Price){4, 24, 8};
  if (string_is(value->name, "sqrt")) return (Price){20, 18, 15};
  if (string_is(value->name, "f32_to_u32")) return (Price){6, 9, 10};
  return string_is(value->name, "fabs") ? SIMPLE : (Price){12, 1, 4};
}

static Price price_of_division(const Value* value) {
  if (value->sort == SORT_F32) return (Price){14, 12, 11};
  const Value* divisor = value->args[1];
  if (value->sort == SORT_U64)
    return divisor->op == OP_CONSTANT ? (Price){4, 40, 12} : (Price){28, 190, 20};
  if (divisor->op != OP_CONSTANT) return (Price){24, 45, 14};
  return divisor->constant & (divisor->constant - 1) ? (Price){3, 7, 8} : SIMPLE;
}

static Price price_of(const Value* value) {
  if (!value->arg_count || value->op == OP_BITS || value->sort > SORT_F32) return FREE;
  bool is_wide = value->sort == SORT_U64 || value->args[0]->sort == SORT_U64;
  switch (value->op) {
  case OP_CALL: return price_of_call(value);
  case OP_DIVIDE:
  case OP_REMAINDER: return price_of_division(value);
  case OP_CONVERT:
    if (value->sort == SORT_F32) return is_wide ? (Price){4, 40, 12} : (Price){2, 4, 8};
    return value->args[0]->sort == SORT_BOOL ? SIMPLE : (Price){0, 1, 0};
  case OP_MULTIPLY:
    if (is_wide) return (Price){1, 14, 6};
    return (Price){value->sort == SORT_F32 ? 1.5 : 2, 1.5, 4};
  case OP_LESS:
  case OP_SELECT: return (Price){1.5, is_wide ? 5 : 2, 2};
  default: break;
  }
  if (is_done_by_lane(value)) return (Price){2, 24, 8};
  if (value->args[0]->sort == SORT_F32) return (Price){1.5, 1, 3};
  return (Price){1, is_wide ? 2 : 1, 1};
}

double cost_of_operation(const Value* value) { return price_of(value).vector; }

// The instructions of one run through a block, without the loops in it.
typedef struct {
  const LaneCode* code;
  const Statement* loop; // whose invariant values cost nothing; may be NULL
  Map seen;
  double scalar, vector, uniform;
  double scalar_share, gang_share; // how often the arm at hand runs
  Cycles loops;                    // of those loops
  bool scatters, is_linear;
} Tally;

static void add_price(Tally* tally, Price price, bool varies) {
  tally->scalar += price.scalar * tally->scalar_share;
  if (varies)
    tally->vector += price.vector * tally->gang_share;
  else
    tally->uniform += price.scalar * tally->gang_share;
}

static void tally_value(Value* value, void* context) {
  Tally* tally = context;
  if (!value->newest || (tally->loop && loop_is_invariant(tally->loop, value))) return;
  add_price(tally, price_of(value), shapes_vary(tally->code->shapes, value));
  bool is_polynomial = value->op <= OP_MULTIPLY || value->op == OP_CONVERT ||
                       value->op == OP_EQUAL || value->op == OP_NOT ||
                       (value->op == OP_SHIFT_LEFT && !value->args[1]->newest);
  tally->is_linear &= is_polynomial && value->sort != SORT_F32;
}

static void tally_access(Tally* tally, const Statement* access) {
  Shapes* shapes = tally->code->shapes;
  Value* index = shapes_cell_index(shapes, access->args.items[0]);
  Shape shape = shape_of(shapes, access->args.items[0]);
  bool is_near = index && shape != SHAPE_SCATTERED;
  double scattered = access->kind == STATEMENT_LOAD && index ? 24 : 48;
  add_price(tally, (Price){1.5, is_near ? 8 : scattered, 0}, shape != SHAPE_UNIFORM);
  // Where the next leaf takes the next cell, a leaf's next step is far away. Lanes share the miss.
  if (tally->loop && is_near && shape == SHAPE_RISING) add_price(tally, CACHE_MISS, false);
  tally->scatters |= shape == SHAPE_SCATTERED;
  tally->is_linear = false;
}

static Cycles cost_of_loop(const LaneCode* code, const Statement* loop);
static void tally_block(Tally* tally, Block block);

// A leaf takes one arm, and a gang may take both. An arm that leaves is taken once, if at all.
static void tally_if(Tally* tally, const Statement* branch) {
  bool varies = shapes_vary(tally->code->shapes, branch->args.items[0]);
  add_price(tally, (Price){1, 2 + branch->results.count, 0}, varies);
  double scalar_share = tally->scalar_share, gang_share = tally->gang_share;
  for (int side = 0; side < 2; side++) {
    Block arm = side ? branch->otherwise : branch->body,
          other = side ? branch->body : branch->otherwise;
    if (arm.count && LIST_LAST(arm)->kind == STATEMENT_FAIL) continue;
    bool repeats = tally->loop && block_falls_through(tally->loop->body);
    double share = !block_falls_through(arm) && repeats     ? 1.0 / ASSUMED_STEPS
                   : !block_falls_through(other) && repeats ? 1
                                                            : 0.5;
    if (other.count && LIST_LAST(other)->kind == STATEMENT_FAIL) share = 1;
    tally->scalar_share = scalar_share * share;
    tally->gang_share = gang_share * (varies ? fmin(1, share * VECTOR_LANES) : share);
    tally_block(tally, arm);
  }
  tally->scalar_share = scalar_share;
  tally->gang_share = gang_share;
}

static void tally_block(Tally* tally, Block block) {
  FOR_EACH(statement, block) {
    bool varies = false;
    FOR_EACH(value, statement->args) {
      value_walk(value, &tally->seen, tally_value, tally);
      varies |= shapes_vary(tally->code->shapes, value);
    }
    if (statement->kind == STATEMENT_LOAD || statement->kind == STATEMENT_STORE) {
      tally_access(tally, statement);
    } else if (statement->kind == STATEMENT_CALL) {
      add_price(tally, (Price){8, 80, 0}, varies);
      tally->is_linear = false;
    } else if (statement->kind == STATEMENT_IF) {
      tally_if(tally, statement);
    } else if (statement->kind == STATEMENT_LOOP) {
      Cycles loop = cost_of_loop(tally->code, statement);
      tally->loops.scalar += loop.scalar * tally->scalar_share;
      tally->loops.gang += loop.gang * tally->gang_share;
      tally->is_linear = false;
    }
  }
}

static Tally tally_of(const LaneCode* code, Block block, const Statement* loop) {
  Tally tally = {.code = code, .loop = loop, .scalar_share = 1, .gang_share = 1, .is_linear = true};
  tally_block(&tally, block);
  return tally;
}

// When each value of a step is ready, in cycles. Only what hangs on a carried value has a time.
static int ready_time(Map* times, Value* value) {
  void* known = map_get_at(times, value);
  if (known) return (int)(intptr_t)known - 1;
  int time = 0;
  for (int i = 0; i < value->arg_count; i++) {
    int operand = ready_time(times, value->args[i]);
    if (operand > time) time = operand;
  }
  if (time) time += (int)price_of(value).latency;
  map_put_at(times, value, (void*)(intptr_t)(time + 1));
  return time;
}

static int latest_of(Map* times, Values values, int latest) {
  FOR_EACH(value, values) latest = (int)fmax(latest, ready_time(times, value));
  return latest;
}

static int time_block(Map* times, Block block) {
  int latest = 0;
  FOR_EACH(statement, block) {
    latest = latest_of(times, statement->args, 0);
    if (statement->kind == STATEMENT_IF)
      latest =
          (int)fmax(time_block(times, statement->body), time_block(times, statement->otherwise));
    int delay = statement->kind == STATEMENT_IF ? 2 : 6;
    FOR_EACH(result, statement->results)
    map_put_at(times, result, (void*)(intptr_t)(latest ? latest + delay + 1 : 1));
  }
  return latest;
}

static double chain_of(const Statement* loop) {
  if (!block_falls_through(loop->body)) return 0;
  int* ready = NEW_ARRAY(int, loop->carried.count);
  int finished[CHAIN_STEPS] = {0};
  for (int step = 0; step < CHAIN_STEPS; step++) {
    Map times = {0};
    for (int i = 0; i < loop->carried.count; i++)
      map_put_at(&times, loop->carried.items[i], (void*)(intptr_t)(step ? ready[i] + 1 : 2));
    finished[step] = time_block(&times, loop->body);
    for (int i = 0; i < loop->carried.count; i++)
      ready[i] = ready_time(&times, LIST_LAST(loop->body)->args.items[i]);
  }
  return (finished[CHAIN_STEPS - 1] - finished[CHAIN_STEPS - 3]) / 2.0;
}

static double gang_cycles(const Tally* tally) {
  return tally->vector * tally->code->registers / VECTORS_PER_CYCLE +
         tally->uniform / SCALARS_PER_CYCLE;
}

static Cycles cost_of_tallied_step(Tally* tally) {
  const LaneCode* code = tally->code;
  double chain = chain_of(tally->loop);
  int held = 0;
  FOR_EACH(carried, tally->loop->carried) held += shapes_vary(code->shapes, carried);
  if (shapes_diverge(code->shapes, tally->loop)) {
    held += 1 + tally->loop->results.count;
    tally->vector += 2 + tally->loop->results.count;
  }
  double spills = fmax(0, held * code->registers - FREE_REGISTERS);
  double scalar = fmax(tally->scalar / SCALARS_PER_CYCLE, chain);
  // A leaf that walks along its own cells with a short chain may be vectorized as it is.
  if (tally->scatters && chain <= 4) scalar /= 3;
  // And clang solves a sum of polynomials without running it.
  if (tally->is_linear && chain <= 1 && chain > 0) scalar = 0;
  return (Cycles){scalar, fmax(gang_cycles(tally) + spills / 2, chain * 1.25)};
}

Cycles cost_of_step(const LaneCode* code, const Statement* loop) {
  Tally tally = tally_of(code, loop->body, loop);
  return cost_of_tallied_step(&tally);
}

static double steps_of(const Statement* loop) {
  if (!block_falls_through(loop->body)) return 1;
  for (int i = 0; i < loop->carried.count; i++) {
    Value *carried = loop->carried.items[i], *first = loop->args.items[i];
    if (first->op == OP_CONSTANT && first->sort != SORT_F32 && first->constant > 0 &&
        LIST_LAST(loop->body)->args.items[i] == value_with_constant(OP_SUBTRACT, carried, 1))
      return (double)first->constant;
  }
  return ASSUMED_STEPS;
}

static Cycles cost_of_loop(const LaneCode* code, const Statement* loop) {
  Tally tally = tally_of(code, loop->body, loop);
  Cycles step = cost_of_tallied_step(&tally);
  double steps = steps_of(loop);
  // A gang waits for its slowest lane, and a wider one has a slower one.
  bool waits = shapes_diverge(code->shapes, loop) && steps > 1;
  double wait = waits ? 1.3 + 0.1 * code->registers : 1;
  return (Cycles){steps * (step.scalar + tally.loops.scalar),
                  steps * wait * (step.gang + tally.loops.gang)};
}

Cycles cost_of_flow(const LaneCode* code) {
  Tally tally = tally_of(code, code->flow->body, NULL);
  // Code that doesn't loop is mostly chains, which a second vector overlaps.
  double overlap = 1 + 0.5 / code->registers;
  return (Cycles){tally.scalar / VECTORS_PER_CYCLE + tally.loops.scalar,
                  gang_cycles(&tally) * overlap + tally.loops.gang};
}
