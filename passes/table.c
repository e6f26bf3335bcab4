#include <stddef.h>

#include "base/text.h"
#include "passes/pass.h"

// In the order they run.
#define EACH_PASS(ROW)                                                                             \
  ROW(hoist_masks_pass)                                                                            \
  ROW(strip_masks_pass)                                                                            \
  ROW(batch_poll_pass)                                                                             \
  ROW(vectorize_pass)                                                                              \
  ROW(parallel_sink_pass)                                                                          \
  ROW(flatten_forks_pass)                                                                          \
  ROW(simd_leaves_pass)                                                                            \
  ROW(device_heap_pass)                                                                            \
  ROW(lanes_pass)                                                                                  \
  ROW(leaf_kernel_pass)                                                                            \
  ROW(spread_pass)                                                                                 \
  ROW(vulkan_pass)

#define DECLARE(pass) extern const Pass pass;
#define ADDRESS(pass) &(pass),

EACH_PASS(DECLARE)
const Pass* const pass_table[] = {EACH_PASS(ADDRESS) NULL};

const Pass* pass_find(const char* name) {
  for (const Pass* const* pass = pass_table; *pass; pass++)
    if (string_is((*pass)->name, name)) return *pass;
  return NULL;
}
