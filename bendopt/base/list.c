#include "base/list.h"

#include <string.h>

#include "base/arena.h"

void* list_grow(const void* items, int* capacity, size_t item_size) {
  int old_capacity = *capacity;
  *capacity = old_capacity ? 2 * old_capacity : 2;
  void* grown = arena_alloc((size_t)*capacity * item_size);
  if (old_capacity) memcpy(grown, items, (size_t)old_capacity * item_size);
  return grown;
}
