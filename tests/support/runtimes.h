// Changes to the runtime of an emitted file, for tests of what bendopt does with a Bend that it has
// not seen. They find their place by structure, so they work on every layout.
#pragma once

#include "ir/view.h"

Program* test_program(const char* text); // fails the test unless it reads

// `text` with `statements` at the start of a function, whose parameters they call $0, $1 and so on.
const char* test_prepend(const char* text, ViewKind view, const char* function,
                         const char* statements);

// `text` with a new body for each definition of a macro. $0, $1 and so on are its parameters, and
// $* is the body that it had.
const char* test_redefine(const char* text, const char* macro, const char* body);
