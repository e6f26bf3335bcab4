// The program model: an emitted file's definitions and tables.
#pragma once

#include "base/map.h"
#include "ir/syntax.h"

typedef enum { DEFINITION_SPIN, DEFINITION_SEGMENT } DefinitionKind;

typedef struct Definition Definition;
typedef LIST(Definition*) Definitions;

struct Definition {
  DefinitionKind kind;
  const char* name;  // "spin_dot", "FID_walk_j0"
  const char* title; // for people: the name less its prefix, where that leaves a word
  int index;         // in Program.definitions
  Range range;       // from its first token to its last brace, without any #if around it
  bool is_runtime;   // one of the runtime's own segments, such as FID_EXIT
  bool on_device;    // a GPU build compiles it and a `!` can reach it

  // Known without parsing the body.
  Strings mentions;    // the runtime's functions and macros that it names
  Definitions callees; // the definitions that it names; itself too, if it does
  Definitions callers;
  bool loops; // it jumps back to its own head

  // A segment's row in FID_T.
  int id, arity, result_words;
  bool is_bang, is_fork_free;

  Symbol* function; // read it through program_function
  bool is_parsed;
  struct SpinFacts* facts; // what the flow builder has worked out about a spin
};

typedef struct {
  const char* name; // "CID_Cons"
  int id, arity;
  bool is_hot;
} Constructor;

// A `#define` of the input. Macros that differ by view have one for each.
typedef struct Macro {
  const char* name;
  Range range; // the directive, up to its last token
  Range body;  // what follows the name and parameters
  struct Macro* next;
} Macro;

typedef struct Program {
  const char* path;
  const char* text; // Bend's own bytes: what an earlier bendopt run added is taken out
  int length;
  Strings earlier_passes; // the passes of that run
  Strings parser_flags;   // -I and -D

  Definitions definitions; // in file order
  Map definitions_by_name;
  LIST(Constructor) constructors; // by id
  Map macros;                     // name -> its first Macro
  bool has_bangs, shares_arrays;

  // Places to insert at, all at file scope in every view.
  int before_spins; // the runtime's types, tables, heap, arrays and tasks are declared
  int after_spins;  // so are all spins

  Range fid_table; // the declaration of FID_T
  struct Front* front;
} Program;

// NULL, with the cause in `error`, for anything but a whole file that Bend emitted.
Program* program_read(const char* path, const char* text, int length, Strings parser_flags,
                      const char** error);
void program_close(Program* program);

Definition* program_find(const Program* program, const char* name);
int program_line(Program* program, int offset, int* column); // in the file as given, from 1
bool definition_mentions(const Definition* definition, const char* name);

// A definition's syntax in the portable view, where the macros that differ between host and
// device stay calls and names (front/embedded/portable.h). NULL if it can't be parsed.
Symbol* program_function(Program* program, Definition* definition);

// Parses these and the spins they call at once, which is far faster than one at a time.
void program_prefetch(Program* program, Definitions definitions);
