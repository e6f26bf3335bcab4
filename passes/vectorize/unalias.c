// To clang every array is the same heap, so a store may change any cell. With restrict pointers it
// vectorizes without checks of its own, and keeps a cell that one step stores in a register for
// the next to read.
#include "passes/vectorize/unalias.h"

#include "base/arena.h"

typedef struct {
  const Statement* loop;
  Values* parameters;
  Map seen;
} FreeScan;

static void add_if_free(Value* value, void* context) {
  FreeScan* scan = context;
  if (value->op == OP_VARIABLE && loop_is_invariant(scan->loop, value))
    LIST_PUSH(scan->parameters, value);
}

static void scan_statement(Statement* statement, void* context) {
  FreeScan* scan = context;
  FOR_EACH(value, statement->args) value_walk(value, &scan->seen, add_if_free, scan);
}

void unalias_stretch(Stretch* stretch, const char* name) {
  Flow* kernel = NEW(Flow);
  Statement* loop =
      stretch_add_loop(stretch, &kernel->body, stretch->loop->args, stretch->loop->start, 1);
  loop_finish(loop, stretch_add_step(stretch, &loop->body, loop->counter, loop->carried));
  kernel->result_count = loop->carried.count;
  block_add(&kernel->body, STATEMENT_RETURN, values_of(kernel->result_count, loop->results.items));

  kernel->parameters = values_of(stretch->blocks.count, stretch->blocks.items);
  kernel->restricted_count = kernel->parameters.count;
  LIST_PUSH(&kernel->parameters, loop->end);
  FreeScan scan = {.loop = loop, .parameters = &kernel->parameters};
  FOR_EACH(parameter, kernel->parameters) map_put_at(&scan.seen, parameter, parameter);
  block_walk(kernel->body, scan_statement, &scan);
  LIST_PUSH(&stretch->version->helpers, (Helper){name, kernel});

  Block lead = {0};
  Statement* call = block_add(&lead, STATEMENT_SEGMENT, kernel->parameters);
  call->name = name;
  call->effects = EFFECT_READS | EFFECT_WRITES;
  call->results = values_like(loop->carried);
  Values after = values_of(call->results.count, call->results.items);
  LIST_PUSH(&after, loop->end);
  block_add(&lead, STATEMENT_YIELD, after);
  stretch_lead_with(stretch, stretch_is_disjoint(stretch), lead);
}
