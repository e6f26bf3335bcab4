// The IR that passes work on: structured single assignment over pure values. It is the same for
// every view. Helper spins are inlined, and locals, o[k] and boxing of floats are gone.
#pragma once

#include "ir/program.h"
#include "ir/value.h"

typedef enum {
  STATEMENT_LET,     // args are computed here, not where they are first used
  STATEMENT_LOAD,    // results[0] = *args[0]; its sort may be F32 or a vector
  STATEMENT_STORE,   // *args[0] = args[1]
  STATEMENT_CALL,    // results = name(args): a runtime function with effects
  STATEMENT_SPIN,    // results = callee(args); fails if that does
  STATEMENT_SEGMENT, // results = callee(args), run to its return; only in a direct flow
  STATEMENT_POLL,    // fails if a lane has posted an error
  STATEMENT_IF,      // args[0] ? body : otherwise; results are what the arm yields
  STATEMENT_LOOP,    // carried = args; repeats body; results are what a break gives

  // Each block ends in one of these, or in an if or loop that never falls through. The builders
  // give an arm that leaves as the body of an if with no results, and go on after the if.
  STATEMENT_YIELD,  // ends an arm, or a loop's step with the next carried values
  STATEMENT_BREAK,  // leaves the innermost loop
  STATEMENT_RETURN, // the flow's results
  STATEMENT_FAIL,   // `return 0`: an error was posted
} StatementKind;

typedef enum {
  EFFECT_READS = 1,  // array cells or heap words
  EFFECT_WRITES = 2, // likewise
  EFFECT_HEAP = 4,   // allocates, frees or changes a count
  EFFECT_FAILS = 8,  // may post an error
} Effect;

typedef struct Statement Statement;
typedef LIST(Statement*) Block;

struct Statement {
  StatementKind kind;
  Values args, results;
  Block body, otherwise;

  // A call, spin or segment.
  const char* name;
  Definition* callee;
  unsigned effects;
  // A call that takes a local array: args[array_at] stands for it, `array` is what it holds, and
  // the last array.count results are what it holds afterwards.
  Values array;
  int array_at;

  // A loop. Its variables all have ids from `first_id` on.
  Values carried;
  int first_id;
  // A counted loop also runs `counter` (U64, below 2^31) from `start`, by `stride`, while
  // counter + stride <= end. Its results are then the carried values and, last, the counter.
  Value *counter, *start, *end;
  int stride;
  const char* pragma; // printed in front of it
  bool polls;         // the error poll stands in each step, as Bend wrote it
};

typedef struct {
  Definition* definition;
  Values parameters;
  Block body;
  int result_count;     // -1 if it never returns
  int restricted_count; // this many of the first parameters are pointers to arrays that are apart
} Flow;

typedef struct {
  bool inlines_loops; // otherwise a spin that loops stays a STATEMENT_SPIN
} FlowOptions;

// The builders return NULL, with the cause in `why`, for code they don't understand.

// A spin as a function from its parameters (after `e` and `o`) to o[]. Where a parameter is the
// address of the handle before it, it is that handle's OP_LOCATION.
Flow* flow_of_spin(Program* program, Definition* spin, FlowOptions options, const char** why);

// A segment as `seq` runs it, in direct style: a function from r0.. to its results, with frames,
// continuations and joins resolved. A call with a frame is a STATEMENT_SEGMENT, as is a jump to
// another def, and a jump back to its own head is a loop.
Flow* flow_of_segment(Program* program, Definition* segment, FlowOptions options, const char** why);

// The loop of a spin or segment, entered at its head.
typedef struct {
  // Its body is one loop. A spin's returns what the spin does. A segment's runs the steps that
  // only go round again, and returns `state` as it is in front of the first step that doesn't.
  Flow* flow;
  Strings arguments; // for each parameter, the local that holds it at the head
  Strings state;     // a segment's locals that the results go back to
  Range head;        // the macro that opens the loop
} LoopFlow;
LoopFlow* flow_of_loop(Program* program, Definition* definition, const char** why);

// What a call to a spin does, as far as its callers need to know.
typedef struct {
  unsigned effects;
  int* passed_through; // for each result, the parameter that it always equals, or -1
  int result_count;
} SpinSummary;
const SpinSummary* spin_summary(Program* program, Definition* spin); // NULL if not understood

Statement* block_add(Block* block, StatementKind kind, Values args);
void block_append(Block* block, Block more);
Statement* block_add_guard(Block* block, Value* condition); // an if whose body is yours to fill
Value* value_like(const Value* model);                      // a new variable of its sort and lanes
Values values_like(Values models);
Values values_substitute(Values values, Map* replacements);
Value* statement_add_result(Statement* statement, Sort sort);
Values values_of(int count, Value* const* values);
#define VALUES(...)                                                                                \
  values_of(sizeof((Value*[]){__VA_ARGS__}) / sizeof(Value*), (Value*[]){__VA_ARGS__})

bool block_falls_through(Block block);                  // whether it can reach a yield at its end
unsigned statement_effects(const Statement* statement); // with all nested in it
unsigned block_effects(Block block);

// Visits each statement, nested ones too, in order.
typedef void StatementVisitor(Statement* statement, void* context);
void block_walk(Block block, StatementVisitor* visit, void* context);
void block_walk_values(Block block, ValueVisitor* visit, void* context); // each value used, once

// `replacements` also caches, so use a new one for each copy of the same block.
// Appends a copy of `from` with new variables and with `replacements` applied, adding the new
// variables to it. An if whose condition becomes constant is resolved. A final yield is not
// copied: its values go to `yielded`. Returns false if the copy ends without reaching it.
bool block_copy(Block* to, Block from, Map* replacements, Values* yielded);

int block_operations(Block block); // how many distinct values it computes

// For each result, the parameter that it always equals, or -1.
int* flow_passed_through(const Flow* flow);

// Removes loads, results and carried values that nothing uses.
void flow_prune(Flow* flow);

// Whether `value` is the same in every step of `loop`.
static inline bool loop_is_invariant(const Statement* loop, const Value* value) {
  return value->newest < loop->first_id;
}
