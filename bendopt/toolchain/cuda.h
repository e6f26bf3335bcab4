// The hand-off to the CUDA toolkit: what clang needs to build a program for CUDA, and NVRTC.
#pragma once

#include "base/text.h"

// The first of $CUDA_HOME, $CUDA_PATH, /usr/local/cuda and /opt/cuda that holds nvrtc.h, as Bend
// looks for it. NULL, with the cause in `error`, if none does.
const char* cuda_toolkit(const char** error);

bool cuda_arch_is_valid(const char* arch); // such as "sm_90"

// What to add to Bend's CPU build line, after the source file, to build `source` for CUDA. It
// names a C file, written into `folder`, that opens the driver and NVRTC at run time, so the
// program starts where they are missing. Empty, with the cause in `error`, on failure.
Strings cuda_build_flags(const char* source, const char* folder, const char** error);

// "NAME=value" for the environment of `program --gpu-build`: with it the program compiles its
// device program for `arch` and needs no GPU.
const char* cuda_ahead_of_time_setting(const char* arch);

typedef struct {
  const char* name;
  int registers, stack_bytes, spill_bytes;
} CudaKernel;
typedef LIST(CudaKernel) CudaKernels;

// Compiles the device view of `source` with NVRTC, as the program would, for `arch` (NULL means
// sm_90) and with `options` added. Returns NVRTC's log; or NULL, with the cause in `error`, if
// there is no toolkit or the compile fails.
const char* cuda_compile(const char* source, const char* arch, Strings options, const char** error);

// What such a compile makes of each kernel. Empty on failure.
CudaKernels cuda_kernels(const char* source, const char* arch, const char** error);
