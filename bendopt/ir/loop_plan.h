// How a loop is to be rebuilt. The loop passes each fill in their part, and one lowering makes the
// flow, so any choice of them gives one fast path.
//
//   for (;;) {
//     the stretch: a counted loop, for as many steps as no exit is due and no stream wraps
//     one step as Bend wrote it, which takes the exit or the wrap
//   }
#pragma once

#include "ir/stream.h"

typedef enum { SIDE_HOST, SIDE_DEVICE, SIDE_COUNT } Side;

typedef struct {
  const char* name;
  Flow* flow;
} Helper;

typedef struct {
  Flow* flow;           // takes the place of the loop
  Block* stretch_block; // holds `stretch`
  Statement* stretch;   // NULL if there are no streams and no blocks
  LIST(Helper) helpers; // functions that the flow calls, always inlined
  bool uses_vectors;    // on the host it is then built for each CPU
  int least_steps;      // it pays from this many on
} LoopVersion;

typedef struct {
  Definition* definition;
  LoopFlow* head; // NULL if the loop isn't understood
  const char* why_not;
  Statement* loop;
  Block step;     // its body, less the arms that leave it
  int operations; // in that
  Induction induction;
  CountedExits exits;
  bool exits_early; // on something other than a count
  Values wraps;     // the masked indices of the steps that go round again

  bool is_too_dear; // for the program's allowance of new code
  Values hoisted;   // invariants to compute in front of the loop
  Streams streams;  // whose masks the stretch does without
  int block_steps;  // on the device, the longest stretch between polls; 0 keeps Bend's poll

  LoopVersion* unmasked[SIDE_COUNT]; // read it through loop_plan_unmasked
} LoopPlan;

LoopPlan* loop_plan_of(Program* program, Definition* definition);

// The version that does without the streams' masks, or NULL if there are no streams.
// It is made once, so a pass may change it; the plan is then fixed.
LoopVersion* loop_plan_unmasked(LoopPlan* plan, Side side);

// The version that keeps all masks, or NULL if it would be the loop as it is.
LoopVersion* loop_plan_masked(LoopPlan* plan, Side side);

// A flow with the version's parameters that fails unless the unmasked version may run and pays.
Flow* loop_plan_guard(LoopPlan* plan, Side side);
