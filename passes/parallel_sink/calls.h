// The calls that free a value: term_sink, and helper spins that sink. Each has a twin, named with
// a prefix, that frees only a budget of nodes and adds what is left to `bendopt_rest[0]`.
#pragma once

#include "base/text.h"
#include "ir/program.h"

typedef LIST(const Node*) Calls;

// A zeroed one with its program set is ready.
typedef struct {
  Program* program;
  Map spins;  // name -> what is known of it
  Text twins; // the definitions of the spins' twins
} SinkCalls;

// How many sinks the twin of `call` would stand in for; 0 if it has none or frees only scalars.
int sink_calls_count(SinkCalls* known, const Node* call);

// Appends `range` with each of `calls`, which are in source order, turned to its twin. The twins of
// spins are added to `known` as they are needed.
void sink_calls_redirect(SinkCalls* known, Text* text, Range range, Calls calls);

// Whether `segment` names term_sink or calls a spin that has a twin. It may parse spins.
bool sink_calls_occur_in(SinkCalls* known, const Definition* segment);
