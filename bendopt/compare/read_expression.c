#include <stdlib.h>

#include "base/arena.h"
#include "base/text.h"
#include "compare/listing.h"
#include "compare/reader.h"

// A deeper expression gets a variable, which keeps every walk over one within the stack.
enum { DEEPEST_EXPRESSION = 200 };

// Longer spellings come first.
static const struct {
  const char* spelling;
  int precedence;
} OPERATORS[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7},
                 {"<<", 8}, {">>", 8}, {"|", 3},  {"^", 4},  {"&", 5},  {"<", 7},
                 {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
enum { LAST_LAZY_PRECEDENCE = 2 };

static Expression* read_unary(Reader* reader);

static Expression* make(Reader* reader, const char* pattern, Expressions operands) {
  return expression_make(&reader->known, (Expression){.pattern = pattern, .operands = operands});
}

// Gives a read or an effect its place among the steps.
static Expression* settle(Reader* reader, Expression* expression) {
  bool is_deep = expression->depth > DEEPEST_EXPRESSION;
  if (reader->undecided && expression->depth > 10 * DEEPEST_EXPRESSION) reader_give_up(reader);
  if (reader->undecided || (!expression->act && !is_deep)) return expression;
  Expression* variable = expression_variable(expression->is_narrow);
  reader_add(reader, STEP_PLAIN, expression)->results = OPERANDS(variable);
  return variable;
}

static int operator_seen(const Reader* reader) {
  for (int i = 0; i < COUNT_OF(OPERATORS) && reader->token.kind == TOKEN_PUNCTUATION; i++)
    if (reader_sees(reader, OPERATORS[i].spelling)) return i;
  return -1;
}

static Expression* read_u32_binary(Reader* reader) {
  Expression* left = read_expression(reader);
  reader_expect(reader, ",");
  int op = operator_seen(reader);
  if (op < 0) reader_give_up(reader);
  reader_expect(reader, OPERATORS[op].spelling);
  reader_expect(reader, ",");
  Expression* right = read_expression(reader);
  reader_expect(reader, ")");
  return expression_u32(&reader->known, OPERATORS[op].spelling, left, right);
}

// The local array that is the whole of the next argument, if one is.
static Local* read_array_argument(Reader* reader) {
  if (reader->token.kind != TOKEN_NAME) return NULL;
  Range name = reader->token.range;
  const Local* local =
      map_get_bytes(&reader->locals, reader->text + name.begin, (size_t)(name.end - name.begin));
  if (!local || !local->elements.count || token_is(reader->text, lexer_peek(reader->lexer), "["))
    return NULL;
  return reader_local(reader);
}

static Expression* array_contents(Reader* reader, const Local* array) {
  Expressions contents = {0};
  FOR_EACH(element, array->elements) {
    if (element->value) LIST_PUSH(&contents, element->value);
  }
  if (!contents.count) return expression_word(&reader->known, "out");
  return make(reader, pattern_of_list("{", contents.count, "}"), contents);
}

// A call that takes a local array may set all its elements: they follow its own result.
static Expression* settle_with_array(Reader* reader, Expression* call, const Local* array) {
  Step* step = reader_add(reader, STEP_PLAIN, call);
  LIST_PUSH(&step->results, expression_variable(false));
  FOR_EACH(element, array->elements) {
    LIST_PUSH(&step->results, expression_variable(false));
    reader_set(reader, element, LIST_LAST(step->results));
  }
  return step->results.items[0];
}

static Expression* read_call(Reader* reader, const char* callee) {
  if (string_is(callee, "U32_BIN")) return read_u32_binary(reader);
  Expressions arguments = {0};
  const Local* array = NULL;
  while (!reader_accepts(reader, ")")) {
    if (arguments.count) reader_expect(reader, ",");
    const Local* passed = read_array_argument(reader);
    if (passed && array) reader_give_up(reader);
    if (passed) array = passed;
    LIST_PUSH(&arguments, passed ? array_contents(reader, passed) : read_expression(reader));
  }
  const char* constant = constants_of_call(reader->constants, callee, arguments);
  if (constant) return expression_word(&reader->known, constant);
  const char* shown = constants_name(reader->constants, callee);
  Expression* call = expression_call(&reader->known, callee, shown, arguments);
  return array ? settle_with_array(reader, call, array) : call;
}

static Expression* read_primary(Reader* reader) {
  if (reader_accepts(reader, "(")) {
    const char* type = reader_sees_type(reader) ? reader_take(reader) : NULL;
    Expression* inside = type ? NULL : read_expression(reader);
    reader_expect(reader, ")");
    return type ? expression_cast(&reader->known, type, settle(reader, read_unary(reader)))
                : inside;
  }
  const Local* local = reader_local(reader);
  if (local) return local->value ? local->value : expression_word(&reader->known, "unset");
  bool is_number = reader->token.kind == TOKEN_NUMBER;
  const char* word = reader_take(reader);
  if (is_number) return expression_number(&reader->known, strtoull(word, NULL, 0));
  if (reader_accepts(reader, "(")) return read_call(reader, word);
  if (reader_accepts(reader, ".")) word = string_format("%s.%s", word, reader_take(reader));
  return expression_word(&reader->known, constants_name(reader->constants, word));
}

static Expression* read_unary(Reader* reader) {
  static const char* const prefixes[][2] = {{"!", "!" HOLE}, {"~", "~" HOLE}, {"-", "-" HOLE}};
  Expression* result = NULL;
  reader_descend(reader);
  for (int i = 0; i < COUNT_OF(prefixes) && !result; i++)
    if (reader_accepts(reader, prefixes[i][0]))
      result = make(reader, prefixes[i][1], OPERANDS(settle(reader, read_unary(reader))));
  if (!result) result = read_primary(reader);
  if (reader_accepts(reader, "[")) {
    Expressions operands = OPERANDS(settle(reader, result), NULL);
    operands.items[1] = read_expression(reader);
    reader_expect(reader, "]");
    result = expression_make(
        &reader->known,
        (Expression){.pattern = HOLE "[" HOLE "]", .operands = operands, .act = ACT_READS});
  }
  reader->depth--;
  return result;
}

static Expression* read_binary(Reader* reader, int least) {
  Expression* left = read_unary(reader);
  for (int op; (op = operator_seen(reader)) >= 0 && OPERATORS[op].precedence >= least;) {
    bool is_lazy = OPERATORS[op].precedence <= LAST_LAZY_PRECEDENCE;
    left = settle(reader, left);
    reader_expect(reader, OPERATORS[op].spelling);
    reader->undecided += is_lazy;
    Expression* right = settle(reader, read_binary(reader, OPERATORS[op].precedence + 1));
    reader->undecided -= is_lazy;
    left = expression_binary(&reader->known, OPERATORS[op].spelling, left, right);
  }
  return left;
}

Expression* read_unsettled(Reader* reader) {
  Expression* condition = read_binary(reader, 1);
  if (!reader_accepts(reader, "?")) return condition;
  condition = settle(reader, condition);
  reader_descend(reader);
  reader->undecided++;
  Expression* then = read_expression(reader);
  reader_expect(reader, ":");
  Expression* otherwise = read_expression(reader);
  reader->undecided--;
  reader->depth--;
  return expression_make(&reader->known,
                         (Expression){.pattern = HOLE " ? " HOLE " : " HOLE,
                                      .operands = OPERANDS(condition, then, otherwise),
                                      .is_narrow = then->is_narrow && otherwise->is_narrow,
                                      .is_operator = true});
}

Expression* read_expression(Reader* reader) { return settle(reader, read_unsettled(reader)); }
