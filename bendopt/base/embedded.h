// Files built into the program: runtime-patches/ and each module's embedded/ folder.
#pragma once

typedef struct {
  const char* path; // from the root of the repository
  const char* text;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[]; // sorted by path; a NULL path ends it

const char* embedded_text(const char* path); // the file must exist
