// The file that a command works on: emitted C, a .bend source, or standard input.
// A function that can fail returns NULL, or one line that names the file and the cause.
#pragma once

#include "cli/options.h"
#include "passes/pass.h"

typedef struct {
  const char* path;  // as given
  const char* title; // the file that messages and remarks name
  bool has_lines;    // false if that is a .bend source, whose lines are not the C's
  Text text;         // the C as it came
  Program* program;
  double parse_seconds;
} Input;

const char* input_check(const char* path); // that it can be read

// Fills in all but the program. It runs Bend on a .bend file; `keep_folder` may be NULL.
const char* input_read(Input* input, const char* path, const Options* options,
                       const char* keep_folder);
const char* input_parse(Input* input, const Options* options);

// For a command with one file: checks the options, reads, parses, and makes the request.
const char* input_load(Input* input, Request* request, const Options* options);

void input_close(Input* input); // also after a failure
