// Builds programs for the Vulkan target, and runs them on lavapipe under the validation layers.
#pragma once

#include "support/programs.h"

// Skips the test, aloud, unless slangc, lavapipe and the layers are there (mk/vulkan.mk).
// Afterwards bendopt finds slangc.
void test_need_vulkan(void);
void test_need_slangc(void); // the same for a test that only translates

const char* test_debian_lavapipe(void); // its driver file, or NULL

// `flags` go to bendopt after --target=vulkan.
TestOptimized test_vulkan_optimize(const char* path, Strings flags);
const char* test_vulkan_build(const char* optimized); // the test's own copy of the binary

typedef struct {
  TestOutcome outcome;          // the layers' complaints, if any, are in its `out`
  long dispatches, submissions; // 0 after an error
} TestVulkanRun;

// `settings` are such as WORDS("BEND_VK_DEVICE=0"), and override those that choose lavapipe.
TestVulkanRun test_vulkan_run(Strings command, Strings settings);
