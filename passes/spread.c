// spread: where each leaf of a fork tree is a loop that carries only its indices, runs the steps
// of all leaves on threads of their own.
//
// Safe because the host first checks, for the call at hand, that no step of a leaf writes a cell
// that another of its steps touches. Leaves already run side by side. If the check fails, the tree
// runs as it would without this pass.

#include "base/arena.h"
#include "emit/tree_kernel.h"
#include "ir/fork_cells.h"
#include "passes/pass.h"

enum { BATCH_STEPS = 4, BATCH_STATEMENTS_MOST = 32 };

// The statements in front of the first that is no load. None if the step is long or loops.
static int leading_loads(const Flow* step) {
  int count = 0;
  FOR_EACH(statement, step->body)
  if (statement->kind == STATEMENT_LOOP || step->body.count > BATCH_STATEMENTS_MOST) return 0;
  while (step->body.items[count]->kind == STATEMENT_LOAD ||
         step->body.items[count]->kind == STATEMENT_LET)
    count++;
  return count;
}

// (parameters, first step, distance) -> nothing. The compiler can't move a load above the store of
// an earlier step, and a thread with one load in flight leaves most of the bandwidth unused.
static Flow* batch_of(const Flow* step, int loads) {
  Flow* batch = NEW(Flow);
  Value *first = LIST_LAST(step->parameters), *apart = value_variable(SORT_U32);
  batch->definition = step->definition;
  batch->parameters = values_of(step->parameters.count, step->parameters.items);
  LIST_PUSH(&batch->parameters, apart);
  Map copies[BATCH_STEPS] = {0};
  Value* at = first;
  for (int i = 0; i < BATCH_STEPS; i++, at = value_binary(OP_ADD, at, apart)) {
    map_put_at(&copies[i], first, at);
    block_copy(&batch->body, (Block){step->body.items, loads, loads}, &copies[i], NULL);
  }
  int rest = step->body.count - 1 - loads;
  for (int i = 0; i < BATCH_STEPS; i++)
    block_copy(&batch->body, (Block){step->body.items + loads, rest, rest}, &copies[i], NULL);
  block_add(&batch->body, STATEMENT_RETURN, (Values){0});
  return batch;
}

static Flow* plan_of(const ForkTree* tree, const LeafSteps* steps) {
  Flow* plan = NEW(Flow);
  *plan = (Flow){.definition = tree->definition, .parameters = tree->parameters, .result_count = 3};
  block_add(&plan->body, STATEMENT_RETURN,
            VALUES(value_convert(steps->guard, SORT_U64), steps->count,
                   value_convert(steps->stride, SORT_U64)));
  return plan;
}

static void add_kernel(Job* job, const ForkTree* tree, const LeafSteps* steps,
                       Steerings steerings) {
  TreeKernel kernel = tree_kernel_open(job->program, &job->edits, tree, KERNEL_STEPS);
  edits_include(&job->edits, job->program->after_spins, "runtime-patches/leaf-kernel/spread.h");
  int loads = leading_loads(steps->step);
  tree_kernel_define(&kernel, "BATCH", "%d", loads > 0 ? BATCH_STEPS : 1);
  if (loads > 0) tree_kernel_add_device_part(&kernel, "batch", batch_of(steps->step, loads));
  tree_kernel_add_device_part(&kernel, "step", steps->step);
  tree_kernel_add_host_part(&kernel, "plan", plan_of(tree, steps));
  tree_kernel_close(&kernel, "runtime-patches/leaf-kernel/steps.h", steerings);
}

static void note_loop(Statement* statement, void* context) {
  *(bool*)context |= statement->kind == STATEMENT_LOOP;
}

// Other trees have nothing to spread, and get no remark.
static bool writes_shared_array_in_loop(const ForkTree* tree) {
  bool writes = false, loops = false;
  for (int i = 0; i < tree->parameters.count; i++)
    writes |= (tree->block_effects[i] & EFFECT_WRITES) != 0;
  block_walk(tree->leaf->body, note_loop, &loops);
  return writes && loops;
}

static void run(Job* job) {
  if (!job->program->shares_arrays) return;
  TreeCandidates candidates =
      tree_kernel_candidates(job->program, (FlowOptions){.inlines_loops = true}, job->passes);
  FOR_EACH(candidate, candidates.all) {
    const ForkTree* tree = candidate.tree;
    if (!tree || !job_may_change(job, candidate.segment) || !writes_shared_array_in_loop(tree))
      continue;
    const char* why = candidate.why;
    const LeafSteps* steps = why ? NULL : fork_steps_apart(tree, &why);
    if (!steps) {
      remark_missed(job, candidate.segment, 1, "each leaf stays on one thread: %s", why);
      continue;
    }
    add_kernel(job, tree, steps, candidates.steerings);
    remark_applied(job, candidate.segment, 1,
                   "leaves' steps spread over threads, where they touch separate cells");
  }
}

const Pass spread_pass = {
    .name = "spread",
    .summary = "run a leaf's independent steps on separate GPU threads",
    .default_for = TARGET_CUDA | TARGET_VULKAN,
    .needs = "words arrays heap frames tasks polls lending steering",
    .run = run,
};
