// Outputs that appear whole or not at all. Each is made in a temporary folder beside its place and
// renamed into it, so an existing file survives a failed run.
// A function that can fail returns NULL, or a message of the form "path: cause".
#pragma once

#include "base/text.h"

typedef struct {
  const char* path;        // as the user gave it
  const char* destination; // with links followed; NULL for a stream
  const char* draft;       // the file to write; it has the output's own name
} Staged;

// True for "-", a device or a pipe, which can only be written in place.
bool staging_is_stream(const char* path);

// Fails early, before any work is spent, if `path` can't be written.
const char* staging_open(Staged* staged, const char* path);
const char* staging_write(const Staged* staged, const char* bytes, size_t length);
const char* staging_commit(const Staged* staged);

// Something that a tool left beside the draft, such as ".gpu", goes beside the output.
const char* staging_commit_companion(const Staged* staged, const char* suffix);
