// Follows a few tracked values through a flow and all that it calls: where they are passed on,
// which of their blocks are read or written, and whether they are used in any other way.
#pragma once

#include "ir/flow.h"

// The tracked values that a value may be, a bit for each, and ORIGIN_OTHER if it may be none.
typedef uint64_t Origins;
typedef LIST(Origins) OriginsList;
enum { ORIGINS_TRACKED_MOST = 63 };
#define ORIGIN_OTHER (UINT64_C(1) << ORIGINS_TRACKED_MOST)

typedef struct {
  Program* program;
  Values tracked;
  Origins uncounted; // keeps and sinks of these have no effect

  // Gathered over every call of origins_trace.
  Origins escaped;       // used other than to reach cells, to be counted or to be passed on
  Origins kept;          // given to term_keep
  Origins read, written; // through their addresses
  Definitions segments;  // called, at any depth
  bool recurses;         // through a segment, or through code that is not understood

  Map flows, calls;
} Tracer;

typedef struct {
  OriginsList results; // all zero if the flow never returns
  unsigned effects;
} Trace;

Trace origins_trace(Tracer* tracer, const Flow* flow, OriginsList arguments);

Origins origins_of_tracked(const Tracer* tracer, const Value* value); // ORIGIN_OTHER if it isn't
