// Control flow under masks. A branch that all lanes take alike stays a C branch. Any other runs
// both arms, each under its own mask, and a loop goes on until its last lane has left.
#include <math.h>

#include "passes/trees/compose.h"
#include "passes/trees/lane_printer.h"

enum { CHEAP_ARM = 12 }; // vector instructions that cost less than a test for an empty mask

typedef struct {
  LanePrinter lanes;
  int depth;
  bool is_impatient, keeps_tally;
} Writer;

// The variables that a yield or break assigns to.
typedef struct {
  Values variables;
  Strings names;
  const char* only_lanes; // if set, the other lanes keep what they hold
} Targets;

typedef struct {
  Targets yield_to, break_to;
  const char* label; // where to go on when no lane is left here
  bool is_arm;       // of a varying branch; otherwise the label ends the loop
} Place;

static void print_block(Writer* writer, Block block, Place place);

static bool varies(const Writer* writer, Value* value) {
  return shapes_vary(writer->lanes.code->shapes, value);
}

static bool any_varies(const Writer* writer, Values values) {
  FOR_EACH(value, values) {
    if (varies(writer, value)) return true;
  }
  return false;
}

// `value` in the form that `variable` has.
static const char* print_like(Writer* writer, Value* variable, Value* value) {
  return varies(writer, variable) ? lanes_vector(&writer->lanes, value)
                                  : printer_value(&writer->lanes.printer, value);
}

static const char* declare(Writer* writer, Value* variable, const char* initial) {
  if (varies(writer, variable)) return lanes_declare(&writer->lanes, variable->sort, initial);
  const char* name = printer_fresh_name(&writer->lanes.printer, "v");
  printer_line(&writer->lanes.printer, "%s %s = %s;", print_sort(variable->sort, 1), name, initial);
  return name;
}

// `initial` may be empty.
static Targets declare_targets(Writer* writer, Values variables, Values initial) {
  Targets targets = {.variables = variables};
  for (int i = 0; i < variables.count; i++) {
    Value* variable = variables.items[i];
    const char* first = initial.count ? print_like(writer, variable, initial.items[i]) : "0";
    LIST_PUSH(&targets.names, declare(writer, variable, first));
  }
  return targets;
}

static void bind_targets(Writer* writer, Targets targets) {
  for (int i = 0; i < targets.names.count; i++)
    printer_bind(&writer->lanes.printer, targets.variables.items[i], targets.names.items[i]);
}

static void assign(Writer* writer, Targets targets, Values values) {
  for (int i = 0; i < targets.names.count; i++) {
    Value* variable = targets.variables.items[i];
    const char *name = targets.names.items[i],
               *value = print_like(writer, variable, values.items[i]);
    if (!varies(writer, variable))
      printer_line(&writer->lanes.printer, "%s = %s;", name, value);
    else if (targets.only_lanes)
      lanes_line(&writer->lanes, "%s = %s;", name,
                 lanes_blend(variable->sort, targets.only_lanes, value, name));
    else
      lanes_line(&writer->lanes, "%s = %s;", name, value);
  }
}

static void print_scope(Writer* writer, Block block, Place place) {
  int mark = lanes_open_scope(&writer->lanes);
  print_block(writer, block, place);
  lanes_close_scope(&writer->lanes, mark);
}

static void leave_if_empty(LanePrinter* lanes, const char* label) {
  printer_line(&lanes->printer, "if (bendopt_simd_none(%s)) goto %s;",
               lanes_joined(lanes, lanes->mask, " | "), label);
}

static double unprinted_cost(Writer* writer, Value* value, Map* seen) {
  if (map_get_at(seen, value) || map_get_at(&writer->lanes.printer.names, value)) return 0;
  map_put_at(seen, value, value);
  double cost = value->newest ? cost_of_operation(value) : 0;
  for (int i = 0; i < value->arg_count; i++) cost += unprinted_cost(writer, value->args[i], seen);
  return cost;
}

