// What differs between two snapshots.
#pragma once

#include "compare/snapshot.h"

typedef enum { CHANGE_REMOVED, CHANGE_ADDED, CHANGE_CHANGED } ChangeKind;
extern const char* const change_names[];

typedef struct {
  ChangeKind kind;
  const char* name;
  const Listing *old, *new; // one is NULL unless it changed
  const char* patch;        // NULL if a baseline holds one side
} Change;
typedef LIST(Change) Changes;

enum { COST_UNKNOWN = -1 };

// One number, before and after. Only a kernel's registers can be COST_UNKNOWN.
typedef struct Measure Measure;
typedef LIST(Measure) Measures;
struct Measure {
  const char* flag; // in --fail-on
  const char* key;  // a count's name in JSON, or the kernel's or the pass's
  const char* label;
  int old, new;
  bool is_worse;
  Measures parts; // the definitions where it differs; their `key` is the name
};

typedef struct {
  const Snapshot *old, *new;
  Changes program, runtime;
  bool runtime_differs; // with a baseline, that is all that is known of it
  Measures measures;
  bool differs;
} Comparison;

Comparison comparison_of(Snapshot* old, Snapshot* new);

bool measure_differs(const Measure* measure);
Measures comparison_worse(const Comparison* comparison, Strings flags); // of those asked for
