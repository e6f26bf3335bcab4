// Starts other programs: with an argument vector, never a shell. A program and all it starts end
// when its time is up or when bendopt is interrupted.
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef struct {
  Strings arguments;      // the first is the program, which is looked for on PATH
  const char* program;    // the file to run, if that is not the first argument
  Strings environment;    // NAME=value, on top of bendopt's own
  const char* folder;     // where it runs, or NULL
  const char* input_path; // its standard input; NULL gives it an empty one
  const char* activity;   // "compiling out.c": shown on a terminal after two seconds
  double time_limit;      // in seconds; 0 is none
  bool is_verbose;        // print the command first
} Command;

// What a program wrote to one stream. `size` and `hash` cover all of it.
typedef struct {
  Text text; // the first 64 MB
  uint64_t size, hash;
} Capture;

typedef struct {
  int start_error; // errno, if it never ran
  int exit_code;
  int signal; // that ended it, or 0
  bool timed_out;
  Capture output, errors;
  double seconds;
} ProcessResult;

// An argument vector: ARGUMENTS("clang", "--version").
#define ARGUMENTS(...) process_arguments((const char* const[]){__VA_ARGS__, NULL})
Strings process_arguments(const char* const* until_null);
void process_add_arguments(Strings* arguments, Strings more);

ProcessResult process_run(const Command* command);

// NULL if it exited with 0; otherwise "exited with code 1", "was killed by SIGSEGV" and the like.
const char* process_failure(const ProcessResult* result);

// Runs a tool and passes on what it printed, as it is, to standard error.
// NULL if it succeeded; otherwise "clang exited with code 1" and the like.
const char* process_run_tool(const Command* command);

// The executable that starting `name` would run, or NULL.
const char* process_find(const char* name);
