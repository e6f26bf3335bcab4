// Seeded properties of the folding, range and wrap reasoning, each against brute force.
#include <criterion/criterion.h>

#include "base/arena.h"
#include "ir/stream.h"
#include "support/arithmetic.h"

enum { VARIABLES = 4 };

typedef struct {
  uint64_t seed;
  Values variables; // U32 and U64 in turn
  uint64_t numbers[VARIABLES];
} World;

// A value, and what it comes to without any folding.
typedef struct {
  Value* value;
  uint64_t number;
} Sample;

static World world_of(uint64_t seed) {
  World world = {.seed = seed};
  for (int i = 0; i < VARIABLES; i++) {
    Sort sort = i % 2 ? SORT_U64 : SORT_U32;
    world.numbers[i] = test_random_edge(&world.seed, sort);
    bool is_bounded = test_random_below(&world.seed, 3) == 0;
    uint64_t limit = is_bounded ? world.numbers[i] : sort_maximum(sort);
    LIST_PUSH(&world.variables, value_bounded_variable(sort, limit));
  }
  return world;
}

static uint64_t below(World* world, uint64_t bound) {
  return test_random_below(&world->seed, bound);
}

static uint64_t evaluate(const World* world, const Value* value) {
  return test_evaluate(value, world->variables, world->numbers);
}

static Sample random_number(World* world, Sort sort, int depth);

static Sample combine(Op op, Sample left, Sample right) {
  return (Sample){value_binary(op, left.value, right.value),
                  test_compute(op, left.value->sort, left.number, right.number)};
}

static Sample random_truth(World* world, int depth) {
  Sort sort = below(world, 2) ? SORT_U64 : SORT_U32;
  Op op = (Op)(OP_EQUAL + below(world, 3));
  Sample left = random_number(world, sort, depth);
  Sample truth = combine(op, left, random_number(world, sort, depth));
  return below(world, 3) ? truth : (Sample){value_not(truth.value), !truth.number};
}

static Sample random_number(World* world, Sort sort, int depth) {
  switch (depth <= 0 ? below(world, 2) : below(world, 10)) {
  case 0: {
    uint64_t number = test_random_edge(&world->seed, sort);
    return (Sample){value_constant(sort, number), number};
  }
  case 1: {
    uint64_t which = 2 * below(world, VARIABLES / 2) + (sort == SORT_U64);
    return (Sample){world->variables.items[which], world->numbers[which]};
  }
  case 2:
  case 3: {
    Sample other = below(world, 3)
                       ? random_number(world, sort == SORT_U32 ? SORT_U64 : SORT_U32, depth - 1)
                       : random_truth(world, depth - 1);
    return (Sample){value_convert(other.value, sort), other.number & sort_maximum(sort)};
  }
  case 4: {
    Sample condition = random_truth(world, depth - 2);
    Sample then = random_number(world, sort, depth - 1);
    Sample otherwise = random_number(world, sort, depth - 1);
    return (Sample){value_select(condition.value, then.value, otherwise.value),
                    condition.number ? then.number : otherwise.number};
  }
  default: {
    Op op = (Op)(OP_ADD + below(world, OP_SHIFT_RIGHT - OP_ADD + 1));
    if (op == OP_AND && sort == SORT_U32 && below(world, 2)) op = OP_WRAP;
    Sample left = random_number(world, sort, depth - 1);
    return combine(op, left, random_number(world, sort, depth - 1 - (int)below(world, 4)));
  }
  }
}

Test(ranges, folding_keeps_every_number_within_its_limit) {
  for (uint64_t seed = 0; seed < 60000; seed++) {
    World world = world_of(seed);
    Sample sample = random_number(&world, seed % 2 ? SORT_U64 : SORT_U32, 2 + (int)(seed % 4));
    if (evaluate(&world, sample.value) != sample.number || sample.number > sample.value->limit)
      cr_assert_fail("seed %d", (int)seed);
    if (seed % 1000 == 0) arena_release();
  }
}

// A loop that carries the world's last two variables; the first two are invariant.
static Statement* loop_of(World* world, Values next) {
  Statement* loop = NEW(Statement);
  loop->kind = STATEMENT_LOOP;
  loop->first_id = world->variables.items[2]->id;
  loop->carried = values_of(2, world->variables.items + 2);
  block_add(&loop->body, STATEMENT_YIELD, next);
  return loop;
}

static World unbounded_world(uint64_t seed) {
  World world = world_of(seed);
  FOR_EACH(variable, world.variables) variable->limit = sort_maximum(variable->sort);
  return world;
}

static void take_step(World* world, Values next) {
  uint64_t first = evaluate(world, next.items[0]), second = evaluate(world, next.items[1]);
  world->numbers[2] = first;
  world->numbers[3] = second;
}

