// CUDA's built-in functions. Each is a function of runtime-patches/vulkan/ with bendopt_ in front.
#include "emit/slang_writer.h"

#include <string.h>

static const char* const plain_functions =
    "__threadfence __threadfence_block __syncthreads __clz __clzll __popc __popcll __ffs __ffsll "
    "__brev __umulhi __umul64hi __float_as_uint __uint_as_float";

static const char* const atomic_functions =
    "atomicAdd atomicSub atomicAnd atomicOr atomicXor atomicMin atomicMax atomicExch atomicCAS";

// These have a second name that ends in f.
static const char* const float_functions =
    "sqrt fabs floor ceil trunc fmod exp log log2 log10 pow sin cos tan asin acos atan atan2 "
    "sinh cosh tanh";

static bool is_among(const char* name, const char* names) {
  return strings_have(string_split(names, " "), name);
}

static Strings arguments_from(Writer* writer, const Node* call, int first, Strings texts) {
  for (int i = first; i < call->children.count; i++)
    LIST_PUSH(&texts, slang_value(writer, node_child(call, i)).text);
  return texts;
}

static Operand apply(const Node* call, const char* function, Strings arguments) {
  return (Operand){.text = string_format("bendopt_%s(%s)", function, strings_join(arguments, ", ")),
                   .type = call->type};
}

static Operand atomic(Writer* writer, const Node* call) {
  Place place = slang_pointee(writer, slang_value(writer, node_child(call, 0)));
  const Type* type = place.variable.text ? place.variable.type : place.type;
  if (type->kind != TYPE_INTEGER || type->size != 4 || type->is_signed)
    slang_fail(writer, "%s on %s, which is not a 32-bit unsigned word", call->name, type->name);
  if (place.variable.text && !place.variable.is_shared)
    slang_fail(writer, "%s on a local", call->name);
  Strings arguments = {0};
  LIST_PUSH(&arguments, place.variable.text ? place.variable.text : place.address.text);
  const char* name = string_format("%s%s", place.variable.text ? "shared_" : "", call->name);
  return apply(call, name, arguments_from(writer, call, 1, arguments));
}

static const char* float_function(const char* name) {
  if (is_among(name, float_functions)) return name;
  const char* stem = arena_string(name, strlen(name) - 1);
  return string_ends(name, "f") && is_among(stem, float_functions) ? stem : NULL;
}

Operand slang_intrinsic(Writer* writer, const Node* call) {
  const char* name = call->name;
  if (is_among(name, atomic_functions)) return atomic(writer, call);
  if (string_is(name, "__builtin_expect")) return slang_value(writer, node_child(call, 0));
  if (string_is(name, "__ldg"))
    return slang_read(writer, slang_pointee(writer, slang_value(writer, node_child(call, 0))));
  Strings arguments = arguments_from(writer, call, 0, (Strings){0});
  if (is_among(name, plain_functions)) return apply(call, name + strlen("__"), arguments);
  if (float_function(name)) return apply(call, float_function(name), arguments);
  if (string_starts(name, "make_") && slang_is_vector(call->type))
    return (Operand){.text = string_format("%s(%s)", slang_type(writer, call->type),
                                           strings_join(arguments, ", ")),
                     .type = call->type};
  slang_fail(writer, "a call to %s", name);
  return slang_constant(&slang_int, 0);
}
