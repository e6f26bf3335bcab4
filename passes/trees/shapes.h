// Which values differ from lane to lane, when each lane runs a flow for another leaf.
#pragma once

#include "ir/flow.h"

// Only the first is a proof. The middle two are guesses, which choose among ways to load and store.
typedef enum {
  SHAPE_UNIFORM,   // the same in all lanes that are on, so it stays a scalar
  SHAPE_LEVEL,     // probably the same
  SHAPE_RISING,    // probably one more in each lane
  SHAPE_SCATTERED, // anything
} Shape;

typedef struct {
  Map variables; // Value -> Shape
  Map derived;   // a cache of the same for other values
  Map divergent; // the loops that lanes may leave at different times
  bool grew;
} Shapes;

// `parameters` has a shape for each of the flow's.
Shapes* shapes_of(const Flow* flow, const Shape* parameters);

Shape shape_of(Shapes* shapes, Value* value);
bool shapes_vary(Shapes* shapes, Value* value);
bool shapes_diverge(const Shapes* shapes, const Statement* loop);

// The U32 index of an access to 32-bit cells of an array that all lanes share; else NULL.
Value* shapes_cell_index(Shapes* shapes, Value* pointer);

// Whether some loop of the block may take steps for which some lanes are off.
bool shapes_idle_in_loops(Shapes* shapes, Block block);
