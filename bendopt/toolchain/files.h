// Reading and writing whole files, and taking paths apart.
// A function that can fail returns NULL, or a message of the form "path: cause".
#pragma once

#include "base/text.h"

enum { FILE_LIMIT_MEGABYTES = 256 };

// "-" is standard input. A file over the limit is refused without being read.
const char* file_read(const char* path, Text* contents);

// Writes in place, and "-" is standard output. For what users keep, see staging.h.
const char* file_write(const char* path, const char* bytes, size_t length);

bool file_exists(const char* path);
bool file_is_same(const char* path, const char* other); // both exist and are one file
const char* folder_make_all(const char* path);          // as mkdir -p

const char* path_shown(const char* path);  // "<stdin>" for "-"
const char* path_name(const char* path);   // "b.c" of "a/b.c"
const char* path_stem(const char* path);   // "b" of "a/b.c"
const char* path_folder(const char* path); // "a" of "a/b.c", "." of "b.c"
const char* path_join(const char* folder, const char* name);
const char* path_absolute(const char* path);
