#include "contract/builtins.h"

#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "contract/memory.h"

typedef struct Builtin Builtin;
typedef Word Action(Machine* machine, const Builtin* builtin, const Operand* arguments);

struct Builtin {
  const char* names; // separated by spaces
  Action* action;
  int argument_count;
  int variant; // an Operator or an Access, if the action takes one
};

#define ACTION(name)                                                                               \
  static Word name(Machine* machine __attribute__((unused)),                                       \
                   const Builtin* builtin __attribute__((unused)),                                 \
                   const Operand* arguments __attribute__((unused)))

ACTION(any) { return machine_unknown(machine, 0, WORD_BITS); }
ACTION(block) { return word_of(memory_block(machine)); }
ACTION(nothing) { return word_of(0); }
ACTION(first_argument) { return arguments[0].word; }

ACTION(assume) {
  machine_assume(machine, arithmetic_truth(machine, arguments[0]));
  return word_of(0);
}

ACTION(expect) {
  if (!machine_knows(machine, arithmetic_truth(machine, arguments[0])))
    machine_fail(machine, "it does something else");
  return word_of(0);
}

ACTION(allow) {
  memory_allow(machine, arguments[0].word, arguments[1].word, (Access)builtin->variant);
  return word_of(0);
}

ACTION(replace) {
  const char* name = memory_function_at(machine, arguments[0].word)->name;
  map_put(&machine->replacements, name, (void*)memory_function_at(machine, arguments[1].word));
  return word_of(0);
}

ACTION(copy) {
  int64_t size = (int64_t)machine_settle(machine, arguments[2].word);
  memory_copy(machine, arguments[0].word, arguments[1].word, size);
  return arguments[0].word;
}

ACTION(fill) {
  uint8_t byte = (uint8_t)machine_settle(machine, arguments[1].word);
  memory_fill(machine, arguments[0].word, byte,
              (int64_t)machine_settle(machine, arguments[2].word));
  return arguments[0].word;
}

ACTION(leading_zeros) {
  int width = 8 * (int)arguments[0].type->size;
  Word count = word_of(width);
  for (int i = 0; i < width; i++)
    count =
        word_select(machine->bits, word_bit(arguments[0].word, i), word_of(width - 1 - i), count);
  return count;
}

ACTION(count_ones) {
  Word count = word_of(0);
  for (int i = 0; i < 8 * arguments[0].type->size; i++)
    count = word_add(machine->bits, count, word_of_bit(word_bit(arguments[0].word, i)));
  return count;
}

static Operand cell_of(Machine* machine, Operand pointer) {
  const Type* type = pointer.type->element;
  if (!type) machine_fail(machine, "it uses an unknown atomic");
  return (Operand){arithmetic_fit(memory_load(machine, pointer.word, type->size), type), type};
}

ACTION(atomic_load) { return cell_of(machine, arguments[0]).word; }

// The operand is the last argument: clang's syntax puts the memory order before it.
ACTION(atomic_update) {
  Operand old = cell_of(machine, arguments[0]);
  Operand change = arguments[builtin->argument_count - 1];
  Operator op = (Operator)builtin->variant;
  Word value = op == OPERATOR_NONE ? change.word : arithmetic_binary(machine, op, old, change);
  if (op == OPERATOR_LESS || op == OPERATOR_GREATER)
    value = word_select(machine->bits, word_bit(value, 0), old.word, change.word);
  memory_store(machine, arguments[0].word, old.type->size, value, ACCESS_ATOMIC);
  return old.word;
}

static bool swap_if(Machine* machine, Operand pointer, Word expected, Word desired) {
  Operand old = cell_of(machine, pointer);
  if (!machine_decide(machine, word_equal(machine->bits, old.word, expected))) return false;
  memory_store(machine, pointer.word, old.type->size, desired, ACCESS_ATOMIC);
  return true;
}

ACTION(cuda_compare) {
  Word old = cell_of(machine, arguments[0]).word;
  swap_if(machine, arguments[0], arguments[1].word, arguments[2].word);
  return old;
}

