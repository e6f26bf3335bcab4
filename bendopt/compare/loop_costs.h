// Counts what one step of each loop pays for, as Bend wrote it: masks, polls, allocations and count
// operations, in the loop itself and in the spins it calls that don't loop.
#pragma once

#include "compare/body.h"
#include "compare/listing.h"

typedef struct LoopCosts LoopCosts;

LoopCosts* loop_costs_new(const Program* program);

// `steps` is NULL for a body that could not be read; each kind of call it names then counts once.
void loop_costs_note(LoopCosts* costs, const Definition* definition, Listing* listing,
                     const Steps* steps);
void loop_costs_finish(LoopCosts* costs); // fills in the listings

int cost_add(int count, int more); // stops at a ceiling, as helpers can nest without end
