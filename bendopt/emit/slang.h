// Translates the kernels of a device view, and all that they reach, to Slang.
#pragma once

#include "base/text.h"
#include "ir/view.h"

// A kernel's first argument, the heap, is kept in the tables. Their address and the other
// arguments fill the 128 bytes of push constants that Vulkan promises.
enum { SLANG_ARGUMENT_BYTES = 120 };

typedef struct {
  int offset, size; // in bytes, among the kernel's arguments
} SlangParameter;

typedef struct {
  const char* name;                // of the kernel and of its entry point
  LIST(SlangParameter) parameters; // after the heap
} SlangKernel;

typedef struct {
  Text source; // one whole Slang file
  Text tables; // the first bytes of the buffer that holds the device's global variables
  LIST(SlangKernel) kernels;
  LIST(int) global_offsets; // in the tables, of each global that was asked for
  int function_count;
  const char* error; // names the function and what in it has no translation
} SlangProgram;

// `globals` are those that the host reads or writes.
SlangProgram slang_translate(View* view, Strings kernels, Strings globals);
