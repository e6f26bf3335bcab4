#include "ir/value.h"

#include <string.h>

#include "base/arena.h"
#include "ir/fold.h"

enum { MOST_ARGS = 16 };

typedef struct {
  int generation, last_id;
  Map interned, names;
} Pool;

static Pool* pool(void) {
  static Pool current;
  if (current.generation != arena_generation()) current = (Pool){.generation = arena_generation()};
  return &current;
}

int value_next_id(void) { return pool()->last_id + 1; }

uint64_t sort_maximum(Sort sort) {
  return sort == SORT_BOOL ? 1 : sort == SORT_U32 || sort == SORT_F32 ? UINT32_MAX : UINT64_MAX;
}

static Value* value_allocate(Value model, int arg_count) {
  Value* value = arena_alloc(sizeof(Value) + (size_t)arg_count * sizeof(Value*));
  *value = (Value){.op = model.op,
                   .sort = model.sort,
                   .lanes = model.lanes ? model.lanes : 1,
                   .id = ++pool()->last_id,
                   .arg_count = arg_count,
                   .constant = model.constant,
                   .name = model.name};
  return value;
}

static const char* name_intern(const char* name) {
  char* known = map_get(&pool()->names, name);
  if (!known) map_put(&pool()->names, name, known = arena_string(name, strlen(name)));
  return known;
}

static Value* value_intern(Value model, int arg_count, Value* const* args) {
  if (model.name) model.name = name_intern(model.name);
  struct {
    uint64_t constant;
    const char* name;
    int shape, arg_ids[MOST_ARGS + 1];
  } key = {
      model.constant, model.name, (int)model.op | (int)model.sort << 8 | model.lanes << 16, {0}};
  for (int i = 0; i < arg_count; i++) key.arg_ids[i] = args[i]->id;
  size_t size = (size_t)((char*)&key.arg_ids[arg_count] - (char*)&key);
  Value* value = map_get_bytes(&pool()->interned, &key, size);
  if (value) return value;
  value = value_allocate(model, arg_count);
  for (int i = 0; i < arg_count; i++) {
    value->args[i] = args[i];
    if (args[i]->newest > value->newest) value->newest = args[i]->newest;
  }
  value->limit = fold_limit(value);
  map_put_bytes(&pool()->interned, &key, size, value);
  return value;
}

Value* value_make(Value model, int arg_count, Value* const* args) {
  if (!model.lanes) model.lanes = 1;
  model.arg_count = arg_count;
  Value* folded = arg_count ? fold(&model, args) : NULL;
  return folded ? folded : value_intern(model, arg_count, args);
}

Value* value_constant(Sort sort, uint64_t bits) {
  return value_make((Value){.op = OP_CONSTANT, .sort = sort, .constant = bits & sort_maximum(sort)},
                    0, NULL);
}

Value* value_bounded_variable(Sort sort, uint64_t limit) {
  Value* variable = value_allocate((Value){.op = OP_VARIABLE, .sort = sort}, 0);
  variable->newest = variable->id;
  variable->limit = limit;
  return variable;
}

Value* value_variable(Sort sort) { return value_bounded_variable(sort, sort_maximum(sort)); }

Value* value_vector_variable(Sort sort, int lanes) {
  Value* variable = value_variable(sort);
  variable->lanes = lanes;
  return variable;
}

Value* value_symbol(Sort sort, const char* name) {
  return value_make((Value){.op = OP_SYMBOL, .sort = sort, .name = name}, 0, NULL);
}

Value* value_unary(Op op, Sort sort, Value* value) {
  return value_make((Value){.op = op, .sort = sort, .lanes = value->lanes}, 1, &value);
}

Value* value_binary(Op op, Value* left, Value* right) {
  bool compares = op == OP_EQUAL || op == OP_LESS || op == OP_LESS_EQUAL;
  Value model = {.op = op, .sort = compares ? SORT_BOOL : left->sort, .lanes = left->lanes};
  return value_make(model, 2, (Value*[]){left, right});
}

Value* value_with_constant(Op op, Value* left, uint64_t right) {
  return value_binary(op, left, value_constant(left->sort, right));
}

Value* value_not(Value* condition) { return value_unary(OP_NOT, SORT_BOOL, condition); }

Value* value_select(Value* condition, Value* then, Value* otherwise) {
  return value_make((Value){.op = OP_SELECT, .sort = then->sort, .lanes = then->lanes}, 3,
                    (Value*[]){condition, then, otherwise});
}

Value* value_minimum(Value* left, Value* right) {
  return value_select(value_binary(OP_LESS, right, left), right, left);
}

Value* value_convert(Value* value, Sort sort) {
  return value->sort == sort ? value : value_unary(OP_CONVERT, sort, value);
}

Value* value_bits(Value* value, Sort sort) {
  return value->sort == sort ? value : value_unary(OP_BITS, sort, value);
}

Value* value_heap(void) { return value_symbol(SORT_CELLS64, "e.mem"); }

Value* value_cells(Value* location, Sort pointer) {
  return value_unary(OP_CELLS, pointer, location);
}

Value* value_location(Value* handle) { return value_unary(OP_LOCATION, SORT_U64, handle); }

Value* value_substitute(Value* value, Map* replacements) {
  Value* known = map_get_at(replacements, value);
  if (known) return known;
  if (!value->arg_count) return value;
  Value* args[MOST_ARGS];
  bool changed = false;
  for (int i = 0; i < value->arg_count; i++) {
    args[i] = value_substitute(value->args[i], replacements);
    changed |= args[i] != value->args[i];
  }
  Value* result = changed ? value_make(*value, value->arg_count, args) : value;
  map_put_at(replacements, value, result);
  return result;
}

void value_walk(Value* value, Map* seen, ValueVisitor* visit, void* context) {
  if (map_get_at(seen, value)) return;
  map_put_at(seen, value, value);
  for (int i = 0; i < value->arg_count; i++) value_walk(value->args[i], seen, visit, context);
  if (visit) visit(value, context);
}

bool value_is(const Value* value, uint64_t constant) {
  return value->op == OP_CONSTANT && value->constant == (constant & sort_maximum(value->sort));
}

Value* value_split_offset(Value* value, uint64_t* offset) {
  *offset = 0;
  if (value->sort == SORT_F32) return value;
  if (value->op == OP_CONSTANT) {
    *offset = value->constant;
    return value_constant(value->sort, 0);
  }
  if (value->op == OP_ADVANCE)
    return value_binary(OP_ADVANCE, value->args[0], value_split_offset(value->args[1], offset));
  if (value->op != OP_ADD || value->args[1]->op != OP_CONSTANT) return value;
  *offset = value->args[1]->constant;
  return value->args[0];
}

int values_find(Values values, const Value* value) {
  for (int i = 0; i < values.count; i++)
    if (values.items[i] == value) return i;
  return -1;
}