// Infinite for an arm that must not run with no lane on.
static double arm_cost(Writer* writer, Block arm, Map* seen) {
  double cost = 0;
  FOR_EACH(statement, arm) {
    StatementKind kind = statement->kind;
    if (kind != STATEMENT_IF && kind != STATEMENT_YIELD && kind != STATEMENT_BREAK) return INFINITY;
    FOR_EACH(value, statement->args) cost += unprinted_cost(writer, value, seen);
    cost += arm_cost(writer, statement->body, seen) + arm_cost(writer, statement->otherwise, seen);
  }
  return cost;
}

// Gives the mask of the lanes that reach the arm's end.
static const char* print_arm(Writer* writer, Block arm, const char* flags, Place place) {
  LanePrinter* lanes = &writer->lanes;
  const char* outer = lanes->mask;
  const char* mask =
      lanes_declare(lanes, SORT_BOOL, outer ? string_format("%s & %s", outer, flags) : flags);
  if (arm.count == 1 && block_falls_through(arm) && !place.yield_to.names.count) return mask;
  lanes->mask = mask;
  place.label = printer_fresh_name(&lanes->printer, "done");
  place.is_arm = true;
  if (arm_cost(writer, arm, &(Map){0}) > CHEAP_ARM) leave_if_empty(lanes, place.label);
  printer_line(&lanes->printer, "{");
  print_scope(writer, arm, place);
  printer_line(&lanes->printer, "}");
  printer_line(&lanes->printer, "%s:;", place.label);
  lanes->mask = outer;
  return mask;
}

static void print_varying_if(Writer* writer, Statement* branch, Place place) {
  LanePrinter* lanes = &writer->lanes;
  const char* flags = lanes_vector(lanes, branch->args.items[0]);
  const char* others = string_format("~%s", flags);
  Strings staying = {0};
  const char* mask = print_arm(writer, branch->body, flags, place);
  if (block_falls_through(branch->body)) {
    LIST_PUSH(&staying, mask);
    place.yield_to.only_lanes = others;
  }
  mask = print_arm(writer, branch->otherwise, others, place);
  if (block_falls_through(branch->otherwise)) LIST_PUSH(&staying, mask);
  if (!block_count_breaks((Block){&branch, 1, 1})) return;
  lanes_line(lanes, "%s = %s;", lanes->mask, staying.count ? strings_join(staying, " | ") : "0");
  leave_if_empty(lanes, place.label);
}

static void print_if(Writer* writer, Statement* branch, Place place) {
  Printer* printer = &writer->lanes.printer;
  place.yield_to = declare_targets(writer, branch->results, (Values){0});
  if (varies(writer, branch->args.items[0])) {
    print_varying_if(writer, branch, place);
  } else {
    printer_line(printer, "if (%s) {", printer_value(printer, branch->args.items[0]));
    print_scope(writer, branch->body, place);
    printer_line(printer, "} else {");
    print_scope(writer, branch->otherwise, place);
    printer_line(printer, "}");
  }
  bind_targets(writer, place.yield_to);
}

typedef struct {
  Writer* writer;
  const Statement* loop;
} Hoisting;

// clang can't move a call or a loop over the lanes out of a loop by itself.
static void hoist(Value* value, void* context) {
  const Hoisting* hoisting = context;
  if (loop_is_invariant(hoisting->loop, value) && is_done_by_lane(value) &&
      (value->op != OP_LOCATION || !varies(hoisting->writer, value)))
    print_like(hoisting->writer, value, value);
}

static void print_step(Writer* writer, const Statement* loop, Place place) {
  int mark = lanes_open_scope(&writer->lanes);
  // Copies, so that the yield can assign all the carried values at once.
  for (int i = 0; i < loop->carried.count; i++) {
    Value* carried = loop->carried.items[i];
    printer_bind(&writer->lanes.printer, carried,
                 declare(writer, carried, place.yield_to.names.items[i]));
  }
  print_block(writer, loop->body, place);
  lanes_close_scope(&writer->lanes, mark);
}

