// The emitted forms of a fixture: whole C files, ready for bendopt or for clang.
#pragma once

#include <stdbool.h>

#include "base/text.h"

typedef struct {
  const char* fixture;  // "dot"
  const char* label;    // for messages: "dot (stored, named)", "dot (/usr/bin/bend)"
  const char* path;     // absolute; it lies in the cache, so copy it before changing it
  const char* compiler; // the Bend that emitted all of it; NULL when the runtime is ours
  bool is_numbered;     // Bend 2.0.36's layout: `spin_3`, and runtime flags without +RTS
} TestForm;
typedef LIST(TestForm) TestForms;

// Every form of fixtures/programs/<fixture>.bend: the stored ones, then the real ones.
TestForms test_forms(const char* fixture);

// Our runtime around each of the fixture's parts in fixtures/emitted.
TestForms test_stored_forms(const char* fixture);

// What each of test_compilers emits. `fixture` may also be the path of any .bend file.
TestForms test_real_forms(const char* fixture);

// The first of test_forms, for tests that need just any emitted file.
TestForm test_form(const char* fixture);

// Those that BEND lists, colon-separated; else the `bend` on PATH; else none.
Strings test_compilers(void);
