// Which sinks follow a fork, and which trees can have a kernel, is for the passes to say. So they
// are run, and their remarks are counted; their output is not used.
#include "compare/costs.h"

#include "base/map.h"
#include "compare/loop_costs.h"
#include "passes/pipeline.h"

static const char DEFAULT_ARCH[] = "sm_90";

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

static Outcome run_passes(Program* program) {
  Request request = {.target = program->has_bangs ? TARGET_CUDA : TARGET_CPU};
  Strings earlier = program->earlier_passes;
  FOR_EACH(name, earlier) {
    // A pass that reads the output starts other tools, and changes no count.
    if (!pass_find(name) || !pass_find(name)->reads_output) LIST_PUSH(&request.passes, name);
  }
  program->earlier_passes = request.passes;
  if (has_forks(program)) LIST_PUSH(&request.passes, "parallel-sink");
  if (has_forks(program) && program->has_bangs) {
    LIST_PUSH(&request.passes, "device-heap");
    LIST_PUSH(&request.passes, "leaf-kernel");
  }
  Outcome outcome = request.passes.count ? pipeline_run(program, &request) : (Outcome){0};
  program->earlier_passes = earlier;
  return outcome;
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
    if (remark.is_missed && map_get_at(&touched, listing)) listing->costs[cost] += remark.count;
  }
}

static void count_remarks(const PassResult* result, const Map* listings, Cost cost,
                          bool is_missed) {
  FOR_EACH(remark, result->remarks) {
    Listing* listing = remark.definition ? map_get(listings, remark.definition->name) : NULL;
    if (listing && remark.is_missed == is_missed) listing->costs[cost] += remark.count;
  }
}

static void count_result(Snapshot* snapshot, const PassResult* result, const Map* listings,
                         bool is_in_file) {
  const char* name = result->pass->name;
  if (string_is(name, "strip-masks")) count_remainder(result, listings, COST_MASKS);
  if (string_is(name, "batch-poll")) count_remainder(result, listings, COST_POLLS);
  if (string_is(name, "leaf-kernel")) count_remarks(result, listings, COST_LEAF_KERNELS, false);
  if (!string_is(name, "parallel-sink")) return;
  count_remarks(result, listings, COST_SERIAL_SINKS, true);
  if (!is_in_file) count_remarks(result, listings, COST_SERIAL_SINKS, false);
  if (result->broken_entry) snapshot->costs[COST_SERIAL_SINKS] = COST_UNKNOWN;
}

static void note_passes(Snapshot* snapshot, const Program* program, const Outcome* outcome) {
  FOR_EACH(name, program->earlier_passes) {
    AppliedPass pass = {name, 1};
    FOR_EACH(result, outcome->results) {
      if (string_is(result.pass->name, name)) pass.places = result.applied;
    }
    if (pass.places) LIST_PUSH(&snapshot->passes, pass);
  }
}

const char* costs_measure(Snapshot* snapshot, Program* program, const char* source,
                          const char* gpu_arch) {
  Outcome outcome = run_passes(program);
  if (outcome.error) return outcome.error;
  Map listings = {0};
  FOR_EACH(listing, snapshot->program) map_put(&listings, listing->symbol, listing);
  FOR_EACH(result, outcome.results) {
    count_result(snapshot, &result, &listings,
                 strings_have(program->earlier_passes, result.pass->name));
  }
  note_passes(snapshot, program, &outcome);
  FOR_EACH(listing, snapshot->program) {
    for (int cost = 0; cost < COSTS; cost++)
      if (snapshot->costs[cost] != COST_UNKNOWN)
        snapshot->costs[cost] = cost_add(snapshot->costs[cost], listing->costs[cost]);
  }
  snapshot->gpu_arch = gpu_arch ? gpu_arch : DEFAULT_ARCH;
  if (program->has_bangs)
    snapshot->kernels = cuda_kernels(source, snapshot->gpu_arch, &snapshot->why_no_kernels);
  return NULL;
}
