#include "toolchain/staging.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "toolchain/files.h"
#include "toolchain/scratch.h"

enum { MOST_LINKS = 40 };

static const char* failure(const char* path, int cause) {
  return string_format("%s: %s", path, strerror(cause));
}

bool staging_is_stream(const char* path) {
  if (string_is(path, "-") || string_is(path, "/dev/stdout") || string_is(path, "/dev/stderr") ||
      string_starts(path, "/dev/fd/"))
    return true;
  struct stat status;
  return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

// Unlike realpath, this follows a link whose target doesn't exist yet.
static const char* links_follow(const char* path) {
  for (int i = 0; i < MOST_LINKS; i++) {
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    if (length <= 0) break;
    const char* next = arena_string(target, (size_t)length);
    path = next[0] == '/' ? next : path_join(path_folder(path), next);
  }
  return path;
}

const char* staging_open(Staged* staged, const char* path) {
  *staged = (Staged){.path = path, .draft = path};
  if (staging_is_stream(path)) return NULL;
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (!exists && errno != ENOENT) return failure(path, errno);
  if (string_ends(path, "/") || (exists && S_ISDIR(status.st_mode))) return failure(path, EISDIR);
  staged->destination = links_follow(path);
  const char* error = NULL;
  const char* folder = scratch_folder_in(path_folder(staged->destination), &error);
  if (!folder) return string_format("%s: %s", path, error);
  staged->draft = path_join(folder, path_name(staged->destination));
  return NULL;
}

const char* staging_write(const Staged* staged, const char* bytes, size_t length) {
  const char* error = file_write(staged->draft, bytes, length);
  if (!staged->destination) return error;
  if (error) return string_format("%s%s", staged->path, error + strlen(staged->draft));
  struct stat before;
  if (stat(staged->destination, &before) == 0) chmod(staged->draft, before.st_mode & ACCESSPERMS);
  return NULL;
}

const char* staging_commit(const Staged* staged) {
  if (!staged->destination || rename(staged->draft, staged->destination) == 0) return NULL;
  return failure(staged->path, errno);
}

const char* staging_commit_companion(const Staged* staged, const char* suffix) {
  const char* draft = string_format("%s%s", staged->draft, suffix);
  const char* destination = string_format("%s%s", staged->destination, suffix);
  if (!file_exists(draft) || rename(draft, destination) == 0) return NULL;
  return failure(destination, errno);
}
