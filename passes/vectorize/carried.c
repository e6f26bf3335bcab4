#include "passes/vectorize/carried.h"

#include <string.h>

#include "base/arena.h"

enum { MOST_CARRIED = 64, LONGEST_PERIOD = 16, LONGEST_MEMORY = 8 };

typedef uint64_t Set; // of carried values, by position

typedef struct {
  const Statement* loop;
  Map definers; // variable -> the statement that gives it
  Map sets;     // value -> Set*
} Dependence;

static void note_definer(Statement* statement, void* definers) {
  FOR_EACH(result, statement->results) map_put_at(definers, result, statement);
}

static Set sources_of(Dependence* dependence, Value* value);

static Set sources_of_all(Dependence* dependence, Values values) {
  Set sources = 0;
  FOR_EACH(value, values) sources |= sources_of(dependence, value);
  return sources;
}

static Set sources_of(Dependence* dependence, Value* value) {
  Set* sources = map_get_at(&dependence->sets, value);
  if (sources) return *sources;
  sources = NEW(Set);
  map_put_at(&dependence->sets, value, sources);
  int position = values_find(dependence->loop->carried, value);
  if (position >= 0) *sources = 1ULL << position;
  *sources |= sources_of_all(dependence, (Values){.items = value->args, .count = value->arg_count});
  const Statement* definer = map_get_at(&dependence->definers, value);
  if (!definer) return *sources;
  *sources |= sources_of_all(dependence, definer->args);
  if (definer->kind == STATEMENT_IF) {
    int result = values_find(definer->results, value);
    *sources |= sources_of(dependence, LIST_LAST(definer->body)->args.items[result]);
    *sources |= sources_of(dependence, LIST_LAST(definer->otherwise)->args.items[result]);
  }
  return *sources;
}

// What each value depends on one step earlier than `sets` says.
static void step_back(Set* sets, const Set* direct, int count) {
  for (int i = 0; i < count; i++) {
    Set earlier = 0;
    for (int j = 0; j < count; j++)
      if (sets[i] >> j & 1) earlier |= direct[j];
    sets[i] = earlier;
  }
}

// Whether `next` is `own` combined, by one associative operation, with values that don't use it.
static bool reduces(Dependence* dependence, Value* own, Value* next, Op op) {
  if (next == own) return true;
  bool is_minimum = next->op == OP_SELECT && op == OP_SELECT && next->args[0]->op == OP_LESS;
  if (is_minimum) {
    Value* const* sides = next->args[0]->args;
    int other = next->args[1] == own ? 2 : 1;
    return next->args[3 - other] == own && !sources_of(dependence, next->args[other]) &&
           (sides[0] == own || sides[1] == own) && sides[sides[0] == own] == next->args[other];
  }
  bool associates =
      op == OP_ADD || op == OP_MULTIPLY || op == OP_AND || op == OP_OR || op == OP_XOR;
  if (next->op != op || !associates) return false;
  Set self = sources_of(dependence, own);
  bool left = sources_of(dependence, next->args[0]) & self;
  bool right = sources_of(dependence, next->args[1]) & self;
  return left != right && reduces(dependence, own, next->args[right], op);
}

static void find_accumulators(Carried* carried, const Set* direct, int count, Set* accumulators) {
  Set sets[MOST_CARRIED];
  memcpy(sets, direct, (size_t)count * sizeof(Set));
  for (int steps = 0; steps < count; steps++, step_back(sets, direct, count))
    for (int i = 0; i < count; i++) *accumulators |= sets[i] & 1ULL << i;
  for (int i = 0; i < count; i++) carried->accumulates[i] = *accumulators >> i & 1;
  carried->accumulator_count = __builtin_popcountll(*accumulators);
}

static void find_period_and_memory(Carried* carried, const Set* direct, int count,
                                   Set accumulators) {
  Set sets[MOST_CARRIED];
  memcpy(sets, direct, (size_t)count * sizeof(Set));
  carried->memory = carried->accumulator_count == count ? 0 : -1;
  for (int steps = 1; steps <= LONGEST_PERIOD; steps++, step_back(sets, direct, count)) {
    bool are_back = true, have_forgotten = true;
    for (int i = 0; i < count; i++) {
      if (carried->accumulates[i])
        are_back &= (sets[i] & accumulators) == 1ULL << i;
      else
        have_forgotten &= !sets[i];
    }
    if (are_back && !carried->period) carried->period = steps;
    if (have_forgotten && carried->memory < 0 && steps <= LONGEST_MEMORY) carried->memory = steps;
  }
}

Carried carried_of(const Stretch* stretch) {
  const Statement* loop = stretch->loop;
  int count = loop->carried.count;
  Carried carried = {.accumulates = NEW_ARRAY(bool, count), .memory = -1};
  if (count > MOST_CARRIED) return carried;
  Dependence dependence = {.loop = loop};
  block_walk(loop->body, note_definer, &dependence.definers);
  Values next = LIST_LAST(loop->body)->args;
  Set direct[MOST_CARRIED], accumulators = 0;
  for (int i = 0; i < count; i++) direct[i] = sources_of(&dependence, next.items[i]);
  find_accumulators(&carried, direct, count, &accumulators);
  find_period_and_memory(&carried, direct, count, accumulators);
  carried.only_reduces = carried.memory >= 0 && carried.period == 1;
  for (int i = 0; i < count; i++) {
    Value* own = loop->carried.items[i];
    if (carried.accumulates[i])
      carried.only_reduces &=
          own->sort != SORT_F32 && reduces(&dependence, own, next.items[i], next.items[i]->op);
  }
  return carried;
}
