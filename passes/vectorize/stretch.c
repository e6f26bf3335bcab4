#include "passes/vectorize/stretch.h"

#include "base/text.h"

enum { DENSEST_STRIDE = 4 };

typedef struct {
  Stretch* stretch;
  Values load_pointers, store_pointers;
  const char* why_not;
} Reading;

Value* pointer_block(Value* pointer) {
  return pointer->op == OP_ADVANCE ? pointer->args[0] : pointer;
}

static void add_once(Values* values, Value* value) {
  if (values_find(*values, value) < 0) LIST_PUSH(values, value);
}

static void read_access(Reading* reading, const Statement* access) {
  Stretch* stretch = reading->stretch;
  Value* pointer = access->args.items[0];
  Value* block = pointer_block(pointer);
  if (block->op != OP_CELLS || !loop_is_invariant(stretch->loop, block)) {
    reading->why_not = "a step reads or writes more than the arrays that it is passed";
    return;
  }
  add_once(&stretch->blocks, block);
  if (access->kind == STATEMENT_STORE) add_once(&stretch->written, block);
  LIST_PUSH(access->kind == STATEMENT_STORE ? &reading->store_pointers : &reading->load_pointers,
            pointer);
  const Value* stride = induction_stride(&stretch->induction, pointer);
  stretch->is_dense &= stride && stride->op == OP_CONSTANT &&
                       stride->constant + DENSEST_STRIDE <= 2ULL * DENSEST_STRIDE;
}

static void read_statement(Statement* statement, void* context) {
  Reading* reading = context;
  if (reading->why_not) return;
  switch (statement->kind) {
  case STATEMENT_LOAD:
  case STATEMENT_STORE: read_access(reading, statement); break;
  case STATEMENT_IF: reading->stretch->branches = true; break;
  case STATEMENT_LET:
  case STATEMENT_YIELD: break;
  case STATEMENT_SPIN:
    reading->why_not = string_format("a step calls %s", statement->callee->title);
    break;
  case STATEMENT_CALL:
    reading->why_not = string_format("a step calls the runtime's %s; use cells of U32 or F32, and "
                                     "build no values in the loop",
                                     statement->name);
    break;
  default: reading->why_not = "a step may leave the loop; let its count alone end it";
  }
}

static bool loads_last_store(Stretch* stretch, const Reading* reading) {
  FOR_EACH(pointer, reading->load_pointers) {
    Value* stride = induction_stride(&stretch->induction, pointer);
    if (stride &&
        values_find(reading->store_pointers, value_binary(OP_ADVANCE, pointer, stride)) >= 0)
      return true;
  }
  return false;
}

const char* stretch_read(Stretch* stretch, LoopVersion* version) {
  *stretch = (Stretch){.version = version, .loop = version->stretch, .is_dense = true};
  stretch->induction = induction_of(stretch->loop);
  Reading reading = {.stretch = stretch};
  block_walk(stretch->loop->body, read_statement, &reading);
  stretch->loads_last_store = loads_last_store(stretch, &reading);
  if (!reading.why_not && !stretch->blocks.count) return "nothing uses what its steps read";
  return reading.why_not;
}

// Blocks never overlap in part, so comparing where they start is enough.
Value* stretch_is_disjoint(const Stretch* stretch) {
  Value* disjoint = value_constant(SORT_BOOL, true);
  for (int i = 0; i < stretch->blocks.count; i++) {
    for (int j = 0; j < i; j++) {
      Value *a = stretch->blocks.items[i], *b = stretch->blocks.items[j];
      if (values_find(stretch->written, a) < 0 && values_find(stretch->written, b) < 0) continue;
      disjoint =
          value_binary(OP_AND, disjoint, value_not(value_binary(OP_EQUAL, a->args[0], b->args[0])));
    }
  }
  return disjoint;
}

Statement* stretch_add_loop(const Stretch* stretch, Block* block, Values initial, Value* start,
                            int stride) {
  Statement* loop = block_add(block, STATEMENT_LOOP, initial);
  loop->first_id = value_next_id();
  loop->counter = value_like(stretch->loop->counter);
  loop->start = start;
  loop->end = stretch->loop->end;
  loop->stride = stride;
  loop->polls = stretch->loop->polls;
  loop->carried = values_like(initial);
  return loop;
}

void loop_finish(Statement* loop, Values next) {
  block_add(&loop->body, STATEMENT_YIELD, next);
  loop->results = values_like(loop->carried);
  LIST_PUSH(&loop->results, value_like(loop->counter));
}

Values stretch_add_step(const Stretch* stretch, Block* block, Value* step, Values carried) {
  Map replacements = {0};
  map_put_at(&replacements, stretch->loop->counter, step);
  for (int i = 0; i < stretch->loop->carried.count; i++)
    map_put_at(&replacements, stretch->loop->carried.items[i], carried.items[i]);
  Values next = {0};
  block_copy(block, stretch->loop->body, &replacements, &next);
  return next;
}

void stretch_lead_with(Stretch* stretch, Value* condition, Block lead) {
  Statement* loop = stretch->loop;
  Block* home = stretch->version->stretch_block;
  Block before = *home;
  *home = (Block){0};
  FOR_EACH(statement, before) {
    if (statement == loop) {
      Statement* branch = block_add(home, STATEMENT_IF, VALUES(condition));
      branch->body = lead;
      Values untouched = values_of(loop->args.count, loop->args.items);
      LIST_PUSH(&untouched, loop->start);
      block_add(&branch->otherwise, STATEMENT_YIELD, untouched);
      branch->results = values_like(loop->results);
      loop->args = values_of(loop->args.count, branch->results.items);
      loop->start = LIST_LAST(branch->results);
    }
    LIST_PUSH(home, statement);
  }
}
