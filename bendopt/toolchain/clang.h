// The hand-off to clang, with the choice of compiler and the flags of `bend -o`.
#pragma once

#include "base/text.h"

typedef struct {
  const char* source; // path of the C file
  const char* text;   // its contents, which say what libraries it needs
  const char* binary;
  const char* title; // the binary's name for people
  bool for_gpu;      // it needs #embed
  Strings flags;     // before the source: -I, -D, -L
  Strings libraries; // last on the line
  bool is_verbose;
} ClangBuild;

// The first that is new enough of $CC, clang, and each clang-NN on PATH from the newest down.
const char* clang_find(bool for_gpu, const char** error);

// NULL, or why there is no binary. What clang printed is passed on as it is.
const char* clang_build(const ClangBuild* build);