// The gain is what the leaves would have spent on these steps, less what the gang did.
static void print_tallied_steps(Writer* writer, const Statement* loop, Place place) {
  LanePrinter* lanes = &writer->lanes;
  Printer* printer = &lanes->printer;
  const char* steps = printer_fresh_name(printer, "steps");
  printer_line(printer, "u64 %s = 0;", steps);
  if (lanes->mask) printer_line(printer, "bendopt_simd_words %s_on = 0;", steps);
  printer_line(printer, "for (;; %s++) {", steps);
  if (lanes->mask)
    printer_line(printer, "  %s_on -= (bendopt_simd_words)(%s);", steps,
                 lanes_joined(lanes, lanes->mask, " + "));
  if (lanes->mask && writer->is_impatient)
    printer_line(printer, "  if (bendopt_simd_tires(&patience, %s)) return 0;",
                 lanes_joined(lanes, lanes->mask, " & "));
  print_step(writer, loop, place);
  printer_line(printer, "}");
  printer_line(printer, "%s:;", place.label);
  Cycles step = cost_of_step(lanes->code, loop);
  const char* lane_steps =
      lanes->mask ? string_format("bendopt_simd_total(%s_on)", steps)
                  : string_format("(%s + 1) * %d", steps, lanes->code->registers * VECTOR_LANES);
  printer_line(printer, "*gain += %s * %ld - (%s + 1) * %ld;", lane_steps, lround(4 * step.scalar),
               steps, lround(4 * step.gang));
}

static void print_loop(Writer* writer, const Statement* loop) {
  LanePrinter* lanes = &writer->lanes;
  Printer* printer = &lanes->printer;
  bool repeats = block_falls_through(loop->body);
  if (repeats) block_walk_values(loop->body, hoist, &(Hoisting){writer, loop});
  Place place = {.yield_to = declare_targets(writer, loop->carried, loop->args),
                 .break_to = declare_targets(writer, loop->results, (Values){0}),
                 .label = printer_fresh_name(printer, "done")};
  const char* outer = lanes->mask;
  if (shapes_diverge(lanes->code->shapes, loop)) {
    lanes->mask = lanes_declare(lanes, SORT_BOOL, outer ? outer : "-1");
    place.break_to.only_lanes = lanes->mask;
  }
  if (repeats && writer->keeps_tally) {
    print_tallied_steps(writer, loop, place);
  } else {
    printer_line(printer, "for (;;) {");
    print_step(writer, loop, place);
    printer_line(printer, "}");
    printer_line(printer, "%s:;", place.label);
  }
  lanes->mask = outer;
  bind_targets(writer, place.break_to);
}

static void print_break(Writer* writer, const Statement* exit, Place place) {
  LanePrinter* lanes = &writer->lanes;
  if (place.break_to.only_lanes) place.break_to.only_lanes = lanes->mask;
  assign(writer, place.break_to, exit->args);
  if (place.is_arm) lanes_line(lanes, "%s = 0;", lanes->mask);
  printer_line(&lanes->printer, "goto %s;", place.label);
}

// A load, store or call, with the operands that are in scope as scalars.
static const char* print_scalar(Printer* printer, const Statement* statement) {
  Strings args = {0};
  FOR_EACH(value, statement->args) LIST_PUSH(&args, printer_value(printer, value));
  if (statement->kind != STATEMENT_CALL) return string_format("*%s", strings_join(args, " = "));
  return string_format("%s(%s)", statement->name, strings_join(args, ", "));
}

static void print_cell_access(LanePrinter* lanes, const Statement* access, Value* index) {
  static const char* const WAYS[] = {"level", "level", "rising", "scattered"};
  const char* cells = printer_value(&lanes->printer, access->args.items[0]->args[0]);
  const char* indices = lanes_vector(lanes, index);
  const char* mask = lanes->mask ? lanes->mask : "(bendopt_simd_flags)-1";
  if (access->kind == STATEMENT_STORE)
    lanes_line(lanes, "bendopt_simd_store(%s, %s, %s, %s);", cells, indices, mask,
               lanes_vector(lanes, word_of(access->args.items[1])));
  else
    lanes_define(lanes, access->results.items[0],
                 string_format("bendopt_simd_load_%s(%s, %s, %s)",
                               WAYS[shape_of(lanes->code->shapes, index)], cells, indices, mask));
}

