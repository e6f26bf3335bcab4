// Compiles Slang to SPIR-V for Vulkan 1.2 with slangc.
#pragma once

#include <stdint.h>

#include "base/text.h"

typedef LIST(uint32_t) SpirV;

typedef struct {
  const Text* source;
  const char* name;        // of its files, less .slang and .spv
  const char* keep_folder; // where to leave them, or NULL
  bool is_verbose;
} SlangBuild;

// $SLANGC, else the slangc on PATH. NULL, with the cause in `error`, if there is none.
const char* slang_find(const char** error);

// NULL, or why there is no module. It must pass spirv-val, if that is on PATH.
const char* slang_compile(const SlangBuild* build, SpirV* module);
