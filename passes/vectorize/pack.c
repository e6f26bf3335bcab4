// A lane does exactly what its accumulator did, in the same order, so no float is reassociated.
// Rotating accumulators become independent once a whole turn of steps is taken at a time.
#include "passes/vectorize/pack.h"

#include "base/arena.h"

enum { MOST_LANES = 8 };

typedef struct {
  Block* block;
  Map pointers; // a loaded value -> where from
  Map packed;   // the scalars of a vector -> the vector
  int saved;    // operations, less what building vectors from scalars costs
} Packer;

static Value* lane_of(Value* vector, int lane) {
  return value_make((Value){.op = OP_LANE, .sort = vector->sort, .constant = (uint64_t)lane}, 1,
                    &vector);
}

static Value* vector_of(Value* const* scalars, int lanes) {
  return value_make((Value){.op = OP_PACK, .sort = scalars[0]->sort, .lanes = lanes}, lanes,
                    scalars);
}

static Value* load_vector(Packer* packer, Value* pointer, int lanes) {
  Value* key[] = {pointer, value_constant(SORT_U32, (uint64_t)lanes), NULL};
  Value* vector = map_get_bytes(&packer->packed, (void*)key, sizeof key);
  if (vector) return vector;
  vector = value_vector_variable(SORT_U32, lanes);
  block_add(packer->block, STATEMENT_LOAD, VALUES(pointer))->results = VALUES(vector);
  map_put_bytes(&packer->packed, (void*)key, sizeof key, vector);
  return vector;
}

// Cells that lie side by side come from one load. It reads only from the first to the last of them.
static Value* pack_loads(Packer* packer, Value* const* scalars, int lanes) {
  int64_t offsets[MOST_LANES], lowest = INT64_MAX, highest = INT64_MIN;
  Value* shared = NULL;
  for (int i = 0; i < lanes; i++) {
    Value* pointer = map_get_at(&packer->pointers, scalars[i]);
    if (!pointer || pointer->sort != SORT_CELLS32) return NULL;
    uint64_t offset = 0;
    Value* base = value_split_offset(pointer, &offset);
    if (shared && base != shared) return NULL;
    shared = base;
    offsets[i] = (int32_t)offset;
    if (offsets[i] < lowest) lowest = offsets[i];
    if (offsets[i] > highest) highest = offsets[i];
  }
  int64_t width = highest - lowest + 1;
  if (width != 2 && width != 4 && width != MOST_LANES) return NULL;
  Value* first = value_binary(OP_ADVANCE, shared, value_constant(SORT_U64, (uint64_t)lowest));
  Value* window = load_vector(packer, first, (int)width);
  Value* picked[MOST_LANES];
  for (int i = 0; i < lanes; i++) picked[i] = lane_of(window, (int)(offsets[i] - lowest));
  return vector_of(picked, lanes);
}

static bool works_by_lane(const Value* value) {
  if (value->sort != SORT_U32 && value->sort != SORT_F32) return false;
  switch (value->op) {
  case OP_ADD:
  case OP_SUBTRACT:
  case OP_MULTIPLY:
  case OP_AND:
  case OP_OR:
  case OP_XOR:
  case OP_NEGATE:
  case OP_BITS: return true;
  case OP_DIVIDE: return value->sort == SORT_F32;
  case OP_SHIFT_LEFT:
  case OP_SHIFT_RIGHT: return value->args[1]->limit < 32;
  case OP_CONVERT: return value->sort == SORT_F32;
  default: return false;
  }
}

static Value* pack(Packer* packer, Value* const* scalars, int lanes);

static Value* pack_operation(Packer* packer, Value* const* scalars, int lanes) {
  const Value* model = scalars[0];
  for (int i = 0; i < lanes; i++)
    if (scalars[i]->op != model->op || !works_by_lane(scalars[i])) return NULL;
  Value* operands[2];
  for (int arg = 0; arg < model->arg_count; arg++) {
    Value* column[MOST_LANES];
    for (int i = 0; i < lanes; i++) column[i] = scalars[i]->args[arg];
    operands[arg] = pack(packer, column, lanes);
  }
  if (model->op != OP_BITS) packer->saved += lanes - 1;
  return value_make((Value){.op = model->op, .sort = model->sort, .lanes = lanes}, model->arg_count,
                    operands);
}

static Value* pack(Packer* packer, Value* const* scalars, int lanes) {
  size_t size = (size_t)lanes * sizeof(Value*);
  Value* vector = map_get_bytes(&packer->packed, (const void*)scalars, size);
  if (vector) return vector;
  int distinct = 0;
  for (int i = 0; i < lanes; i++) {
    bool is_free = scalars[i]->op == OP_LANE || scalars[i]->op == OP_CONSTANT;
    distinct +=
        !is_free && values_find((Values){.items = (Value**)scalars, .count = i}, scalars[i]) < 0;
  }
  if (distinct > 1) vector = pack_loads(packer, scalars, lanes);
  if (distinct > 1 && !vector) vector = pack_operation(packer, scalars, lanes);
  if (!vector) {
    vector = vector_of(scalars, lanes);
    packer->saved -= distinct;
  }
  map_put_bytes(&packer->packed, (const void*)scalars, size, vector);
  return vector;
}

