// Strings in the arena.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/list.h"

// A growing string. A zeroed Text is empty; once written, `bytes` ends in a NUL.
typedef struct {
  char* bytes;
  size_t length, capacity;
} Text;

void text_append(Text* text, const char* bytes, size_t length);
void text_add(Text* text, const char* string);
void text_printf(Text* text, const char* pattern, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(Text* text, const char* pattern, va_list arguments);
const char* text_string(const Text* text);

char* string_format(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
bool string_is(const char* string, const char* other); // false if either is NULL
bool string_starts(const char* string, const char* prefix);
bool string_ends(const char* string, const char* suffix);
Strings string_split(const char* string, const char* separators); // drops empty parts
const char* strings_join(Strings strings, const char* separator);
bool strings_have(Strings strings, const char* string);
const char* plural(int count, const char* noun); // "1 mask", "2 masks"
