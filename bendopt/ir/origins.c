#include "ir/origins.h"

#include "base/arena.h"
#include "base/text.h"

// One flow being traced. Origins only grow, so passes over it repeat until none does.
typedef struct {
  Tracer* tracer;
  Map variables; // Value* -> Origins*
  Map seen;      // the values whose uses this pass has looked at
  bool grew;
  Trace trace;
} Walk;

// Where a block's yield and break go.
typedef struct {
  Values yielded, broken;
} Exits;

Origins origins_of_tracked(const Tracer* tracer, const Value* value) {
  int index = values_find(tracer->tracked, value);
  return index < 0 ? ORIGIN_OTHER : UINT64_C(1) << index;
}

static Origins origins_of(Walk* walk, const Value* value) {
  if (value->op == OP_SELECT)
    return origins_of(walk, value->args[1]) | origins_of(walk, value->args[2]);
  if (value->op != OP_VARIABLE) return origins_of_tracked(walk->tracer, value);
  const Origins* known = map_get_at(&walk->variables, value);
  return known ? *known : ORIGIN_OTHER;
}

static void assign(Walk* walk, const Value* variable, Origins origins) {
  Origins* known = map_get_at(&walk->variables, variable);
  if (!known) {
    known = NEW(Origins);
    map_put_at(&walk->variables, variable, known);
  }
  walk->grew |= (origins & ~*known) != 0;
  *known |= origins;
}

static void assign_all(Walk* walk, Values variables, Values values) {
  for (int i = 0; i < variables.count && i < values.count; i++)
    assign(walk, variables.items[i], origins_of(walk, values.items[i]));
}

// The handles whose blocks a pointer or a location may be in.
static Origins blocks_of(Walk* walk, const Value* place) {
  switch (place->op) {
  case OP_LOCATION: return origins_of(walk, place->args[0]);
  case OP_CELLS:
  case OP_ADVANCE: return blocks_of(walk, place->args[0]);
  case OP_SELECT: return blocks_of(walk, place->args[1]) | blocks_of(walk, place->args[2]);
  default: return ORIGIN_OTHER;
  }
}

// These see only a term's address and class, which a lent term has too.
static bool looks_past_tag(const Value* value) {
  return value->op == OP_LOCATION || value->op == OP_MASK || value->op == OP_SELECT ||
         (value->op == OP_CALL &&
          (string_is(value->name, "blk_cls") || string_is(value->name, "term_aux")));
}

static void note_uses(Value* value, void* context) {
  Walk* walk = context;
  for (int i = 0; i < value->arg_count && !looks_past_tag(value); i++)
    walk->tracer->escaped |= origins_of(walk, value->args[i]);
}

static void escape_all(Walk* walk, Values values) {
  FOR_EACH(value, values)
  walk->tracer->escaped |= origins_of(walk, value);
}

static void note_access(Walk* walk, Origins blocks, unsigned effects) {
  if (effects & EFFECT_READS) walk->tracer->read |= blocks;
  if (effects & EFFECT_WRITES) walk->tracer->written |= blocks;
  walk->trace.effects |= effects;
}

static void trace_call(Walk* walk, const Statement* call) {
  if (string_is(call->name, "term_keep") || string_is(call->name, "term_sink")) {
    Origins origins = origins_of(walk, call->args.items[1]);
    bool counts = (origins & ~walk->tracer->uncounted) != 0;
    FOR_EACH(result, call->results)
    assign(walk, result, counts ? origins | ORIGIN_OTHER : origins);
    if (string_is(call->name, "term_keep")) walk->tracer->kept |= origins;
    if (counts) note_access(walk, ORIGIN_OTHER, call->effects);
    return;
  }
  Origins blocks = 0;
  FOR_EACH(argument, call->args)
  if (argument->sort == SORT_CELLS32 || argument->sort == SORT_CELLS64)
    blocks |= blocks_of(walk, argument);
  if (!string_is(call->name, "term_peek")) escape_all(walk, call->args);
  escape_all(walk, call->array);
  note_access(walk, blocks ? blocks : ORIGIN_OTHER, call->effects);
}

static const Flow* flow_of_callee(Tracer* tracer, Definition* callee) {
  Flow* flow = map_get_at(&tracer->flows, callee);
  if (flow) return flow;
  const char* why = NULL;
  if (callee->kind == DEFINITION_SPIN) {
    flow = flow_of_spin(tracer->program, callee, (FlowOptions){0}, &why);
  } else {
    flow = flow_of_segment(tracer->program, callee, (FlowOptions){0}, &why);
    bool is_listed = false;
    FOR_EACH(segment, tracer->segments)
    is_listed |= segment == callee;
    if (!is_listed) LIST_PUSH(&tracer->segments, callee);
  }
  map_put_at(&tracer->flows, callee, flow);
  return flow;
}

