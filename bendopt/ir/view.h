// One way of compiling the input, parsed. Symbols are lowered to syntax as they are asked for.
#pragma once

#include "ir/program.h"

typedef enum { VIEW_HOST, VIEW_CUDA_HOST, VIEW_DEVICE, VIEW_KINDS } ViewKind;

// Text that the parser sees at `offset` of the input, such as a probe. It has no Range.
typedef struct {
  int offset;
  const char* text;
} Insertion;
typedef LIST(Insertion) Insertions;

typedef struct View View;

// The runtime, without the program's spins and segments. `probes` are sorted by offset.
// program_close closes it.
View* view_of_runtime(Program* program, ViewKind kind, Insertions probes);

// Any text in full, such as bendopt's own output. Ranges are offsets into `text`.
View* view_of_text(const char* text, int length, ViewKind kind, Strings parser_flags);
void view_close(View* view); // syntax that was lowered stays valid

// A function or global with its body, or NULL. A Symbol met in a body gets its own this way.
Symbol* view_symbol(View* view, const char* name);
Strings view_names(const View* view); // the functions and globals the text defines, in order

// The first error inside the definition of `name`, or anywhere if `name` is NULL; else NULL.
const char* view_error(View* view, const char* name);
