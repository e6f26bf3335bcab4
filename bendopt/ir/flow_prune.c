// Dead code: mark what the flow's effects and results need until nothing changes, then sweep.
#include "ir/flow.h"

// Where a block's yield and break send their values.
typedef struct {
  Values yield_to, break_to;
} Targets;

static bool is_live(const Map* live, const void* thing) { return map_get_at(live, thing) != NULL; }

static void mark(Map* live, Value* value) { value_walk(value, live, NULL, NULL); }

static void mark_feeding(Map* live, Values sources, Values targets) {
  for (int i = 0; i < sources.count && i < targets.count; i++)
    if (is_live(live, targets.items[i])) mark(live, sources.items[i]);
}

static bool any_live(const Map* live, Values values) {
  FOR_EACH(value, values) {
    if (is_live(live, value)) return true;
  }
  return false;
}

static Targets targets_inside(const Statement* statement, Targets outer) {
  if (statement->kind == STATEMENT_IF) return (Targets){statement->results, outer.break_to};
  return (Targets){statement->carried, statement->results};
}

static bool mark_block(Map* live, Block block, Targets targets);

static void mark_loop(Map* live, Statement* loop) {
  if (loop->counter) {
    mark(live, loop->start);
    mark(live, loop->end);
    mark(live, LIST_LAST(loop->results));
    mark_feeding(live, loop->carried, loop->results);
    mark_feeding(live, loop->results, loop->carried);
  }
  mark_block(live, loop->body, targets_inside(loop, (Targets){0}));
  mark_feeding(live, loop->args, loop->carried);
}

// Returns whether the statement has to stay.
static bool mark_statement(Map* live, Statement* statement, Targets targets) {
  bool stays = true;
  switch (statement->kind) {
  case STATEMENT_YIELD: mark_feeding(live, statement->args, targets.yield_to); return false;
  case STATEMENT_BREAK: mark_feeding(live, statement->args, targets.break_to); return true;
  case STATEMENT_LOOP: mark_loop(live, statement); return true;
  case STATEMENT_IF:
    stays = mark_block(live, statement->body, targets_inside(statement, targets));
    stays |= mark_block(live, statement->otherwise, targets_inside(statement, targets));
    break;
  case STATEMENT_LOAD:
  case STATEMENT_CALL: stays = statement_effects(statement) & ~(unsigned)EFFECT_READS; break;
  default: break;
  }
  if (!stays && !any_live(live, statement->results)) return false;
  FOR_EACH(value, statement->args) mark(live, value);
  FOR_EACH(value, statement->array) mark(live, value);
  return true;
}

static bool mark_block(Map* live, Block block, Targets targets) {
  bool any_stays = false;
  for (int i = block.count - 1; i >= 0; i--) {
    if (!mark_statement(live, block.items[i], targets)) continue;
    map_put_at(live, block.items[i], block.items[i]);
    any_stays = true;
  }
  return any_stays;
}

static Values keep_feeding(const Map* live, Values sources, Values targets) {
  Values kept = {0};
  for (int i = 0; i < sources.count; i++)
    if (is_live(live, targets.items[i])) LIST_PUSH(&kept, sources.items[i]);
  return kept;
}

static Block sweep(const Map* live, Block block, Targets targets) {
  Block kept = {0};
  FOR_EACH(statement, block) {
    StatementKind kind = statement->kind;
    if (kind != STATEMENT_YIELD && !is_live(live, statement)) continue;
    LIST_PUSH(&kept, statement);
    if (kind == STATEMENT_YIELD || kind == STATEMENT_BREAK)
      statement->args = keep_feeding(live, statement->args,
                                     kind == STATEMENT_YIELD ? targets.yield_to : targets.break_to);
    if (kind != STATEMENT_IF && kind != STATEMENT_LOOP) continue;
    statement->body = sweep(live, statement->body, targets_inside(statement, targets));
    statement->otherwise = sweep(live, statement->otherwise, targets_inside(statement, targets));
    if (kind == STATEMENT_LOOP)
      statement->args = keep_feeding(live, statement->args, statement->carried);
    statement->carried = keep_feeding(live, statement->carried, statement->carried);
    statement->results = keep_feeding(live, statement->results, statement->results);
  }
  return kept;
}

void flow_prune(Flow* flow) {
  Map live = {0};
  size_t before = 0;
  do {
    before = live.count;
    mark_block(&live, flow->body, (Targets){0});
  } while (live.count != before);
  flow->body = sweep(&live, flow->body, (Targets){0});
}
