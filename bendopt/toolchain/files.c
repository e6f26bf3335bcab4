#include "toolchain/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"

enum { LIMIT_BYTES = FILE_LIMIT_MEGABYTES << 20, FIRST_BYTES = 1 << 20 };

// An inherited stream may be non-blocking.
static bool should_retry(int stream, short events) {
  if (errno == EAGAIN) return poll(&(struct pollfd){stream, events, 0}, 1, -1) >= 0;
  return errno == EINTR;
}

// Fills `bytes` until it is full or the stream ends. Returns an errno.
static int read_fully(int stream, char* bytes, size_t size, size_t* length) {
  while (*length < size) {
    ssize_t count = read(stream, bytes + *length, size - *length);
    if (count == 0) break;
    if (count > 0) *length += (size_t)count;
    if (count < 0 && !should_retry(stream, POLLIN)) return errno;
  }
  return 0;
}

// Grows a mapping rather than a Text, which would keep every smaller copy of itself.
static int read_unsized(int stream, Text* contents) {
  size_t size = FIRST_BYTES, length = 0;
  char* bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bytes == MAP_FAILED) return errno;
  int cause;
  while (!(cause = read_fully(stream, bytes, size, &length)) && length == size) {
    size_t larger = size < LIMIT_BYTES ? 2 * size : size + 1;
    char* grown = length > LIMIT_BYTES ? MAP_FAILED : mremap(bytes, size, larger, MREMAP_MAYMOVE);
    if (grown == MAP_FAILED) {
      cause = length > LIMIT_BYTES ? EFBIG : ENOMEM;
      break;
    }
    bytes = grown;
    size = larger;
  }
  if (!cause) text_append(contents, bytes, length);
  munmap(bytes, size);
  return cause;
}

static int read_stream(int stream, Text* contents) {
  struct stat status;
  if (fstat(stream, &status) != 0) return errno;
  if (!S_ISREG(status.st_mode) || !status.st_size) return read_unsized(stream, contents);
  if (status.st_size > LIMIT_BYTES) return EFBIG;
  size_t size = (size_t)status.st_size;
  *contents = (Text){.bytes = arena_alloc(size + 1), .capacity = size + 1};
  return read_fully(stream, contents->bytes, size, &contents->length);
}

const char* file_read(const char* path, Text* contents) {
  *contents = (Text){0};
  bool is_standard = string_is(path, "-");
  int stream = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
  int cause = stream < 0 ? errno : read_stream(stream, contents);
  if (stream >= 0 && !is_standard) close(stream);
  if (cause == EFBIG)
    return string_format("%s: larger than the limit of %d MB", path_shown(path),
                         FILE_LIMIT_MEGABYTES);
  return cause ? string_format("%s: %s", path_shown(path), strerror(cause)) : NULL;
}

static int write_fully(int stream, const char* bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t count = write(stream, bytes + done, length - done);
    if (count >= 0) done += (size_t)count;
    if (count < 0 && !should_retry(stream, POLLOUT)) return errno;
  }
  return 0;
}

const char* file_write(const char* path, const char* bytes, size_t length) {
  bool is_standard = string_is(path, "-");
  int stream =
      is_standard ? STDOUT_FILENO : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  int cause = stream < 0 ? errno : write_fully(stream, bytes, length);
  if (stream >= 0 && !is_standard && close(stream) != 0 && !cause) cause = errno;
  return cause ? string_format("%s: %s", is_standard ? "<stdout>" : path, strerror(cause)) : NULL;
}

bool file_exists(const char* path) { return access(path, F_OK) == 0; }

bool file_is_same(const char* path, const char* other) {
  struct stat first, second;
  return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

const char* folder_make_all(const char* path) {
  const char* parent = path_folder(path);
  if (!file_exists(parent) && strlen(parent) < strlen(path)) folder_make_all(parent);
  if (mkdir(path, 0777) != 0 && (errno != EEXIST || access(path_join(path, "."), W_OK) != 0))
    return string_format("%s: %s", path, strerror(errno));
  return NULL;
}

const char* path_shown(const char* path) { return string_is(path, "-") ? "<stdin>" : path; }

const char* path_name(const char* path) {
  const char* slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char* path_stem(const char* path) {
  const char* name = path_name(path);
  const char* dot = strrchr(name, '.');
  return dot && dot != name ? arena_string(name, (size_t)(dot - name)) : name;
}

const char* path_folder(const char* path) {
  const char* slash = strrchr(path, '/');
  if (!slash) return ".";
  return slash == path ? "/" : arena_string(path, (size_t)(slash - path));
}

const char* path_join(const char* folder, const char* name) {
  return string_format("%s%s%s", folder, string_ends(folder, "/") ? "" : "/", name);
}

const char* path_absolute(const char* path) {
  char here[PATH_MAX];
  if (path[0] == '/' || !getcwd(here, sizeof here)) return path;
  return string_is(path, ".") ? arena_string(here, strlen(here)) : path_join(here, path);
}
