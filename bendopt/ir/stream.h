// Array indices that move by a fixed stride, and how long they go without wrapping.
#pragma once

#include "ir/induction.h"

// Indices into one array that stay a few cells apart, such as i - 1, i and i + 1.
typedef struct {
  Value* mask;
  Value* base;             // their common part
  Value* stride;           // a U32, read as signed
  int64_t lowest, highest; // of the constants added to `base`
  Values wraps;            // the OP_WRAP values
} Stream;
typedef LIST(Stream) Streams;

// Whether it is a constant, such as a hash's multiplier, that wraps every few steps in any array.
bool stride_scatters(const Value* stride);

// Adds `wrap`, whose mask is invariant and whose index grows by `stride`, to the stream it fits.
void streams_add(Streams* streams, Value* wrap, Value* stride);

Value* stream_start(const Stream* stream); // the cell that its lowest index names, a U32

// For how many steps, this one included, none of its indices wraps: a U32, maybe 0. Only for a
// stream whose array is at least as long as it is wide.
Value* stream_room(const Stream* stream);

// Whether the array is that long, and a run from end to end takes at least `steps` steps.
Value* stream_is_long(const Stream* stream, int steps);

// The cell that `wrap` names `step` steps after the one whose stream_start was `start`, as a U64.
Value* stream_cell(const Stream* stream, const Value* wrap, Value* start, Value* step);
