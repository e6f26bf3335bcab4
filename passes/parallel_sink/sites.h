// Where a segment that runs after a fork frees values, and what it needs to go on from there.
#pragma once

#include "passes/parallel_sink/calls.h"

typedef LIST(Range) Ranges;

// One or more statements in a row that each make a call that sinks.
typedef struct {
  Range range;
  Calls calls;
  int sinks;

  Ranges rest;         // the statements that run after them, innermost block first
  LIST(Symbol*) kept;  // the variables from before them that the rest uses
  int kept_words;      // an array counts each element
  const char* refusal; // why the segment can't be resumed here, or NULL
} SinkSite;
typedef LIST(SinkSite) SinkSites;

// The segments that may sink after a fork or a `!`, in file order: joins, continuations, and what
// they call directly unless it loops.
Definitions sink_segments(SinkCalls* known);

// In source order.
SinkSites sink_sites(SinkCalls* known, const Symbol* function);
