#include "support/files.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/process.h"

static const char* made_folder(const char* path) {
  cr_assert(mkdir(path, 0777) == 0 || errno == EEXIST, "%s: %s", path, strerror(errno));
  return path;
}

static const char* folder_from(const char* variable, const char* otherwise) {
  const char* path = getenv(variable);
  return test_absolute(made_folder(path && *path ? path : otherwise));
}

const char* test_folder(void) {
  char* path = string_format("%s/XXXXXX", folder_from("TEST_SCRATCH", "build/scratch"));
  cr_assert(mkdtemp(path), "%s: %s", path, strerror(errno));
  return path;
}

const char* test_temporary(const char* name, const char* text) {
  const char* path = string_format("%s/%s", test_folder(), name);
  test_write(path, text);
  return path;
}

const char* test_absolute(const char* path) {
  char here[4096];
  if (path[0] == '/') return path;
  cr_assert(getcwd(here, sizeof here));
  return string_format("%s/%s", here, path);
}

const char* test_read(const char* path) {
  FILE* file = fopen(path, "rb");
  cr_assert(file, "%s: %s", path, strerror(errno));
  if (!file) return "";
  Text text = {0};
  char block[1 << 14];
  while (!feof(file) && !ferror(file))
    text_append(&text, block, fread(block, 1, sizeof block, file));
  fclose(file);
  return text_string(&text);
}

void test_write(const char* path, const char* text) {
  FILE* file = fopen(path, "wb");
  bool written = file && fputs(text, file) >= 0;
  if (file && fclose(file) != 0) written = false;
  cr_assert(written, "%s: %s", path, strerror(errno));
}

bool test_exists(const char* path) { return access(path, F_OK) == 0; }

Strings test_glob(const char* pattern) {
  Strings paths = {0};
  glob_t found = {0};
  glob(pattern, 0, NULL, &found);
  for (size_t i = 0; i < found.gl_pathc; i++)
    LIST_PUSH(&paths, string_format("%s", found.gl_pathv[i]));
  globfree(&found);
  return paths;
}

const char* test_which(const char* tool) {
  if (strchr(tool, '/')) return access(tool, X_OK) == 0 ? test_absolute(tool) : NULL;
  const char* search = getenv("PATH");
  Strings folders = string_split(search ? search : "", ":");
  FOR_EACH(folder, folders) {
    const char* path = string_format("%s/%s", folder, tool);
    if (access(path, X_OK) == 0) return test_absolute(path);
  }
  return NULL;
}

int test_count(const char* text, const char* part) {
  int count = 0;
  for (text = strstr(text, part); text; text = strstr(text + strlen(part), part)) count++;
  return count;
}

const char* test_replace(const char* text, const char* old, const char* replacement) {
  const char* at = strstr(text, old);
  cr_assert(at, "the text has no `%s`", old);
  return at ? string_format("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old))
            : text;
}

const char* test_cache_path(const char* key, const char* name) {
  uint64_t hash = 0xcbf29ce484222325; // FNV-1a
  for (const char* at = key; *at; at++) hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
  const char* cache = folder_from("TEST_CACHE", "build/cache");
  const char* folder = string_format("%s/%016" PRIx64 "-%zx", cache, hash, strlen(key));
  return string_format("%s/%s", made_folder(folder), name);
}

// The last step is a rename within one folder, so tests that run at once see all or nothing.
void test_keep(const char* made, const char* cache_path) {
  const char* partial = string_format("%s.%d", cache_path, (int)getpid());
  if (rename(made, partial) != 0) test_run_ok(WORDS("mv", made, partial));
  cr_assert(rename(partial, cache_path) == 0, "%s: %s", cache_path, strerror(errno));
}
