#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include "base/arena.h"

static void text_reserve(Text* text, size_t more) {
  size_t needed = text->length + more + 1;
  if (text->bytes && needed <= text->capacity) return;
  text->capacity = needed > 2 * text->capacity ? needed : 2 * text->capacity;
  char* grown = arena_alloc(text->capacity);
  if (text->bytes) memcpy(grown, text->bytes, text->length);
  text->bytes = grown;
}

void text_append(Text* text, const char* bytes, size_t length) {
  text_reserve(text, length);
  if (length) memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
  text->bytes[text->length] = '\0';
}

void text_add(Text* text, const char* string) { text_append(text, string, strlen(string)); }

void text_vprintf(Text* text, const char* pattern, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t length = (size_t)vsnprintf(NULL, 0, pattern, again);
  va_end(again);
  text_reserve(text, length);
  vsnprintf(text->bytes + text->length, length + 1, pattern, arguments);
  text->length += length;
}

void text_printf(Text* text, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(text, pattern, arguments);
  va_end(arguments);
}

const char* text_string(const Text* text) { return text->bytes ? text->bytes : ""; }

char* string_format(const char* pattern, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&text, pattern, arguments);
  va_end(arguments);
  return text.bytes;
}

bool string_is(const char* string, const char* other) {
  return string && other && strcmp(string, other) == 0;
}

bool string_starts(const char* string, const char* prefix) {
  return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends(const char* string, const char* suffix) {
  size_t length = strlen(string), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

Strings string_split(const char* string, const char* separators) {
  Strings parts = {0};
  for (string += strspn(string, separators); *string; string += strspn(string, separators)) {
    size_t length = strcspn(string, separators);
    LIST_PUSH(&parts, arena_string(string, length));
    string += length;
  }
  return parts;
}

const char* strings_join(Strings strings, const char* separator) {
  Text joined = {0};
  for (int i = 0; i < strings.count; i++) {
    if (i) text_add(&joined, separator);
    text_add(&joined, strings.items[i]);
  }
  return text_string(&joined);
}

bool strings_have(Strings strings, const char* string) {
  FOR_EACH(candidate, strings) {
    if (string_is(candidate, string)) return true;
  }
  return false;
}

const char* plural(int count, const char* noun) {
  return string_format("%d %s%s", count, noun, count == 1 ? "" : "s");
}
