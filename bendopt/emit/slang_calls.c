// Calls, and the variants of a function that they ask for. A pointer to a local is passed as the
// whole variable and an index. A pointer to a shared variable is passed as an index alone, and the
// variant names the variable.
#include "emit/slang_writer.h"

typedef struct {
  const char* name;
  bool is_written;
} Variant;

bool slang_changes(const Node* node, void* parameter) {
  bool writes = node->kind == NODE_ASSIGN ||
                (node->kind == NODE_UNARY &&
                 (node->op == OPERATOR_ADDRESS || node->op >= OPERATOR_PRE_INCREMENT));
  return writes && node_child(node, 0)->kind == NODE_NAME &&
         node_child(node, 0)->symbol == parameter;
}

static bool indexes_table(const Node* node, void* parameter) {
  if (node->kind != NODE_INDEX) return false;
  const Node *table = node_uncast(node_child(node, 0)), *index = node_uncast(node_child(node, 1));
  return table->kind == NODE_NAME && table->symbol->kind == SYMBOL_GLOBAL &&
         index->kind == NODE_NAME && index->symbol == parameter;
}

// A driver can't see into the tables, so `task_node(FID_X)` gets a variant that knows its row.
// And an index that stays constant keeps a local array in registers.
static bool is_fixed(const Symbol* function, int index, Operand argument) {
  Symbol* parameter = function->variables.items[index];
  return argument.is_constant &&
         (argument.root || node_search(function->body, indexes_table, parameter)) &&
         !node_search(function->body, slang_changes, parameter);
}

static const char* variant_key(Writer* writer, const Symbol* function, const Operand* arguments) {
  Text key = {0};
  text_add(&key, function->name);
  for (int i = 0; i < function->parameter_count; i++) {
    const Root* root = arguments[i].root;
    if (root)
      text_printf(&key, " %d>%s", i, root->is_shared ? root->text : slang_type(writer, root->type));
    if (arguments[i].is_constant) text_printf(&key, " %d=%s", i, arguments[i].text);
  }
  return key.bytes;
}

static const char* bind_parameters(Writer* writer, const Operand* arguments) {
  const Symbol* function = writer->frame->function;
  Strings declared = {0};
  for (int i = 0; i < function->parameter_count; i++) {
    Binding* binding = &writer->frame->bindings[i];
    Operand argument = arguments[i];
    if (argument.root && !argument.root->is_shared) {
      Root* root = NEW(Root);
      *root = (Root){.text = string_format("%sv", binding->text), .type = argument.root->type};
      argument.root = root;
      LIST_PUSH(&declared,
                string_format("inout %s %s", slang_type(writer, root->type), root->text));
    }
    binding->root = argument.root;
    if (argument.is_constant)
      binding->constant = argument;
    else
      LIST_PUSH(&declared,
                string_format("%s %s", slang_operand_type(writer, argument), binding->text));
  }
  return strings_join(declared, ", ");
}

// Nothing is marked [noinline]: NVIDIA's driver 580 honours it with very slow code that can hang.
static void write_variant(Writer* writer, const Symbol* function, const Operand* arguments,
                          const char* name) {
  Text text = {0};
  Frame frame = {function, NEW_ARRAY(Binding, function->variables.count + 1), &text, 0, 0};
  Frame* caller = writer->frame;
  writer->frame = &frame;
  const char* error = view_error(writer->view, function->name);
  if (error) slang_fail(writer, "code that doesn't compile (%s)", error);
  FOR_EACH(variable, function->variables) {
    frame.bindings[variable->index].text = string_format("%s_%d", variable->name, variable->index);
  }
  const Type* result = function->type->element;
  const char* parameters = bind_parameters(writer, arguments);
  slang_open(writer, string_format("%s %s(%s)", slang_type(writer, result), name, parameters));
  if (!writer->program->error && slang_body(writer, function->body) && result->kind != TYPE_VOID)
    slang_line(writer, "return %s;", slang_zero(writer, result));
  slang_close(writer);
  text_printf(&writer->functions, "\n%s", text.bytes);
  writer->program->function_count++;
  writer->frame = caller;
}

// A variant is fixed on every argument that `is_constant`, and doesn't take it.
const char* slang_function(Writer* writer, const Symbol* function, const Operand* arguments) {
  const char* key = variant_key(writer, function, arguments);
  Variant* variant = map_get(&writer->variants, key);
  if (!variant) {
    variant = NEW(Variant);
    variant->name = string_is(key, function->name)
                        ? string_format("%s_fn", function->name)
                        : string_format("%s_%zufn", function->name, writer->variants.count);
    map_put(&writer->variants, key, variant);
    write_variant(writer, function, arguments, variant->name);
    variant->is_written = true;
  }
  if (!variant->is_written) slang_fail(writer, "a recursive call to %s", function->name);
  return variant->name;
}

// `inout` may copy, so two pointers into one local would part ways.
static void pass_root(Writer* writer, const Root* root, Strings* passed, Strings* roots) {
  if (root->is_shared) {
    if (root->is_indexed) slang_fail(writer, "a row of a shared array is passed to a function");
    return;
  }
  if (strings_have(*roots, root->text))
    slang_fail(writer, "two pointers into one variable are passed to a function");
  LIST_PUSH(roots, root->text);
  LIST_PUSH(passed, root->text);
}

Operand slang_call(Writer* writer, const Node* call) {
  const Symbol* function = view_symbol(writer->view, call->name);
  if (!function || !function->body || function->range.begin < 0)
    return slang_intrinsic(writer, call);
  if (function->parameter_count != call->children.count) {
    slang_fail(writer, "a call to an overload of %s", call->name);
    return slang_constant(&slang_int, 0);
  }
  Operand* arguments = NEW_ARRAY(Operand, function->parameter_count + 1);
  Strings passed = {0}, roots = {0};
  for (int i = 0; i < function->parameter_count; i++) {
    Operand argument = slang_convert(writer, slang_value(writer, node_child(call, i)),
                                     function->variables.items[i]->type);
    argument.is_constant = is_fixed(function, i, argument);
    if (argument.root) pass_root(writer, argument.root, &passed, &roots);
    if (!argument.is_constant) LIST_PUSH(&passed, argument.text);
    arguments[i] = argument;
  }
  const char* name = slang_function(writer, function, arguments);
  return (Operand){.text = string_format("%s(%s)", name, strings_join(passed, ", ")),
                   .type = call->type};
}
