// Which sinks follow a fork, and which trees can have a kernel, is for the passes to say. So they
// are run for their remarks alone. Nothing is printed or built, so the contract needs no checking:
// the counts are the program's, whatever its runtime.
#include "compare/costs.h"

#include "base/map.h"
#include "compare/loop_costs.h"
#include "passes/pass.h"

const CostName cost_names[COSTS] = {
    [COST_MASKS] = {"masks", "masks in loops", "masks", false},
    [COST_POLLS] = {"polls", "polls in loops", "polls", false},
    [COST_SERIAL_SINKS] = {"serial_sinks", "serial sinks after forks", "serial-sinks", false},
    [COST_ALLOCATIONS] = {"allocations", "allocations in loops", "allocs", false},
    [COST_COUNT_OPERATIONS] = {"count_operations", "count operations in loops", "allocs", false},
    [COST_LEAF_KERNELS] = {"leaf_kernels", "fork trees fit for a leaf kernel", "leaf-kernels",
                           true},
};

static bool has_forks(const Program* program) {
  FOR_EACH(definition, program->definitions) {
    if (definition->kind == DEFINITION_SEGMENT && !definition->is_runtime &&
        !definition->is_fork_free)
      return true;
  }
  return false;
}

// Where the pass applied, only what it says it left there remains.
static void count_remainder(const PassResult* result, const Map* listings, Cost cost) {
  Map touched = {0};
  FOR_EACH(remark, result->remarks) {
    Listing* listing = remark.definition ? map_get(listings, remark.definition->name) : NULL;
    if (!listing || remark.is_missed) continue;
    listing->costs[cost] = 0;
    map_put_at(&touched, listing, listing);
  }
  FOR_EACH(remark, result->remarks) {
    Listing* listing = remark.definition ? map_get(listings, remark.definition->name) : NULL;
    if (listing && remark.is_missed && map_get_at(&touched, listing))
      listing->costs[cost] += remark.count;
  }
}

static void count_remarks(const PassResult* result, const Map* listings, Cost cost,
                          bool is_missed) {
  FOR_EACH(remark, result->remarks) {
    Listing* listing = remark.definition ? map_get(listings, remark.definition->name) : NULL;
    if (listing && remark.is_missed == is_missed) listing->costs[cost] += remark.count;
  }
}

static void count_result(const PassResult* result, const Map* listings, bool is_in_file) {
  const char* name = result->pass->name;
  if (string_is(name, "strip-masks")) count_remainder(result, listings, COST_MASKS);
  if (string_is(name, "batch-poll")) count_remainder(result, listings, COST_POLLS);
  if (string_is(name, "leaf-kernel")) count_remarks(result, listings, COST_LEAF_KERNELS, false);
  if (!string_is(name, "parallel-sink")) return;
  count_remarks(result, listings, COST_SERIAL_SINKS, true);
  if (!is_in_file) count_remarks(result, listings, COST_SERIAL_SINKS, false);
}

// The file's own passes, and those that count sinks and trees.
static Strings passes_to_run(const Program* program) {
  Strings names = {0};
  FOR_EACH(name, program->earlier_passes) LIST_PUSH(&names, name);
  if (has_forks(program)) LIST_PUSH(&names, "parallel-sink");
  if (has_forks(program) && program->has_bangs) LIST_PUSH(&names, "leaf-kernel");
  return names;
}

const char* costs_measure(Snapshot* snapshot, Program* program) {
  FOR_EACH(name, program->earlier_passes) {
    if (!pass_find(name))
      return string_format("it was optimized with `%s`, which this bendopt lacks", name);
  }
  Map listings = {0};
  FOR_EACH(listing, snapshot->program) map_put(&listings, listing->symbol, listing);
  Request request = {.target = program->has_bangs ? TARGET_CUDA : TARGET_CPU,
                     .passes = passes_to_run(program)};
  Job job = {.request = &request,
             .program = program,
             .contract = contract_open(program),
             .passes = passes_to_run(program)};
  if (!strings_have(program->earlier_passes, "leaf-kernel"))
    LIST_PUSH(&job.passes, "device-heap"); // leaf-kernel builds on it

  for (const Pass* const* pass = pass_table; *pass && !job.error; pass++) {
    if (!strings_have(request.passes, (*pass)->name)) continue;
    // A pass that reads the output starts other tools, and applies to the file as a whole.
    PassResult result = {.pass = *pass, .applied = (*pass)->reads_output};
    job.result = &result;
    if (!(*pass)->reads_output) (*pass)->run(&job);
    bool is_in_file = strings_have(program->earlier_passes, (*pass)->name);
    count_result(&result, &listings, is_in_file);
    if (is_in_file && result.applied)
      LIST_PUSH(&snapshot->passes, (AppliedPass){(*pass)->name, result.applied});
  }
  FOR_EACH(listing, snapshot->program) {
    for (int cost = 0; cost < COSTS; cost++)
      snapshot->costs[cost] = cost_add(snapshot->costs[cost], listing->costs[cost]);
  }
  return job.error;
}
