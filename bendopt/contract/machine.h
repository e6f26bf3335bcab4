// A symbolic machine that runs C syntax. A branch on an unknown takes one side and notes the other,
// and the function is run again until no side is left. What it can't follow is a failure.
#pragma once

#include <setjmp.h>

#include "contract/word.h"
#include "ir/view.h"

// NULL if the function `fact`, which takes nothing, meets all its expectations on every path;
// otherwise why not. `bits` is scratch space that calls may share; it starts as NULL.
const char* machine_prove(View* view, const char* fact, Bits** bits);

// The rest is for the machine's own files.

typedef struct Memory Memory;

typedef struct {
  const Symbol* function;
  uint64_t* variables; // their addresses; 0 until first used
  Word result;
  const Node* sought; // the case or label that a jump is looking for
} Frame;

// An operation that the machine knows only to give the same result for the same operands.
typedef struct {
  int operation;
  Word left, right, result;
} Opaque;

typedef LIST(bool) Choices;

// One run down one path.
typedef struct {
  View* view;
  Bits* bits;
  Bit path; // what the unknowns satisfy if the run gets here
  Choices* choices;
  int choices_made;

  Memory* memory;
  Frame* frame;
  Map replacements; // function name -> the Symbol that stands in for it
  LIST(Opaque) opaques;
  uint32_t unknowns;
  int steps, depth;

  const char* failure;
  jmp_buf stop;
} Machine;

_Noreturn void machine_fail(Machine* machine, const char* pattern, ...)
    __attribute__((format(printf, 2, 3)));
bool machine_decide(Machine* machine, Bit condition); // this is where paths part
bool machine_knows(Machine* machine, Bit condition);  // whether it must hold on this path
void machine_assume(Machine* machine, Bit condition);
uint64_t machine_settle(Machine* machine, Word word); // one path for each value it can have
Word machine_unknown(Machine* machine, int place, int width);
Word machine_opaque(Machine* machine, int operation, Word left, Word right);
