// lanes: Bend's own kernel gets a grid that is sized by the card's multiprocessors and not by its
// L2 cache, and on a large card one of more than 16,384 lanes (runtime-patches/lanes).
//
// It is safe because no result depends on which lane runs a task, and the runtime already works
// with any grid up to 16,384 lanes. A wider one has rings and stacks of Bend's own shape and depth.

#include "base/arena.h"
#include "passes/pass.h"

// What lanes/wide_layout.h reads or redefines.
static const char* const LAYOUT_MACROS[] = {"CUBE",     "RING_LEN", "ALC_OFF",
                                            "RING_OFF", "STAK_OFF", "STAT_OFF",
                                            "WL_ROOM",  "H_BANK",   "WL_RESW"};

static int end_of_layout(const Program* program) {
  int end = 0;
  for (int i = 0; i < COUNT_OF(LAYOUT_MACROS); i++)
    for (const Macro* macro = map_get(&program->macros, LAYOUT_MACROS[i]); macro;
         macro = macro->next)
      if (macro->range.end > end) end = macro->range.end;
  return end;
}

static bool has_function_before(View* view, int offset) {
  Strings names = view_names(view);
  FOR_EACH(name, names) {
    const Symbol* symbol = view_symbol(view, name);
    if (symbol && symbol->kind == SYMBOL_FUNCTION) return symbol->range.begin < offset;
  }
  return false;
}

static const char* why_narrow(Job* job) {
  if (!strings_have(job->passes, "device-heap")) return "more need the device-heap pass";
  const char* failure = contract_failure(job->contract, "rings");
  if (failure) return string_format("this runtime breaks the contract entry `rings`: %s", failure);
  View* device = contract_view(job->contract, VIEW_DEVICE);
  const Symbol* kernel = view_symbol(device, "bend_dev");
  if (!kernel || kernel->parameter_count < 2 || kernel->variables.items[1]->type->size != 4)
    return "bend_dev does not take the heap and a pass";
  return has_function_before(device, end_of_layout(job->program))
             ? "the runtime uses its heap's layout before it has defined all of it"
             : NULL;
}

static void run(Job* job) {
  if (!job->program->has_bangs) return;
  const Symbol* runner = view_symbol(contract_view(job->contract, VIEW_CUDA_HOST), "cube_run");
  const char* cause = why_narrow(job);
  edits_include(&job->edits, runner->range.end, "runtime-patches/lanes/grid.h");
  if (cause) {
    remark_applied(job, NULL, 1, "the grid is sized by multiprocessors, up to 16,384 lanes: %s",
                   cause);
    return;
  }
  edits_include(&job->edits, end_of_layout(job->program), "runtime-patches/lanes/wide_layout.h");
  edits_include(&job->edits, job->program->before_spins, "runtime-patches/lanes/wide_growth.h");
  edits_include(&job->edits, runner->range.end, "runtime-patches/lanes/wide_host.h");
  remark_applied(job, NULL, 1, "the grid is sized by multiprocessors, past 16,384 lanes");
}

const Pass lanes_pass = {
    .name = "lanes",
    .summary = "size Bend's GPU grid by the card's multiprocessors",
    .default_for = TARGET_CUDA,
    .needs = "grid",
    .run = run,
};
