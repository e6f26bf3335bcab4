// Changes to the input, all of them insertions between marker lines. So a later run can take them
// out again (front/marks.h), and every byte of Bend's stays. A Metal build sees none of them.
#pragma once

#include "base/text.h"
#include "ir/program.h"

typedef struct {
  int offset;
  int rank; // at one offset, what closes a range comes first and what opens one last
  int order;
  const char* text;
} Edit;

typedef struct {
  LIST(Edit) insertions;
  Map included; // the runtime patches already inserted
} Edits;

// `text` gets lines of its own at `offset`, which is between two tokens or directives.
// Insertions at one offset keep the order they were made in.
void edits_insert(Edits* edits, int offset, const char* text);

// Inserts an embedded file, unless an earlier call did.
void edits_include(Edits* edits, int offset, const char* embedded_path);

// Where the preprocessor finds `condition` true, `text` stands in for `range`. The range holds
// whole #if groups only. `condition` may be "1".
void edits_replace(Edits* edits, Range range, const char* condition, const char* text);

// Within `range`, `name` reads as `new_name`: this frees a runtime function's name for a wrapper.
void edits_rename(Edits* edits, Range range, const char* name, const char* new_name);

// The edited file. It opens with the list of `passes`, and defines BENDOPT_PASS_STRIP_MASKS and
// the like for each. With no edits it is the program's text.
Text edits_apply(const Edits* edits, const Program* program, Strings passes);