// The arguments come as: cell, order, where the expected value is, order, new value.
ACTION(c11_compare) {
  Operand old = cell_of(machine, arguments[0]);
  if (swap_if(machine, arguments[0], cell_of(machine, arguments[2]).word, arguments[4].word))
    return word_of(true);
  memory_store(machine, arguments[2].word, old.type->size, old.word, ACCESS_PLAIN);
  return word_of(false);
}

static const Builtin builtins[] = {
    {"bendopt_any", any, 0, 0},
    {"bendopt_memory", block, 0, 0},
    {"bendopt_assume", assume, 1, 0},
    {"bendopt_expect", expect, 1, 0},
    {"bendopt_may_write", allow, 2, ACCESS_PLAIN},
    {"bendopt_may_update", allow, 2, ACCESS_ATOMIC},
    {"bendopt_replace_function", replace, 2, 0},
    {"memcpy __builtin_memcpy", copy, 3, 0},
    {"memset __builtin_memset", fill, 3, 0},
    {"__builtin_expect", first_argument, 2, 0},
    {"__float_as_uint __uint_as_float", first_argument, 1, 0},
    {"__builtin_clz __builtin_clzl __builtin_clzll __clz __clzll", leading_zeros, 1, 0},
    {"__builtin_popcount __builtin_popcountll __popc", count_ones, 1, 0},
    {"__threadfence __syncthreads", nothing, 0, 0},
    {"__c11_atomic_thread_fence __atomic_thread_fence", nothing, 1, 0},
    {"__c11_atomic_load __atomic_load_n", atomic_load, 2, 0},
    {"__c11_atomic_store __atomic_store_n", atomic_update, 3, OPERATOR_NONE},
    {"__c11_atomic_compare_exchange_weak __c11_atomic_compare_exchange_strong", c11_compare, 5, 0},
    {"__atomic_compare_exchange_n", c11_compare, 6, 0},
    {"atomicCAS", cuda_compare, 3, 0},
    {"__c11_atomic_exchange __atomic_exchange_n", atomic_update, 3, OPERATOR_NONE},
    {"atomicExch", atomic_update, 2, OPERATOR_NONE},
    {"__c11_atomic_fetch_add __atomic_fetch_add", atomic_update, 3, OPERATOR_ADD},
    {"atomicAdd", atomic_update, 2, OPERATOR_ADD},
    {"__c11_atomic_fetch_sub __atomic_fetch_sub", atomic_update, 3, OPERATOR_SUBTRACT},
    {"atomicSub", atomic_update, 2, OPERATOR_SUBTRACT},
    {"__c11_atomic_fetch_and __atomic_fetch_and", atomic_update, 3, OPERATOR_AND},
    {"atomicAnd", atomic_update, 2, OPERATOR_AND},
    {"__c11_atomic_fetch_or __atomic_fetch_or", atomic_update, 3, OPERATOR_OR},
    {"atomicOr", atomic_update, 2, OPERATOR_OR},
    {"__c11_atomic_fetch_xor __atomic_fetch_xor", atomic_update, 3, OPERATOR_XOR},
    {"atomicXor", atomic_update, 2, OPERATOR_XOR},
    {"__c11_atomic_fetch_min __atomic_fetch_min", atomic_update, 3, OPERATOR_LESS},
    {"atomicMin", atomic_update, 2, OPERATOR_LESS},
    {"__c11_atomic_fetch_max __atomic_fetch_max", atomic_update, 3, OPERATOR_GREATER},
    {"atomicMax", atomic_update, 2, OPERATOR_GREATER},
};

bool builtin_call(Machine* machine, const char* name, int count, const Operand* arguments,
                  Word* result) {
  size_t length = strlen(name);
  for (const Builtin* builtin = builtins; builtin < builtins + COUNT_OF(builtins); builtin++) {
    if (builtin->argument_count != count) continue;
    for (const char* at = strstr(builtin->names, name); at; at = strstr(at + 1, name)) {
      if ((at != builtin->names && at[-1] != ' ') || (at[length] && at[length] != ' ')) continue;
      *result = builtin->action(machine, builtin, arguments);
      return true;
    }
  }
  return false;
}
