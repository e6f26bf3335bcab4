// Takes the device's error poll out of each step.
//
// The poll exists so that a lane stops soon after another has posted an error, and Bend looks at
// the error once in 4,096 steps. A loop that runs in blocks of at most that many, with a look
// between them, stops as soon, and needs no counter or branch for it in the step.
#include "base/arena.h"
#include "base/embedded.h"
#include "passes/loops.h"

enum { BLOCK_STEPS = 4096 };

static bool needs_no_poll(const Job* job, const Definition* definition) {
  return definition->kind == DEFINITION_SPIN && !definition->loops &&
         job_may_change(job, definition) && !definition_mentions(definition, "err_seen");
}

// The lines that give the poll's macros back their meaning, as NVRTC has no push_macro.
static const char* polls_on(const Program* program) {
  static const char* const NAMES[] = {"err_spun", "err_seen"};
  Text lines = {0};
  for (int i = 0; i < COUNT_OF(NAMES); i++) {
    const Macro* macro = map_get(&program->macros, NAMES[i]);
    if (!macro || macro->next) return NULL;
    text_printf(&lines, "#undef %s\n%.*s\n", NAMES[i], macro->range.end - macro->range.begin,
                program->text + macro->range.begin);
  }
  return lines.bytes;
}

// Spins stand side by side, so each run of those that don't loop is wrapped once.
static void unpoll_flat_spins(Job* job) {
  Definitions all = job->program->definitions;
  const char* restore = polls_on(job->program);
  if (!restore) return;
  int total = 0;
  for (int first = 0, end = 0; first < all.count; first = end + 1) {
    int on_device = 0;
    for (end = first; end < all.count && needs_no_poll(job, all.items[end]); end++)
      on_device += all.items[end]->on_device;
    if (!on_device) continue;
    edits_insert(&job->edits, all.items[first]->range.begin,
                 embedded_text("runtime-patches/polls_off.h"));
    edits_insert(&job->edits, all.items[end - 1]->range.end, restore);
    total += on_device;
  }
  if (total) remark_applied(job, NULL, 0, "no poll in %s without a loop", plural(total, "spin"));
}

static void run(Job* job) {
  LoopPlans plans = loops_on_device(job);
  FOR_EACH(plan, plans) {
    plan->block_steps = BLOCK_STEPS;
    remark_applied(job, plan->definition, 1, "poll moved between blocks of %d steps", BLOCK_STEPS);
  }
  unpoll_flat_spins(job);
}

const Pass batch_poll_pass = {
    .name = "batch-poll",
    .summary = "poll for errors between blocks of steps on the GPU, not in each step",
    .default_for = TARGET_ALL,
    .needs = "words arrays loops polls",
    .run = run,
};
