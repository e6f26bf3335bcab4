// A GPU lane waits hundreds of cycles for each load that it uses, so what counts is how many are
// under way at once. Loads from an array that the loop doesn't write can all be made up front.
#include "passes/vectorize/widen.h"

#include "base/arena.h"

enum { WIDE = 4, WORDS_IN_FLIGHT = 32, MOST_STEPS = 8, MOST_OPERATIONS = 1500 };

typedef struct {
  Statement* statement;
  Value* base;
  int64_t offset;
  bool is_taken;
} Load;
typedef LIST(Load) Loads;

static bool can_move(const Stretch* stretch, const Statement* statement, Induction* induction) {
  if (statement->kind != STATEMENT_LOAD) return false;
  Value* pointer = statement->args.items[0];
  return values_find(stretch->written, pointer_block(pointer)) < 0 &&
         induction_stride(induction, pointer);
}

static int steps_at_a_time(Stretch* stretch) {
  int words = 0, operations = block_operations(stretch->loop->body), steps = MOST_STEPS;
  FOR_EACH(statement, stretch->loop->body)
  words += can_move(stretch, statement, &stretch->induction);
  while (steps > 1 && (steps * words > WORDS_IN_FLIGHT || steps * operations > MOST_OPERATIONS))
    steps /= 2;
  return words ? steps : 0;
}

static bool has_load(Loads loads, const Value* base, int64_t offset) {
  FOR_EACH(load, loads) {
    if (load.base == base && load.offset == offset) return true;
  }
  return false;
}

// Whether `first` opens four cells in a row, counted from the lowest that is loaded near it.
static bool opens_window(Loads loads, const Load* first) {
  int64_t lowest = first->offset;
  FOR_EACH(load, loads) {
    if (load.base == first->base && load.offset < lowest) lowest = load.offset;
  }
  bool is_whole = first->base->sort == SORT_CELLS32 && (first->offset - lowest) % WIDE == 0;
  for (int i = 1; is_whole && i < WIDE; i++)
    is_whole = has_load(loads, first->base, first->offset + i);
  return is_whole;
}

// The heap starts on a boundary of 16 bytes or more, and a location counts words of two cells.
static Value* is_aligned(const Statement* loop, Value* pointer) {
  Map at_start = {0};
  map_put_at(&at_start, loop->counter, loop->start);
  pointer = value_substitute(pointer, &at_start);
  Value* cell = value_with_constant(OP_SHIFT_LEFT, pointer_block(pointer)->args[0], 1);
  if (pointer->op == OP_ADVANCE) cell = value_binary(OP_ADD, cell, pointer->args[1]);
  uint64_t offset = 0;
  cell = value_split_offset(cell, &offset);
  cell = value_with_constant(OP_ADD, cell, offset % WIDE);
  return value_with_constant(OP_EQUAL, value_with_constant(OP_AND, cell, WIDE - 1), 0);
}

typedef struct {
  Statement* loop;
  Induction induction;
  Loads loads;
  Block front;
  Map lanes; // a loaded value -> its lane of a wide load
  Values requirements;
} Widening;

static void require(Widening* widening, Value* condition) {
  if (values_find(widening->requirements, condition) < 0)
    LIST_PUSH(&widening->requirements, condition);
}

static void take_window(Widening* widening, const Load* first) {
  Value* pointer = first->statement->args.items[0];
  Value* moved = value_with_constant(OP_MULTIPLY, induction_stride(&widening->induction, pointer),
                                     (uint64_t)widening->loop->stride);
  Value* stays_aligned =
      value_with_constant(OP_EQUAL, value_with_constant(OP_AND, moved, WIDE - 1), 0);
  if (value_is(stays_aligned, false)) return;
  require(widening, stays_aligned);
  require(widening, is_aligned(widening->loop, pointer));
  Value* window = value_vector_variable(SORT_U32, WIDE);
  block_add(&widening->front, STATEMENT_LOAD, VALUES(pointer))->results = VALUES(window);
  for (int i = 0; i < widening->loads.count; i++) {
    Load* load = &widening->loads.items[i];
    int64_t lane = load->offset - first->offset;
    if (load->base != first->base || lane < 0 || lane >= WIDE) continue;
    load->is_taken = true;
    map_put_at(&widening->lanes, load->statement->results.items[0],
               value_make((Value){.op = OP_LANE, .sort = SORT_U32, .constant = (uint64_t)lane}, 1,
                          &window));
  }
}

static void move_loads(const Stretch* stretch, Widening* widening) {
  Statement* loop = widening->loop;
  Block rest = {0};
  FOR_EACH(statement, loop->body) {
    if (!can_move(stretch, statement, &widening->induction)) {
      LIST_PUSH(&rest, statement);
      continue;
    }
    uint64_t offset = 0;
    Value* base = value_split_offset(statement->args.items[0], &offset);
    LIST_PUSH(&widening->loads, (Load){statement, base, (int64_t)offset, false});
  }
  for (int i = 0; i < widening->loads.count; i++) {
    const Load* load = &widening->loads.items[i];
    if (!load->is_taken && opens_window(widening->loads, load)) take_window(widening, load);
  }
  FOR_EACH(load, widening->loads) {
    if (!load.is_taken) LIST_PUSH(&widening->front, load.statement);
  }
  Values next = {0};
  loop->body = widening->front;
  block_copy(&loop->body, rest, &widening->lanes, &next);
  block_add(&loop->body, STATEMENT_YIELD, next);
}

bool widen_loads(Stretch* stretch) {
  int steps = steps_at_a_time(stretch);
  if (!steps) return false;
  Block lead = {0};
  Statement* loop =
      stretch_add_loop(stretch, &lead, stretch->loop->args, stretch->loop->start, steps);
  loop->pragma = "#pragma unroll 1";
  Values carried = loop->carried;
  for (int step = 0; step < steps; step++)
    carried = stretch_add_step(stretch, &loop->body,
                               value_with_constant(OP_ADD, loop->counter, (uint64_t)step), carried);
  loop_finish(loop, carried);
  // Only the counter counts here: a carried value's stride would be that of several steps.
  Widening widening = {.loop = loop, .induction = {.loop = loop}};
  map_put_at(&widening.induction.strides, loop->counter, value_constant(SORT_U64, 1));
  move_loads(stretch, &widening);
  block_add(&lead, STATEMENT_YIELD, loop->results);

  Value* is_safe = stretch_is_disjoint(stretch);
  FOR_EACH(requirement, widening.requirements) is_safe = value_binary(OP_AND, is_safe, requirement);
  stretch_lead_with(stretch, is_safe, lead);
  return true;
}
