#include "base/embedded.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

const char* embedded_text(const char* path) {
  for (const EmbeddedFile* file = embedded_files; file->path; file++)
    if (string_is(file->path, path)) return file->text;
  fprintf(stderr, "bendopt: internal error: %s was not built in\n", path);
  abort();
}
