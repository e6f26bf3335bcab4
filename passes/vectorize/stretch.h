// What the vectorizer knows about a stretch: a counted loop without masks on its streams.
#pragma once

#include "ir/loop_plan.h"

typedef struct {
  LoopVersion* version;
  Statement* loop;
  Induction induction;
  Values blocks;         // the pointers to the arrays that it touches
  Values written;        // those of them that it stores to
  bool branches;         // some step has an if
  bool is_dense;         // every access stays in place or moves by a few cells
  bool loads_last_store; // a step reads a cell that the one before wrote
} Stretch;

// Returns the cause if the steps do more than compute, load and store.
const char* stretch_read(Stretch* stretch, LoopVersion* version);

Value* pointer_block(Value* pointer);

// Whether no array that it writes is also reached through another handle.
Value* stretch_is_disjoint(const Stretch* stretch);

// A counted loop from `start` to the stretch's end, with new variables like `initial`.
Statement* stretch_add_loop(const Stretch* stretch, Block* block, Values initial, Value* start,
                            int stride);
void loop_finish(Statement* loop, Values next);

// Appends step number `step` from `carried`, and returns the carried values after it.
Values stretch_add_step(const Stretch* stretch, Block* block, Value* step, Values carried);

// Where `condition` holds, runs `lead` first, which yields the carried values and how many steps it
// took. The stretch then takes the rest.
void stretch_lead_with(Stretch* stretch, Value* condition, Block lead);
