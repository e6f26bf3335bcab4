// Adds segments to a program. No other module touches FID_T, WL_TABLE or the segments' numbers.
// New numbers follow the runtime's last, so none of Bend's own changes.
#pragma once

#include "emit/edits.h"

enum { TABLES_WIDEST_SEGMENT = 247 };

typedef struct {
  const char* name; // "FID_bendopt_sink"
  int arity;        // at most TABLES_WIDEST_SEGMENT

  // How many of its words are a call's result, which makes it a continuation: those come in r0
  // and up, and the others on the stack. With 0, all come in registers, of which every program
  // has two.
  int result_words;
  bool is_bang;      // as a task of the host's main loop it goes to the GPU
  bool is_fork_free; // the scheduler runs it as sequential code, and not while the frontier grows
  bool on_device;
  const char* body; // statements, with one WL_OPEN among them and no braces around them
} NewSegment;
typedef LIST(NewSegment) NewSegments;

// What has been added to one program. A zeroed one is empty.
typedef struct {
  Strings names;
} Tables;

// How many more segments can be numbered; 0 if the tables are not in a known form.
int tables_room(const Tables* tables, const Program* program);

// There must be room. The names are defined at Program.before_spins, ahead of what is inserted
// there later.
void tables_add(Tables* tables, Edits* edits, const Program* program, NewSegments segments);