// The accumulators of one sort, in order, fill the widest vectors that they can.
typedef struct {
  int positions[MOST_LANES];
  int lanes;
} Group;
typedef LIST(Group) Groups;

static Groups group_accumulators(const Stretch* stretch, const Carried* carried) {
  Groups groups = {0};
  Values all = stretch->loop->carried;
  for (Sort sort = SORT_BOOL; sort <= SORT_F32; sort++) {
    LIST(int) members = {0};
    for (int i = 0; i < all.count; i++)
      if (carried->accumulates[i] && all.items[i]->sort == sort) LIST_PUSH(&members, i);
    for (int at = 0; at < members.count; at += LIST_LAST(groups).lanes) {
      Group group = {.lanes = sort == SORT_U32 || sort == SORT_F32 ? MOST_LANES : 1};
      while (group.lanes > members.count - at) group.lanes /= 2;
      for (int i = 0; i < group.lanes; i++) group.positions[i] = members.items[at + i];
      LIST_PUSH(&groups, group);
    }
  }
  return groups;
}

static Values gather(Groups groups, Values scalars, Packer* packer) {
  Values vectors = {0};
  FOR_EACH(group, groups) {
    Value* column[MOST_LANES] = {0};
    for (int i = 0; i < group.lanes; i++) column[i] = scalars.items[group.positions[i]];
    LIST_PUSH(&vectors, group.lanes == 1 ? column[0]
                        : packer         ? pack(packer, column, group.lanes)
                                         : vector_of(column, group.lanes));
  }
  return vectors;
}

// The carried values in front of step `step`: the accumulators from `vectors`, and the others by
// taking the last few steps again, which only read.
static Values scatter(const Stretch* stretch, const Carried* carried, Groups groups, Block* block,
                      Values vectors, Value* step) {
  Values scalars = {0};
  FOR_EACH(model, stretch->loop->carried) LIST_PUSH(&scalars, value_constant(model->sort, 0));
  for (int back = carried->memory; back > 0; back--)
    scalars = stretch_add_step(stretch, block,
                               value_with_constant(OP_SUBTRACT, step, (uint64_t)back), scalars);
  for (int g = 0; g < groups.count; g++) {
    const Group* group = &groups.items[g];
    for (int i = 0; i < group->lanes; i++)
      scalars.items[group->positions[i]] =
          group->lanes == 1 ? vectors.items[g] : lane_of(vectors.items[g], i);
  }
  return scalars;
}

int pack_accumulators(Stretch* stretch, const Carried* carried) {
  if (stretch->branches || stretch->written.count || !carried->period || carried->memory < 0)
    return 0;
  Groups groups = group_accumulators(stretch, carried);
  Block lead = {0};
  Values scalars = stretch->loop->args;
  // Whole turns first, so that there are steps to look back on and the vectors stay aligned.
  int first = (carried->memory + carried->period - 1) / carried->period * carried->period;
  for (int step = 0; step < first; step++)
    scalars = stretch_add_step(stretch, &lead, value_constant(SORT_U64, (uint64_t)step), scalars);

  Statement* loop = stretch_add_loop(stretch, &lead, gather(groups, scalars, NULL),
                                     value_constant(SORT_U64, (uint64_t)first), carried->period);
  scalars = scatter(stretch, carried, groups, &loop->body, loop->carried, loop->counter);
  for (int step = 0; step < carried->period; step++)
    scalars = stretch_add_step(stretch, &loop->body,
                               value_with_constant(OP_ADD, loop->counter, (uint64_t)step), scalars);
  Packer packer = {.block = &loop->body};
  FOR_EACH(statement, loop->body) {
    if (statement->kind == STATEMENT_LOAD)
      map_put_at(&packer.pointers, statement->results.items[0], statement->args.items[0]);
  }
  loop_finish(loop, gather(groups, scalars, &packer));
  if (packer.saved <= 0) return 0;

  Value* steps = LIST_LAST(loop->results);
  scalars = scatter(stretch, carried, groups, &lead, loop->results, steps);
  LIST_PUSH(&scalars, steps);
  block_add(&lead, STATEMENT_YIELD, scalars);
  stretch_lead_with(
      stretch, value_binary(OP_LESS, value_constant(SORT_U64, (uint64_t)first), loop->end), lead);
  int packed = 0;
  FOR_EACH(group, groups) packed += group.lanes > 1 ? group.lanes : 0;
  return packed;
}
