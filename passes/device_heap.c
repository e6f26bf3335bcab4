// device-heap: the heap is plain device memory, and the host works on a mirror of it that fetches
// what it touches and sends back what it wrote (runtime-patches/gpu).
//
// It is safe because host and device take turns: the runtime touches the heap only before its
// launches and after it has waited for them. So every driver call of the runtime's must be one that
// cuda/unmanaged.h stands in for, or one that neither sees the heap nor waits.

#include <ctype.h>
#include <string.h>

#include "base/arena.h"
#include "passes/pass.h"

static const char* const PATCHES[] = {
    "runtime-patches/gpu/backend.h",    "runtime-patches/gpu/kernels.h",
    "runtime-patches/cuda/backend.h",   "runtime-patches/gpu/traffic.h",
    "runtime-patches/gpu/mirror.h",     "runtime-patches/gpu/turn.h",
    "runtime-patches/gpu/signals.h",    "runtime-patches/gpu/system_calls.h",
    "runtime-patches/cuda/unmanaged.h",
};

static const char* const KNOWN_CALLS[] = {
    "cuCtxSynchronize", "cuLaunchKernel", "cuMemAdvise",  "cuMemAllocManaged",
    "cuMemcpyDtoH",     "cuMemcpyHtoD",   "cuMemsetD8",   "cuMemPrefetchAsync",
    "cuMemAlloc",       "cuMemFree",      "cuMemGetInfo", "cuInit",
};

static const char* const KNOWN_FAMILIES[] = {"cuDevice", "cuCtxGet", "cuCtxSet", "cuDriver",
                                             "cuFunc",   "cuGet",    "cuModule"};

static bool is_known(const char* call) {
  for (int i = 0; i < COUNT_OF(KNOWN_CALLS); i++)
    if (string_is(call, KNOWN_CALLS[i])) return true;
  for (int i = 0; i < COUNT_OF(KNOWN_FAMILIES); i++)
    if (string_starts(call, KNOWN_FAMILIES[i])) return true;
  return false;
}

typedef struct {
  View* view;
  bool is_ahead_of_patches;
  const char* call;
} Search;

static bool is_unserved_call(const Node* node, void* context) {
  Search* search = context;
  if (node->kind != NODE_CALL || !node->name || !string_starts(node->name, "cu") ||
      !isupper((unsigned char)node->name[strlen("cu")]))
    return false;
  const Symbol* own = view_symbol(search->view, node->name);
  if ((own && own->body) || (is_known(node->name) && !search->is_ahead_of_patches)) return false;
  search->call = node->name;
  return true;
}

// Why the mirror can't stand in for managed memory here, or NULL.
static const char* find_obstacle(const Program* program, View* view) {
  Strings names = view_names(view);
  FOR_EACH(name, names) {
    const Symbol* function = view_symbol(view, name);
    if (!function || function->kind != SYMBOL_FUNCTION || !function->body) continue;
    Search search = {view, function->range.begin < program->before_spins, NULL};
    if (node_search(function->body, is_unserved_call, &search))
      return string_format("%s calls %s, which may need the heap to be managed memory", name,
                           search.call);
  }
  return NULL;
}

// Passes that build on this one look for it in job->passes.
static void withdraw(Job* job) {
  Strings others = {0};
  FOR_EACH(name, job->passes) {
    if (!string_is(name, job->result->pass->name)) LIST_PUSH(&others, name);
  }
  job->passes = others;
}

static void run(Job* job) {
  if (!job->program->has_bangs) return;
  View* view = contract_view(job->contract, VIEW_CUDA_HOST);
  const Symbol* evaluator = view_symbol(view, "corpus_eval");
  const char* obstacle = evaluator ? find_obstacle(job->program, view) : "there is no corpus_eval";
  if (obstacle) {
    remark_missed(job, NULL, 1, "the heap stays managed: %s", obstacle);
    withdraw(job);
    return;
  }
  for (int i = 0; i < COUNT_OF(PATCHES); i++)
    edits_include(&job->edits, job->program->before_spins, PATCHES[i]);
  edits_include(&job->edits, evaluator->range.begin, "runtime-patches/gpu/bang.h");
  edits_include(&job->edits, evaluator->range.end, "runtime-patches/gpu/bang_end.h");
  remark_applied(job, NULL, 1, "the heap stays on the device from one `!` call to the next");
}

const Pass device_heap_pass = {
    .name = "device-heap",
    .summary = "keep the heap in plain device memory, with a host mirror",
    .default_for = TARGET_CUDA | TARGET_VULKAN,
    .needs = "bangs",
    .run = run,
};
