// Rough counts of cycles, to tell whether vectors would gain and how many to keep in flight.
#pragma once

#include "passes/trees/shapes.h"

enum { VECTOR_LANES = 8 };

// A flow as lanes run it. Each value that varies takes `registers` vectors.
typedef struct {
  const Flow* flow;
  Shapes* shapes;
  int registers;
} LaneCode;

typedef struct {
  double scalar; // for one leaf, as it was
  double gang;   // for all lanes
} Cycles;

Cycles cost_of_flow(const LaneCode* code);
Cycles cost_of_step(const LaneCode* code, const Statement* loop); // less the loops within it

// Whether the operation has no vector form, so that each lane does it in turn.
bool is_done_by_lane(const Value* value);

// The vector instructions of this operation alone.
double cost_of_operation(const Value* value);
