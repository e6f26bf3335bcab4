// The flow builder's own state. It runs a body symbolically: each local holds a value, a branch
// runs both arms and merges them, and what has an effect becomes a statement.
#pragma once

#include <setjmp.h>

#include "ir/flow.h"

// How control leaves a piece of syntax.
typedef enum {
  EXIT_FALLS, // to what follows it
  EXIT_AGAIN, // to the head of the loop
  EXIT_NEVER, // it has returned, broken out or failed
} Exit;

typedef enum {
  FRAME_INLINED_SPIN,
  FRAME_ROOT_SPIN,
  FRAME_DIRECT_SEGMENT,
  FRAME_SEGMENT_LOOP,
} FrameKind;

// One activation. Its slots are first the outer ones (o[] or r0..), then its variables.
typedef struct Frame {
  FrameKind kind;
  Definition* definition;
  const Symbol* function;
  int* slot_of; // by Symbol.index
  int outer_count, slot_count;
  Statement* loop; // being built
  struct Frame* caller;
} Frame;

// What is known on the path being run.
typedef struct {
  Value** slots; // NULL where not yet declared
  Values stack;  // a direct segment's frames, up to `sp`, and what lies above
  int sp;
  bool has_effects; // since the step began
} Path;

typedef struct {
  Program* program;
  FlowOptions options;
  Definition* root;
  Frame* frame;
  Path path;
  Block* block;
  int work;       // operations evaluated, dear ones counting for more
  int depth;      // of frames and syntax
  int departures; // how often a segment's step was left to the original code
  int result_count;
  const char* why;
  jmp_buf give_up;
} Builder;

enum {
  REGISTER_COUNT = 256,
  MUTATING_EFFECTS = EFFECT_WRITES | EFFECT_HEAP,
  ANY_EFFECT = EFFECT_READS | EFFECT_WRITES | EFFECT_HEAP | EFFECT_FAILS,
};

_Noreturn void builder_give_up(Builder* builder, const char* pattern, ...)
    __attribute__((format(printf, 2, 3)));

// Runs `build`, and returns NULL with the cause in `why` if it gives up.
typedef Flow* FlowMaker(Builder* builder, void* context);
Flow* builder_run(Builder builder, FlowMaker* build, void* context, const char** why);

Statement* builder_add(Builder* builder, StatementKind kind, Values args, unsigned effects);
void frame_enter(Builder* builder, FrameKind kind, Definition* definition);
Value** frame_slot(Builder* builder, const Symbol* variable);
Path path_copy(const Builder* builder);
Sort builder_sort(Builder* builder, const Type* type);

// build_expression.c
Value* build_value(Builder* builder, const Node* node);
int build_constant(Builder* builder, const Node* node);
Values local_array(Builder* builder, const Node* node); // the slots of the array it names, if any

// build_call.c
Value* build_call(Builder* builder, const Node* call);
Value* heap_word(Value* address);

// build_statement.c. In tail position, falling through ends the loop's last step.
Exit build_statement(Builder* builder, const Node* node, bool is_tail);
Value* build_choice(Builder* builder, Value* condition, const Node* then, const Node* otherwise);

// build_loop.c. `step` runs the body once, and slots below `slot_count` may be carried.
typedef Exit StepBuilder(Builder* builder, const Node* body);
typedef struct {
  Statement* statement; // its body has no yield if it never goes round again
  LIST(int) slots;      // of each carried value
} BuiltLoop;
BuiltLoop build_loop(Builder* builder, StepBuilder* step, const Node* body, int slot_count);

// build_spin.c
Exit build_spin_call(Builder* builder, const Node* call);
void build_spin_exit(Builder* builder);
Exit build_spin_step(Builder* builder, const Node* body);
const Node* build_prologue(Builder* builder); // returns the loop's NODE_FOR
Values bind_spin_parameters(Builder* builder);

// build_segment.c. Returns false if `node` is not one of the statements that only segments have.
bool build_segment_statement(Builder* builder, const Node* node, Exit* exit);
Exit build_segment_step(Builder* builder, const Node* body);
Value** stack_slot(Builder* builder, int index);
