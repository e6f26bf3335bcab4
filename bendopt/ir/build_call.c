// Calls into the runtime. Those whose meaning the contract checks become values, loads and stores;
// the others stay calls, with the effects that they may have.
#include "base/arena.h"
#include "base/text.h"
#include "ir/builder.h"

enum { CALL_WORK = 16 };

static const uint64_t LARGEST_NAT = (1ULL << 48) - 1;

static const char* const PURE_FUNCTIONS[] = {
    "term_tag", "term_aux", "term_loc", "term_ctr",   "term_pak", "term_clo", "term_tsk",
    "blk_cls",  "blk_shr",  "cls_fit",  "f32_to_u32", "POPCNT",   "popcount", "fid_nofk",
};

static const char* const LIBM_FUNCTIONS[] = {
    "sqrt", "exp",  "log",  "log2",  "log10", "sin",   "cos",  "tan",   "asin", "acos", "atan",
    "sinh", "cosh", "tanh", "floor", "ceil",  "trunc", "fabs", "atan2", "pow",  "fmod",
};

static const struct {
  const char* name;
  unsigned effects;
} EFFECTS[] = {
    {"CLZ", 0},
    {"clz", 0},
    {"u32_pow", 0},
    {"map_msb_u", 0},
    {"term_peek", EFFECT_READS},
    {"nat_mul", EFFECT_FAILS},
    {"err_post", EFFECT_FAILS},
    {"term_keep", EFFECT_HEAP | EFFECT_FAILS},
    {"term_sink", EFFECT_HEAP},
    {"heap_alloc", EFFECT_HEAP | EFFECT_FAILS},
    {"heap_free", EFFECT_HEAP},
    {"spare_free", EFFECT_HEAP},
};

static bool is_listed(const char* const* names, int count, const char* name) {
  for (int i = 0; i < count; i++)
    if (string_is(names[i], name)) return true;
  return false;
}

static unsigned effects_of(const char* name) {
  for (int i = 0; i < COUNT_OF(EFFECTS); i++)
    if (string_is(EFFECTS[i].name, name)) return EFFECTS[i].effects;
  return string_starts(name, "a32_") ? EFFECT_READS | EFFECT_WRITES : ANY_EFFECT;
}

// Takes a block's location out of a sum, leaving `rest`.
static Value* take_location(Value* sum, Value** rest, int depth) {
  if (sum->op == OP_LOCATION) return sum;
  for (int side = 0; sum->op == OP_ADD && depth < 3 && side < 2; side++) {
    Value* location = take_location(sum->args[side], rest, depth + 1);
    if (!location) continue;
    *rest = value_binary(OP_ADD, *rest, sum->args[!side]);
    return location;
  }
  return NULL;
}

Value* heap_word(Value* address) {
  Value* rest = value_constant(SORT_U64, 0);
  Value* location = take_location(address, &rest, 0);
  if (!location) return value_binary(OP_ADVANCE, value_heap(), address);
  return value_binary(OP_ADVANCE, value_cells(location, SORT_CELLS64), rest);
}

static uint64_t constant_of(Builder* builder, const Value* value, uint64_t most) {
  if (value->op != OP_CONSTANT || value->constant > most)
    builder_give_up(builder, "the layout of an array's cells is not constant");
  return value->constant;
}

static Value* cell_pointer(bool is_wide, Value* location, Value* index) {
  return value_binary(OP_ADVANCE, value_cells(location, is_wide ? SORT_CELLS64 : SORT_CELLS32),
                      value_convert(index, SORT_U64));
}

typedef Value* Meaning(Builder* builder, Value* const* args);

static Value* mean_blk_at(Builder* builder, Value* const* args) {
  uint64_t words_log = constant_of(builder, args[2], 31);
  Value* mask =
      value_make((Value){.op = OP_MASK, .sort = SORT_U32, .constant = words_log}, 1, args);
  Value* cell = value_binary(OP_WRAP, value_convert(args[1], SORT_U32), mask);
  return value_with_constant(OP_SHIFT_LEFT, cell, words_log);
}

static Value* mean_blk_loc(Builder* builder, Value* const* args) {
  (void)builder;
  return value_location(args[1]);
}

static Value* mean_blk_ptr(Builder* builder, Value* const* args) {
  (void)builder;
  return cell_pointer(false, args[1], args[2]);
}

static Value* mean_blk_read(Builder* builder, Value* const* args) {
  bool is_wide = constant_of(builder, args[1], 1);
  Statement* load = builder_add(builder, STATEMENT_LOAD,
                                VALUES(cell_pointer(is_wide, args[2], args[3])), EFFECT_READS);
  return value_convert(statement_add_result(load, is_wide ? SORT_U64 : SORT_U32), SORT_U64);
}

static Value* mean_blk_write(Builder* builder, Value* const* args) {
  bool is_wide = constant_of(builder, args[1], 1);
  Value* word = value_convert(args[4], is_wide ? SORT_U64 : SORT_U32);
  builder_add(builder, STATEMENT_STORE, VALUES(cell_pointer(is_wide, args[2], args[3]), word),
              EFFECT_WRITES);
  return word;
}

static Value* mean_f32_unbox(Builder* builder, Value* const* args) {
  (void)builder;
  return value_bits(value_convert(args[0], SORT_U32), SORT_F32);
}

