// Files for tests, which run at the root of the repository. A failure here fails the test.
#pragma once

#include <stdbool.h>

#include "base/text.h"

// A new empty folder, as an absolute path. `make test` clears those of the run before.
const char* test_folder(void);
const char* test_temporary(const char* name, const char* text); // a file in a new folder
const char* test_absolute(const char* path);
const char* test_read(const char* path);
void test_write(const char* path, const char* text);
bool test_exists(const char* path);
Strings test_glob(const char* pattern);   // sorted
const char* test_which(const char* tool); // its path, or NULL if it is not on PATH
int test_count(const char* text, const char* part);

// `text` with the first `old` replaced; the test fails if there is none.
const char* test_replace(const char* text, const char* old, const char* replacement);

// Where the file `name` made from `key` is kept between runs. The key must hold everything that
// the file depends on. If it isn't there yet, make it elsewhere and move it in with test_keep.
const char* test_cache_path(const char* key, const char* name);
void test_keep(const char* made, const char* cache_path);
