// Which values grow by the same amount in every step of a loop, and when its exits are due.
#pragma once

#include "ir/flow.h"

typedef struct {
  const Statement* loop;
  Map strides;
} Induction;

// An exit at the top level of a step that is known not to be taken for a number of steps.
typedef struct {
  Value* condition;
  Value* steps; // U64, from the carried values of the step that it counts from
} CountedExit;
typedef LIST(CountedExit) CountedExits;

Induction induction_of(const Statement* loop);

// What each step adds to `value`, modulo its width: an invariant of its sort, or a U64 count of
// elements for a pointer. NULL if there is none. A counted loop's counter grows by 1 a step.
Value* induction_stride(Induction* induction, Value* value);

CountedExits induction_exits(Induction* induction);

bool statement_is_guard(const Statement* statement); // an if whose body leaves, with no else
