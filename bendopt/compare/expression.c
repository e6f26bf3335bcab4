#include "compare/expression.h"

#include <inttypes.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "compare/listing.h"

static const char NARROWING[] = "(u32)" HOLE;

// Each name stands between spaces. A call that is in neither of the first two changes something.
static const char PURE_CALLS[] =
    " f32_unbox f32_rewrap f32_to_u32 U32_QUO u32_pow clz popcount map_msb_u TAB_AT cls_fit "
    "fid_nofk term_tag term_aux term_loc term_peek term_ctr term_pak term_clo term_tsk blk_at "
    "blk_cls blk_loc blk_ptr blk_shr sqrt exp log log2 log10 sin cos tan asin acos atan atan2 sinh "
    "cosh tanh floor ceil trunc fabs pow fmod ";
static const char READING_CALLS[] = " blk_read STK ";
static const char NARROW_CALLS[] = " f32_rewrap f32_to_u32 U32_QUO blk_at blk_cls term_aux ";

static bool is_among(const char* names, const char* name) {
  size_t length = strlen(name);
  for (const char* at = strstr(names, name); at; at = strstr(at + 1, name))
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

Expressions expressions_of(int count, Expression* const* items) {
  Expressions list = {NEW_ARRAY(Expression*, count), count, count};
  for (int i = 0; i < count; i++) list.items[i] = items[i];
  return list;
}

static bool is_equal(const Expression* a, const Expression* b) {
  if (!string_is(a->pattern, b->pattern) || a->operands.count != b->operands.count) return false;
  for (int i = 0; i < a->operands.count; i++)
    if (a->operands.items[i] != b->operands.items[i]) return false;
  return true;
}

Expression* expression_make(Map* known, Expression model) {
  uint64_t key = hash_bytes(0, model.pattern, strlen(model.pattern));
  FOR_EACH(operand, model.operands) {
    key = key * 0x9E3779B97F4A7C15U + (uintptr_t)operand;
    if (operand->act > model.act) model.act = operand->act;
    if (operand->depth >= model.depth) model.depth = operand->depth + 1;
  }
  Expression* expression = model.act ? NULL : map_get_bytes(known, &key, sizeof key);
  if (expression && is_equal(expression, &model)) return expression;
  expression = NEW(Expression);
  *expression = model;
  if (!model.act) map_put_bytes(known, &key, sizeof key, expression);
  return expression;
}

Expression* expression_variable(bool is_narrow) {
  Expression* variable = NEW(Expression);
  variable->is_narrow = is_narrow;
  return variable;
}

Expression* expression_word(Map* known, const char* text) {
  return expression_make(known, (Expression){.pattern = text});
}

Expression* expression_number(Map* known, uint64_t number) {
  return expression_make(known, (Expression){.pattern = string_format("%" PRIu64, number),
                                             .is_narrow = number <= UINT32_MAX,
                                             .is_number = true,
                                             .number = number});
}

// Where only the low half is used, a cast to it changes nothing.
static Expression* low_half(Expression* operand) {
  return operand->pattern == NARROWING ? operand->operands.items[0] : operand;
}

Expression* expression_cast(Map* known, const char* type, Expression* operand) {
  bool narrows = string_is(type, "u32");
  if (string_is(type, "u64") || string_is(type, "Term") || (narrows && operand->is_narrow))
    return operand;
  return expression_make(
      known, (Expression){.pattern = narrows ? NARROWING : string_format("(%s)" HOLE, type),
                          .operands = OPERANDS(operand),
                          .is_narrow = narrows});
}

Expression* expression_binary(Map* known, const char* op, Expression* left, Expression* right) {
  if (string_is(op, "+") && right->is_number && right->number == 0) return left;
  bool is_test = op[1] == '=' || (strchr("<>", op[0]) && !op[1]);
  bool is_bitwise = strchr("&|^", op[0]) != NULL;
  return expression_make(
      known,
      (Expression){.pattern = string_format(HOLE " %s " HOLE, op),
                   .operands = OPERANDS(left, right),
                   .is_narrow = is_test || (is_bitwise && left->is_narrow && right->is_narrow),
                   .is_operator = true});
}

Expression* expression_u32(Map* known, const char* op, Expression* left, Expression* right) {
  return expression_make(known,
                         (Expression){.pattern = string_format("u32(" HOLE " %s " HOLE ")", op),
                                      .operands = OPERANDS(low_half(left), low_half(right)),
                                      .is_narrow = true});
}

const char* pattern_of_list(const char* open, int count, const char* close) {
  char* pattern = arena_alloc(strlen(open) + 3 * (size_t)count + strlen(close) + 1);
  char* end = stpcpy(pattern, open);
  for (int i = 0; i < count; i++) end = stpcpy(end, i ? ", " HOLE : HOLE);
  stpcpy(end, close);
  return pattern;
}

static Expression* fold_call(Map* known, const char* callee, Expression* argument) {
  if (string_is(callee, "f32_unbox") && string_is(argument->callee, "f32_rewrap") &&
      argument->operands.count)
    return argument->operands.items[0];
  if (!string_is(callee, "cls_fit") || !argument->is_number) return NULL;
  return expression_number(known,
                           argument->number > 1 ? 64 - __builtin_clzll(argument->number - 1) : 0);
}

Expression* expression_call(Map* known, const char* callee, const char* shown,
                            Expressions arguments) {
  if (string_is(callee, "CLZ")) callee = shown = "clz";
  if (string_is(callee, "POPCNT")) callee = shown = "popcount";
  if (arguments.count == 1) {
    if (string_is(callee, "f32_unbox")) arguments.items[0] = low_half(arguments.items[0]);
    Expression* folded = fold_call(known, callee, arguments.items[0]);
    if (folded) return folded;
  }
  Act act = is_among(READING_CALLS, callee) ? ACT_READS : ACT_CHANGES;
  bool reads_cell = string_is(callee, "blk_read") && arguments.count > 1 &&
                    arguments.items[1]->is_number && !arguments.items[1]->number;
  return expression_make(
      known,
      (Expression){.pattern = pattern_of_list(string_format("%s(", shown), arguments.count, ")"),
                   .callee = callee,
                   .operands = arguments,
                   .act = is_among(PURE_CALLS, callee) ? ACT_NOTHING : act,
                   .is_narrow = reads_cell || is_among(NARROW_CALLS, callee)});
}
