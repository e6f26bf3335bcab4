// leaf-kernel: gives a balanced fork tree kernels of its own. Each thread finds one node's
// arguments from its number and runs that node's subtree; the joins above run level by level.
//
// Safe because each leaf and each join runs once, after its children, on the arguments that the
// forks would have passed it. Only the order of leaves changes, which a fork leaves open. The host
// steers a `!` only through code that gives the same bits there as on the device.

#include "emit/tree_kernel.h"
#include "passes/pass.h"

enum {
  GROUP_THREADS = 128, // at 2^14 leaves, a group for nearly each multiprocessor of a large card
  SHARED_WORDS = 2040, // 16 KB, which Vulkan promises
  STACK_WORDS = 192,   // the driver reserves a thread's local memory for all that could run at once
  STACK_LEVELS_LEAST = 8,
  STACK_LEVELS_MOST = 20,
};

static int group_threads(const ForkTree* tree) {
  int threads = 1;
  while (threads * tree->fanout <= GROUP_THREADS &&
         threads * tree->fanout * tree->word_count <= SHARED_WORDS)
    threads *= tree->fanout;
  return threads;
}

static int stack_levels(const ForkTree* tree, int moving) {
  int frame = moving + (tree->fanout - 1) * tree->word_count, levels = 0;
  for (uint64_t paths = (uint64_t)tree->fanout; paths <= UINT32_MAX;
       paths *= (uint64_t)tree->fanout)
    if (levels < STACK_LEVELS_LEAST ||
        (levels < STACK_LEVELS_MOST && (levels + 1) * frame <= STACK_WORDS))
      levels++;
  return levels;
}

static void define_stack(TreeKernel* kernel) {
  const ForkTree* tree = kernel->tree;
  Text moving = {0}, children = {0};
  int count = 0;
  for (int i = 0; i < tree->parameters.count; i++)
    if (tree->roles[i] == TREE_DEPTH || tree->roles[i] == TREE_VARYING)
      text_printf(&moving, "X(%d, %d) ", count++, i);
  for (int i = 0; i < tree->fanout * tree->word_count; i++)
    text_printf(&children, ", (words)[%d]", i);
  tree_kernel_define(kernel, "EACH_MOVING(X)", "%s", text_string(&moving));
  tree_kernel_define(kernel, "MOVING", "%d", count);
  tree_kernel_define(kernel, "CHILDREN(words)", "%s", text_string(&children));
  tree_kernel_define(kernel, "WORDS", "%d", tree->word_count);
  tree_kernel_define(kernel, "STACK", "%d", stack_levels(tree, count));
}

static unsigned tree_effects(const ForkTree* tree) {
  return tree->leaf_effects | tree->descend_effects | tree->join_effects;
}

static void add_kernels(Job* job, const ForkTree* tree, Steerings steerings) {
  Program* program = job->program;
  unsigned effects = tree_effects(tree);
  TreeKernel kernel = tree_kernel_open(program, &job->edits, tree, KERNEL_LEAVES);
  edits_include(&job->edits, program->after_spins, "runtime-patches/leaf-kernel/grid.h");
  if (effects & EFFECT_HEAP)
    edits_include(&job->edits, program->after_spins, "runtime-patches/leaf-kernel/pack.h");
  define_stack(&kernel);
  tree_kernel_define(&kernel, "THREADS", "%d", group_threads(tree));
  // Unless one group a multiprocessor may do, ptxas saves registers by putting off a loop's loads.
  bool waits_for_loads = (effects & (EFFECT_READS | EFFECT_HEAP)) == EFFECT_READS;
  tree_kernel_define(&kernel, "BOUNDS", "BENDOPT_TREE_THREADS%s", waits_for_loads ? ", 1" : "");
  tree_kernel_define(&kernel, "TOUCHES_HEAP", "%d", (effects & ~EFFECT_FAILS) != 0);
  tree_kernel_define(&kernel, "ALLOCATES", "%d", (effects & EFFECT_HEAP) != 0);
  tree_kernel_define(&kernel, "JOINS", "%d", !tree->join_is_empty);
  tree_kernel_define(&kernel, "JOIN_TOUCHES_HEAP", "%d", (tree->join_effects & ~EFFECT_FAILS) != 0);
  tree_kernel_define(&kernel, "JOIN_USES_POSITION", "%d", tree->join_uses_position);
  tree_kernel_add_device_part(&kernel, "leaf", tree->leaf);
  tree_kernel_add_device_part(&kernel, "join", tree->join);
  tree_kernel_close(&kernel, "runtime-patches/leaf-kernel/tree.h", steerings);
}

static const char* describe(const ForkTree* tree) {
  int lent = 0;
  for (int i = 0; i < tree->parameters.count; i++) lent += tree->roles[i] == TREE_LENT;
  Text text = {0};
  text_add(&text, "fork tree given a kernel of its own");
  Strings inner = {0};
  FOR_EACH(nested, tree->nested) LIST_PUSH(&inner, nested->title);
  if (inner.count > 0) text_printf(&text, ", which runs %s too", strings_join(inner, " and "));
  if (lent > 0) text_printf(&text, ", with %s lent", plural(lent, "shared value"));
  if (tree_effects(tree) & EFFECT_HEAP)
    text_add(&text, ", on Bend's lanes as it allocates or frees");
  return text.bytes;
}

static void run(Job* job) {
  TreeCandidates candidates = tree_kernel_candidates(job->program, (FlowOptions){0}, job->passes);
  FOR_EACH(candidate, candidates.all) {
    if (!job_may_change(job, candidate.segment)) continue;
    const char* why = candidate.why;
    if (!why && group_threads(candidate.tree) == 1)
      why = "its children return too many words for a group's shared memory";
    if (why) {
      remark_missed(job, candidate.segment, 1, "fork tree left to Bend's kernel: %s", why);
      continue;
    }
    add_kernels(job, candidate.tree, candidates.steerings);
    remark_applied(job, candidate.segment, 1, "%s", describe(candidate.tree));
  }
}

const Pass leaf_kernel_pass = {
    .name = "leaf-kernel",
    .summary = "give each balanced fork tree a GPU kernel of its own",
    .default_for = TARGET_CUDA | TARGET_VULKAN,
    .needs = "words arrays heap frames tasks polls lending steering",
    .run = run,
};