static void print_access_or_call(Writer* writer, const Statement* statement) {
  LanePrinter* lanes = &writer->lanes;
  Value* result = statement->results.count ? statement->results.items[0] : NULL;
  if (!any_varies(writer, statement->args)) {
    const char* expression = print_scalar(&lanes->printer, statement);
    if (result)
      printer_define(&lanes->printer, result, expression);
    else
      printer_line(&lanes->printer, "%s;", expression);
    return;
  }
  Value* index = statement->kind == STATEMENT_CALL
                     ? NULL
                     : shapes_cell_index(lanes->code->shapes, statement->args.items[0]);
  if (index) {
    print_cell_access(lanes, statement, index);
    return;
  }
  LaneLoop loop = lanes_open_loop(lanes, statement->args, result, lanes->mask);
  lanes_close_loop(lanes, &loop, print_scalar(&lanes->printer, statement));
}

static void fill_slots(LanePrinter* lanes, const char* slots, Values values) {
  for (int i = 0; i < values.count; i++)
    lanes_line(lanes, "%s[%d].%s[@] = %s;", slots, i, lanes_kind(values.items[i]->sort),
               lanes_vector(lanes, values.items[i]));
}

static void read_slots(LanePrinter* lanes, const char* slots, Values variables) {
  for (int i = 0; i < variables.count; i++)
    lanes_define(lanes, variables.items[i],
                 string_format("%s[%d].%s[@]", slots, i, lanes_kind(variables.items[i]->sort)));
}

// Those of `arguments` that are for varying parameters.
static Values varying_among(const Writer* writer, Values arguments) {
  Values varying = {0};
  for (int i = 0; i < arguments.count; i++)
    if (varies(writer, writer->lanes.code->flow->parameters.items[i]))
      LIST_PUSH(&varying, arguments.items[i]);
  return varying;
}

static void print_own_call(Writer* writer, const Statement* call) {
  Printer* printer = &writer->lanes.printer;
  Values varying = varying_among(writer, call->args);
  const char *in = printer_fresh_name(printer, "in"), *out = printer_fresh_name(printer, "out");
  printer_line(printer, "bendopt_slot %s[%d], %s[%d];", in, varying.count + 1, out,
               call->results.count + 1);
  fill_slots(&writer->lanes, in, varying);
  printer_line(printer, "if (!%s(e, %s, root, %s, %s, gain)) return 0;", call->name, out,
               printer_value(printer, call->args.items[writer->depth]), in);
  read_slots(&writer->lanes, out, call->results);
}

static void print_block(Writer* writer, Block block, Place place) {
  FOR_EACH(statement, block) {
    switch (statement->kind) {
    case STATEMENT_IF: print_if(writer, statement, place); break;
    case STATEMENT_LOOP: print_loop(writer, statement); break;
    case STATEMENT_YIELD: assign(writer, place.yield_to, statement->args); break;
    case STATEMENT_BREAK: print_break(writer, statement, place); break;
    case STATEMENT_SEGMENT: print_own_call(writer, statement); break;
    case STATEMENT_RETURN:
      fill_slots(&writer->lanes, "out", statement->args);
      printer_line(&writer->lanes.printer, "return 1;");
      break;
    case STATEMENT_FAIL: printer_line(&writer->lanes.printer, "return 0;"); break;
    default: print_access_or_call(writer, statement); break;
    }
  }
}

const char* print_lane_function(const LaneCode* code, const char* name, int depth,
                                bool is_impatient) {
  Writer writer = {
      {.code = code}, depth, is_impatient, shapes_idle_in_loops(code->shapes, code->flow->body)};
  Printer* printer = &writer.lanes.printer;
  printer_line(printer, "BENDOPT_LANE_FUNCTION(%s) {", name);
  printer->indent++;
  if (is_impatient) printer_line(printer, "u32 patience = 0;");
  Values parameters = code->flow->parameters;
  for (int i = 0; i < parameters.count; i++)
    if (!varies(&writer, parameters.items[i]))
      printer_define(printer, parameters.items[i],
                     i == depth ? "depth" : string_format("root[%d]", i));
  read_slots(&writer.lanes, "in", varying_among(&writer, parameters));
  print_block(&writer, code->flow->body, (Place){0});
  text_add(&printer->text, "}\n");
  return printer->text.bytes;
}
