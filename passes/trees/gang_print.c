// The functions and the table through which runtime-patches/trees/gang.h runs one tree.
#include <inttypes.h>

#include "base/arena.h"
#include "passes/trees/compose.h"
#include "passes/trees/gang.h"
#include "passes/trees/lane_printer.h"

// A lane's subtree is cut off at about this many leaves, so that giving up loses little.
enum { LANE_LEAVES = 1024 };

static Value* add_load(Block* block, Value* words, int index) {
  Value* place = value_binary(OP_ADVANCE, words, value_constant(SORT_U64, (uint64_t)index));
  return statement_add_result(block_add(block, STATEMENT_LOAD, VALUES(place)), SORT_U64);
}

// `part` as a bendopt_part: the parameters that follow the tree's are read from `more`.
static void print_part(Text* text, const ForkTree* tree, const Flow* part, const char* prefix,
                       const char* name) {
  Value *root = value_variable(SORT_CELLS64), *depth = value_variable(SORT_U64);
  Value *node = value_variable(SORT_CELLS64), *more = value_variable(SORT_CELLS64);
  Flow* flow = compose_new(tree->definition, VALUES(root, depth, node, more), part->result_count);
  Values arguments = {0};
  for (int i = 0, varying = 0; i < part->parameters.count; i++) {
    if (i >= tree->parameters.count)
      LIST_PUSH(&arguments, add_load(&flow->body, more, i - tree->parameters.count));
    else if (tree->roles[i] == TREE_VARYING)
      LIST_PUSH(&arguments, add_load(&flow->body, node, varying++));
    else
      LIST_PUSH(&arguments, i == tree->depth ? depth : add_load(&flow->body, root, i));
  }
  Values results = compose_inline(&flow->body, part, arguments);
  block_add(&flow->body, STATEMENT_RETURN, results);
  flow_prune(flow);
  text_add(text, print_function(flow, "static inline", string_format("%s%s", prefix, name)));
}

static Values varying_of(const ForkTree* tree, Values arguments) {
  Values varying = {0};
  for (int i = 0; i < tree->parameters.count; i++)
    if (tree->roles[i] == TREE_VARYING) LIST_PUSH(&varying, arguments.items[i]);
  return varying;
}

// (parameters) -> the varying parameters of each child in turn
static Flow* all_children(const ForkTree* tree) {
  Flow* flow = compose_new(tree->definition, tree->parameters, 0);
  Values words = {0};
  for (int child = 0; child < tree->fanout; child++) {
    Values chosen = values_of(tree->parameters.count, tree->parameters.items);
    LIST_PUSH(&chosen, value_constant(SORT_U32, (uint64_t)child));
    Values varying = varying_of(tree, compose_inline(&flow->body, tree->descend, chosen));
    FOR_EACH(word, varying) LIST_PUSH(&words, word);
  }
  block_add(&flow->body, STATEMENT_RETURN, words);
  flow->result_count = words.count;
  return flow;
}

static uint64_t wide_bits(Values values) {
  uint64_t bits = 0;
  for (int i = 0; i < values.count; i++) bits |= (uint64_t)(values.items[i]->sort == SORT_U64) << i;
  return bits;
}

static void print_table(Text* text, const Gang* gang, const char* prefix) {
  const ForkTree* tree = gang->tree;
  Values varying = varying_of(tree, gang->code.flow->parameters);
  Values sent = LIST_LAST(gang->code.flow->body)->args;
  int most_depth = gang->levels;
  for (int leaves = 1; gang->runs_subtrees && leaves < LANE_LEAVES; leaves *= tree->fanout)
    most_depth++;
  text_printf(text,
              "BENDOPT_GANG(%s, .fanout = %d, .levels = %d, .most_depth = %d, .lanes = %d,\n"
              "             .varying = %d, .sent = %d, .words = %d,\n"
              "             .wide_varying = %#" PRIx64 ", .wide_sent = %#" PRIx64 ")\n",
              prefix, tree->fanout, gang->levels, most_depth, gang->code.registers * VECTOR_LANES,
              varying.count, sent.count, tree->word_count, wide_bits(varying), wide_bits(sent));
}

static void print_chooser(Text* text, const Gang* gang, const char* prefix, const char* flat) {
  const ForkTree* tree = gang->tree;
  Printer printer = {0};
  Strings names = {0};
  printer_line(&printer, "%s {",
               print_function_head(tree->leaf, "static", string_format("%srun", prefix)));
  for (int i = 0; i < tree->parameters.count; i++) {
    LIST_PUSH(&names, string_format("p%d", i));
    printer_bind(&printer, tree->parameters.items[i], LIST_LAST(names));
  }
  text_add(&printer.text, "#if BENDOPT_SIMD\n");
  printer.indent++;
  printer_line(&printer, "if (bendopt_fills_gang(p%d, %d)) {", tree->depth, gang->least_depth);
  printer.indent++;
  Text node = {0};
  Values varying = varying_of(tree, tree->parameters);
  FOR_EACH(parameter, varying) text_printf(&node, "%s, ", printer_value(&printer, parameter));
  printer_line(&printer, "u64 root[] = {%s}, node[] = {%s0};", strings_join(names, ", "),
               text_string(&node));
  printer_line(&printer, "if (%s) return bendopt_run_in_gangs(&%stable, e, o, root, p%d, node);",
               printer_value(&printer, gang->guard), prefix, tree->depth);
  text_printf(text, "%s  }\n#endif\n  return %s(e, o, %s);\n}\n", printer.text.bytes, flat,
              strings_join(names, ", "));
}

const char* gang_print(Text* text, const Gang* gang, const char* prefix, const char* flat) {
  const ForkTree* tree = gang->tree;
  text_add(text, "#if BENDOPT_SIMD\n");
  text_add(text, print_lane_function(&gang->code, string_format("%slanes", prefix), tree->depth,
                                     gang->is_impatient));
  print_part(text, tree, all_children(tree), prefix, "descend");
  print_part(text, tree, gang->tail, prefix, "finish");
  print_part(text, tree, tree->join, prefix, "join");
  print_part(text, tree, compose_call(tree->leaf, flat), prefix, "scalar");
  print_table(text, gang, prefix);
  text_add(text, "#endif\n");
  print_chooser(text, gang, prefix, flat);
  return string_format("%srun", prefix);
}
