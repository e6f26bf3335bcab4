// Growable arrays in the arena. A zeroed list is empty.
#pragma once

#include <stddef.h>

#define LIST(Type)                                                                                 \
  struct {                                                                                         \
    __typeof__(Type)* items;                                                                       \
    int count, capacity;                                                                           \
  }

// Evaluates `list` more than once; `item` is evaluated first and may itself grow the list.
#define LIST_PUSH(list, ...)                                                                       \
  do {                                                                                             \
    __typeof__(*(list)->items) pushed_ = (__VA_ARGS__);                                            \
    if ((list)->count == (list)->capacity)                                                         \
      (list)->items = (__typeof__((list)->items))list_grow((const void*)(list)->items,             \
                                                           &(list)->capacity, sizeof pushed_);     \
    (list)->items[(list)->count++] = pushed_;                                                      \
  } while (0)

// Binds `item` to a copy of each element in turn. `break` and `continue` work as usual.
#define FOR_EACH(item, list)                                                                       \
  for (__typeof__ (*(list).items)(item),                                                           \
       *item##_at = (list).items, *item##_end = item##_at ? item##_at + (list).count : NULL;       \
       item##_at != item##_end && ((item) = *item##_at, 1); item##_at++)

#define LIST_LAST(list) ((list).items[(list).count - 1])

typedef LIST(const char*) Strings;

void* list_grow(const void* items, int* capacity, size_t item_size);