typedef struct {
  bool is_done;
  Trace trace;
} TracedCall;

// NULL if the callee is not understood, or is being traced with these very arguments.
static const Trace* trace_callee(Tracer* tracer, Definition* callee, OriginsList arguments) {
  const Flow* flow = callee ? flow_of_callee(tracer, callee) : NULL;
  if (!flow) return NULL;
  OriginsList key = {0};
  LIST_PUSH(&key, (Origins)callee->index);
  FOR_EACH(origins, arguments)
  LIST_PUSH(&key, origins);
  size_t size = sizeof(Origins) * (size_t)key.count;
  TracedCall* call = map_get_bytes(&tracer->calls, key.items, size);
  if (!call) {
    call = NEW(TracedCall);
    map_put_bytes(&tracer->calls, key.items, size, call);
    call->trace = origins_trace(tracer, flow, arguments);
    call->is_done = true;
  }
  return call->is_done ? &call->trace : NULL;
}

static void trace_definition_call(Walk* walk, const Statement* call) {
  OriginsList arguments = {0};
  FOR_EACH(argument, call->args)
  LIST_PUSH(&arguments, origins_of(walk, argument));
  const Trace* trace = trace_callee(walk->tracer, call->callee, arguments);
  if (!trace) {
    walk->tracer->recurses |= call->kind == STATEMENT_SEGMENT;
    escape_all(walk, call->args);
    note_access(walk, ORIGIN_OTHER, EFFECT_READS | EFFECT_WRITES | EFFECT_HEAP | EFFECT_FAILS);
  } else {
    walk->trace.effects |= trace->effects;
  }
  for (int i = 0; i < call->results.count; i++)
    assign(walk, call->results.items[i],
           trace && i < trace->results.count ? trace->results.items[i] : ORIGIN_OTHER);
}

static void trace_block(Walk* walk, Block block, Exits exits);

static void trace_statement(Walk* walk, const Statement* statement, Exits exits) {
  Values args = statement->args;
  switch (statement->kind) {
  case STATEMENT_LOAD: note_access(walk, blocks_of(walk, args.items[0]), EFFECT_READS); break;
  case STATEMENT_STORE:
    note_access(walk, blocks_of(walk, args.items[0]), EFFECT_WRITES);
    escape_all(walk, args);
    break;
  case STATEMENT_CALL: trace_call(walk, statement); break;
  case STATEMENT_SPIN:
  case STATEMENT_SEGMENT: trace_definition_call(walk, statement); break;
  case STATEMENT_IF:
    exits.yielded = statement->results;
    trace_block(walk, statement->body, exits);
    trace_block(walk, statement->otherwise, exits);
    break;
  case STATEMENT_LOOP:
    assign_all(walk, statement->carried, args);
    trace_block(walk, statement->body, (Exits){statement->carried, statement->results});
    break;
  case STATEMENT_YIELD: assign_all(walk, exits.yielded, args); break;
  case STATEMENT_BREAK: assign_all(walk, exits.broken, args); break;
  case STATEMENT_RETURN:
    for (int i = 0; i < args.count && i < walk->trace.results.count; i++)
      walk->trace.results.items[i] |= origins_of(walk, args.items[i]);
    break;
  case STATEMENT_LET:
  case STATEMENT_POLL:
  case STATEMENT_FAIL: break;
  }
}

static void trace_block(Walk* walk, Block block, Exits exits) {
  FOR_EACH(statement, block) {
    FOR_EACH(argument, statement->args)
    value_walk(argument, &walk->seen, note_uses, walk);
    FOR_EACH(element, statement->array)
    value_walk(element, &walk->seen, note_uses, walk);
    trace_statement(walk, statement, exits);
  }
}

Trace origins_trace(Tracer* tracer, const Flow* flow, OriginsList arguments) {
  Walk walk = {.tracer = tracer};
  for (int i = 0; i < flow->result_count; i++) LIST_PUSH(&walk.trace.results, 0);
  for (int i = 0; i < flow->parameters.count && i < arguments.count; i++)
    assign(&walk, flow->parameters.items[i], arguments.items[i]);
  do {
    walk.grew = false;
    walk.seen = (Map){0};
    trace_block(&walk, flow->body, (Exits){0});
  } while (walk.grew);
  return walk.trace;
}
