// The declarations and directives of a file, other than the program's spins and segments.
#pragma once

#include "ir/program.h"

typedef enum {
  ITEM_RUNTIME,
  ITEM_DERIVED, // it follows from the program's definitions, as WL_TABLE does
  ITEM_SETTING, // it holds for the whole program, as MAIN_FID does
  ITEM_IMAGE,   // STAT_IMG
  ITEM_TABLE,   // one that TAB_AT reads
} ItemRole;

typedef struct {
  ItemRole role;
  const char* name;
  Range range;
  LIST(Range) conditions; // the #if, #elif and #else that it stands under
} Item;
typedef LIST(Item*) Items;

Items items_read(const Program* program);
