// Loops. Every local is first taken to be the same in all steps; those that a step changes become
// carried values, and the body is run again until no more do. So a handle that comes back through
// helpers unchanged is never carried.
#include "base/arena.h"
#include "ir/builder.h"

typedef enum { SLOT_INVARIANT, SLOT_CARRIED, SLOT_CARRIED_FLOAT } SlotUse;

static Value* as_carried(Value* value, SlotUse use) {
  return use == SLOT_CARRIED_FLOAT ? value_bits(value, SORT_F32) : value;
}

static BuiltLoop begin_attempt(Builder* builder, const SlotUse* uses, int slot_count) {
  BuiltLoop built = {.statement = NEW(Statement)};
  Statement* loop = built.statement;
  *loop = (Statement){.kind = STATEMENT_LOOP, .first_id = value_next_id(), .polls = true};
  builder->path = path_copy(builder);
  for (int i = 0; i < slot_count; i++) {
    if (uses[i] == SLOT_INVARIANT) continue;
    Value** slot = &builder->path.slots[i];
    LIST_PUSH(&built.slots, i);
    LIST_PUSH(&loop->args, as_carried(*slot, uses[i]));
    LIST_PUSH(&loop->carried, value_variable(LIST_LAST(loop->args)->sort));
    *slot = value_bits(LIST_LAST(loop->carried), (*slot)->sort);
  }
  builder->block = &loop->body;
  builder->frame->loop = loop;
  return built;
}

static bool widen_uses(SlotUse* uses, int slot_count, Value* const* first, Value* const* next) {
  bool widened = false;
  for (int i = 0; i < slot_count; i++) {
    if (!first[i] || (uses[i] == SLOT_INVARIANT && next[i] == first[i])) continue;
    bool is_float = next[i]->op == OP_BITS && next[i]->sort == SORT_U32;
    SlotUse use = is_float ? SLOT_CARRIED_FLOAT : SLOT_CARRIED;
    widened |= use > uses[i];
    if (use > uses[i]) uses[i] = use;
  }
  return widened;
}

BuiltLoop build_loop(Builder* builder, StepBuilder* step, const Node* body, int slot_count) {
  SlotUse* uses = NEW_ARRAY(SlotUse, slot_count);
  Block* outer = builder->block;
  Path before = builder->path;
  for (;;) {
    builder->path = before;
    BuiltLoop built = begin_attempt(builder, uses, slot_count);
    Statement* loop = built.statement;
    Exit exit = step(builder, body);
    builder->block = outer;
    if (exit == EXIT_AGAIN && widen_uses(uses, slot_count, before.slots, builder->path.slots))
      continue;
    if (exit == EXIT_AGAIN) {
      Statement* yield = block_add(&loop->body, STATEMENT_YIELD, (Values){0});
      FOR_EACH(slot, built.slots) {
        LIST_PUSH(&yield->args, as_carried(builder->path.slots[slot], uses[slot]));
      }
    }
    builder->path.slots = before.slots;
    LIST_PUSH(outer, loop);
    return built;
  }
}
