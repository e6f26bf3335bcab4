// The contract's entries. Each is one file, embedded/<name>.c; docs/contract.md gives its form.
#pragma once

#include "base/text.h"
#include "ir/view.h"

// Where in the input a piece of an entry's code is parsed.
typedef enum { SITE_SPINS, SITE_SEGMENT, SITE_END, SITES } Site;

typedef struct {
  const char* function;
  const char* claim;
} Fact;

typedef struct {
  const char* name;
  const char* summary;
  int number;
  bool in_view[VIEW_KINDS];
  Text code[SITES];
  LIST(Fact) facts;
} Entry;
typedef LIST(Entry*) Entries;

Entries entries_read(void); // sorted by name
