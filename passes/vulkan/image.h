// The compiled device program as C: the bendopt_image of runtime-patches/vulkan/image.h.
#pragma once

#include "emit/slang.h"
#include "toolchain/slang.h"

const char* image_text(const SlangProgram* program, SpirV module);