static Values random_next(World* world) {
  Values next = {0};
  for (int i = 2; i < VARIABLES; i++) {
    Value* carried = world->variables.items[i];
    Value* stride = below(world, 2)
                        ? random_number(world, carried->sort, 1).value
                        : value_constant(carried->sort, below(world, 2) ? 1 : UINT64_MAX);
    LIST_PUSH(&next, value_binary(OP_ADD, carried, stride));
  }
  return next;
}

Test(ranges, a_stride_is_what_each_step_adds) {
  int moving = 0;
  for (uint64_t seed = 0; seed < 30000; seed++) {
    if (seed % 1000 == 0) arena_release();
    World world = unbounded_world(seed);
    Values next = random_next(&world);
    Induction induction = induction_of(loop_of(&world, next));
    Value* index = random_number(&world, SORT_U32, 3).value;
    const Value* stride = induction_stride(&induction, index);
    if (!stride) continue;
    uint64_t first = evaluate(&world, index), amount = evaluate(&world, stride);
    moving += amount != 0;
    for (uint64_t step = 1; step < 10; step++) {
      take_step(&world, next);
      if (evaluate(&world, index) != (uint32_t)(first + step * amount))
        cr_assert_fail("seed %d", (int)seed);
    }
  }
  cr_expect(moving > 1000, "only %d indices moved", moving);
}

Test(ranges, no_counted_exit_is_taken_before_its_count) {
  int taken = 0;
  for (uint64_t seed = 0; seed < 60000; seed++) {
    if (seed % 1000 == 0) arena_release();
    World world = unbounded_world(seed);
    Values next = random_next(&world);
    Statement* loop = loop_of(&world, next);
    loop->body.count = 0;
    Value* condition = random_truth(&world, (int)(seed % 2)).value;
    block_add(&block_add_guard(&loop->body, condition)->body, STATEMENT_FAIL, (Values){0});
    block_add(&loop->body, STATEMENT_YIELD, next);
    Induction induction = induction_of(loop);
    CountedExits exits = induction_exits(&induction);
    if (!exits.count) continue;
    uint64_t steps = evaluate(&world, exits.items[0].steps), step = 0;
    for (; step < steps && step < 20; step++, take_step(&world, next))
      if (evaluate(&world, condition)) cr_assert_fail("seed %d", (int)seed);
    taken += steps && step == steps && evaluate(&world, condition);
  }
  cr_expect(taken > 200, "only %d exits came when due", taken);
}

// Returns how many steps go by before an index of the stream wraps, up to `most`.
static uint64_t check_stream(const World* world, const Stream* stream, uint64_t true_stride,
                             uint64_t most) {
  uint64_t mask = evaluate(world, stream->mask), room = evaluate(world, stream_room(stream));
  int64_t stride = (int32_t)evaluate(world, stream->stride);
  int64_t start = (int64_t)evaluate(world, stream_start(stream));
  for (uint64_t step = 0; step < most; step++) {
    int64_t low = start + (int64_t)step * stride;
    bool fits = low >= 0 && low + stream->highest - stream->lowest <= (int64_t)mask;
    if (!fits || step == room) {
      cr_assert(!fits && step == room, "room %d, but step %d", (int)room, (int)step);
      return step;
    }
    FOR_EACH(wrap, stream->wraps) {
      uint64_t wrapped = (evaluate(world, wrap->args[0]) + step * true_stride) & mask;
      Value* cell = stream_cell(stream, wrap, stream_start(stream), value_constant(SORT_U64, step));
      if (evaluate(world, cell) != wrapped) cr_assert_fail("wrong cell at step %d", (int)step);
    }
  }
  return most;
}

Test(ranges, a_stream_has_room_until_exactly_its_first_wrap) {
  int wrapped = 0;
  for (uint64_t seed = 0; seed < 8000; seed++) {
    if (seed % 500 == 0) arena_release();
    World world = unbounded_world(seed);
    Value* mask = value_constant(SORT_U32, (1ULL << below(&world, seed % 2 ? 8 : 32)) - 1);
    Value* stride = seed % 3 ? world.variables.items[0]
                             : value_constant(SORT_U32, test_random_edge(&world.seed, SORT_U32));
    Streams streams = {0};
    for (uint64_t count = 1 + below(&world, 4); count > 0; count--) {
      Value* index = value_with_constant(OP_ADD, world.variables.items[2], below(&world, 41) - 20);
      streams_add(&streams, value_binary(OP_WRAP, index, mask), stride);
    }
    FOR_EACH(stream, streams) {
      if (evaluate(&world, stream_is_long(&stream, 1)))
        wrapped += check_stream(&world, &stream, evaluate(&world, stride), 40) < 40;
    }
  }
  cr_expect(wrapped > 2000, "only %d streams wrapped", wrapped);
}