static Value* mean_f32_rewrap(Builder* builder, Value* const* args) {
  (void)builder;
  return value_convert(value_bits(args[0], SORT_U32), SORT_U64);
}

static Value* mean_table(Builder* builder, Value* const* args) {
  if (args[0]->sort != SORT_OPAQUE) builder_give_up(builder, "it reads an unknown table");
  return value_make((Value){.op = OP_TABLE, .sort = SORT_U64}, 3, args);
}

// A lane that has posted an error may stop at any time, and the host stops in nat_chk itself. So
// the number goes on unchanged, which keeps a Nat counter a plain induction.
static Value* mean_nat_chk(Builder* builder, Value* const* args) {
  Value* overflows = value_binary(OP_LESS, value_constant(SORT_U64, LARGEST_NAT), args[1]);
  if (value_is(overflows, false)) return args[1];
  Statement* guard = block_add_guard(builder->block, overflows);
  Statement* post = block_add(&guard->body, STATEMENT_CALL, values_of(2, args));
  post->name = "nat_chk";
  post->effects = EFFECT_FAILS;
  block_add(&guard->body, STATEMENT_FAIL, (Values){0});
  return args[1];
}

static const struct {
  const char* name;
  int arg_count;
  bool takes_heap;
  Meaning* mean;
} MEANINGS[] = {
    {"blk_at", 3, false, mean_blk_at},         {"blk_loc", 2, true, mean_blk_loc},
    {"blk_ptr", 3, true, mean_blk_ptr},        {"blk_read", 4, true, mean_blk_read},
    {"blk_write", 5, true, mean_blk_write},    {"f32_unbox", 1, false, mean_f32_unbox},
    {"f32_rewrap", 1, false, mean_f32_rewrap}, {"TAB_AT", 3, false, mean_table},
    {"nat_chk", 2, false, mean_nat_chk},
};

// Bend writes `(f32)sqrt(x)`, which goes through double on the host and not on the device.
static Value* build_libm_call(Builder* builder, const Node* call) {
  Values args = {0};
  FOR_EACH(argument, call->children) {
    bool is_promoted = argument->kind == NODE_CAST && argument->type->size == sizeof(double);
    LIST_PUSH(&args, build_value(builder, is_promoted ? argument->children.items[0] : argument));
    if (LIST_LAST(args)->sort != SORT_F32)
      builder_give_up(builder, "it calls `%s` on something other than an F32", call->name);
  }
  builder->work += string_is(call->name, "fabs") ? 1 : CALL_WORK;
  return value_make((Value){.op = OP_CALL, .sort = SORT_F32, .name = call->name}, args.count,
                    args.items);
}

static Value* build_opaque_call(Builder* builder, const Node* call, Values args, int array_at) {
  Statement* statement = builder_add(builder, STATEMENT_CALL, args, effects_of(call->name));
  statement->name = call->name;
  Value* result = value_constant(SORT_U32, 0);
  if (call->type->kind != TYPE_VOID)
    result = statement_add_result(statement, builder_sort(builder, call->type));
  if (array_at < 0) return result;
  Values slots = local_array(builder, call->children.items[array_at]);
  statement->array_at = array_at;
  statement->array = values_of(slots.count, slots.items);
  for (int i = 0; i < slots.count; i++) slots.items[i] = statement_add_result(statement, SORT_U64);
  return result;
}

static bool counts_a_scalar(const Node* call, Values args) {
  bool counts = node_calls(call, "term_sink") || node_calls(call, "term_keep");
  return counts && args.count >= 2 && args.items[1]->limit <= LARGEST_NAT;
}

Value* build_call(Builder* builder, const Node* call) {
  const char* name = call->name;
  if (!call->symbol || program_find(builder->program, name) || string_starts(name, "WL_"))
    builder_give_up(builder, "it uses `%s` in a way that Bend isn't known to", name);
  if (call->type->kind == TYPE_FLOAT && is_listed(LIBM_FUNCTIONS, COUNT_OF(LIBM_FUNCTIONS), name))
    return build_libm_call(builder, call);

  Values args = {0};
  int array_at = -1;
  FOR_EACH(argument, call->children) {
    bool is_array = local_array(builder, argument).count > 0;
    if (is_array && (array_at >= 0 || node_uncast(argument)->type->element->size != 8))
      builder_give_up(builder, "it hands `%s` arrays that bendopt can't follow", name);
    if (is_array) array_at = args.count;
    LIST_PUSH(&args, is_array ? value_constant(SORT_U64, 0) : build_value(builder, argument));
  }
  builder->work++;
  if (array_at >= 0 || !args.count) return build_opaque_call(builder, call, args, array_at);
  for (int i = 0; i < COUNT_OF(MEANINGS); i++) {
    if (!string_is(MEANINGS[i].name, name)) continue;
    if (args.count != MEANINGS[i].arg_count ||
        (MEANINGS[i].takes_heap && args.items[0] != value_heap()))
      builder_give_up(builder, "it calls `%s` with unusual arguments", name);
    return MEANINGS[i].mean(builder, args.items);
  }
  if (counts_a_scalar(call, args)) return args.items[1];
  if (args.count > 2 || !is_listed(PURE_FUNCTIONS, COUNT_OF(PURE_FUNCTIONS), name))
    return build_opaque_call(builder, call, args, -1);
  Value model = {.op = OP_CALL, .sort = builder_sort(builder, call->type), .name = name};
  return value_make(model, args.count, args.items);
}
