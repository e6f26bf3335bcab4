// All of bendopt's own memory comes from one arena and is freed at once.
#pragma once

#include <stddef.h>

// Zeroed memory. Running out ends the process with exit code 2.
void* arena_alloc(size_t size);
char* arena_string(const char* text, size_t length);
void arena_release(void);
int arena_generation(void); // changes at each release, which a static cache must notice

#define NEW(Type) ((Type*)arena_alloc(sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type*)arena_alloc(sizeof(Type) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
