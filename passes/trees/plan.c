#include "passes/trees/plan.h"

#include "base/arena.h"
#include "ir/fork_shape.h"
#include "passes/trees/flat.h"
#include "passes/trees/gang.h"

// clang takes as long over one of our operations as over this many bytes of Bend's.
enum { ALLOWED_PERCENT = 8, BYTES_PER_OPERATION = 24 };

const char TREES_TOO_MANY[] = "clang would take too long over so many trees, or one so large";

bool tree_plans_afford(TreePlans* plans, int size, int spared) {
  if (size + spared > plans->allowance) return false;
  plans->allowance -= size;
  return true;
}

const ForkTree* tree_plan_open(Job* job, const TreePlans* plans, TreePlan* plan, int needed) {
  if (plan->tree || plan->obstacle || needed > plans->allowance) return plan->tree;
  const ForkTree* tree =
      fork_tree_of(job->program, plan->definition, (FlowOptions){0}, &plan->obstacle);
  if (tree) plan->obstacle = flat_obstacle(tree);
  if (!plan->obstacle) plan->tree = tree;
  return plan->tree;
}

const char* tree_plan_obstacle(const TreePlan* plan) {
  return plan->obstacle ? plan->obstacle : TREES_TOO_MANY;
}

static TreePlan* new_plan(Definition* segment) {
  TreePlan* plan = NEW(TreePlan);
  plan->definition = segment;
  plan->prefix = string_format("bendopt_tree%d_", segment->id);
  return plan;
}

// Parsed one at a time, as a tree's flow meets them, these would take much of the file along.
static void prefetch_reached(Program* program, Definitions roots) {
  Definitions reached = {0};
  Map seen = {0};
  FOR_EACH(root, roots) LIST_PUSH(&reached, root);
  for (int i = 0; i < reached.count; i++) {
    FOR_EACH(callee, reached.items[i]->callees) {
      if (map_get_at(&seen, callee)) continue;
      map_put_at(&seen, callee, callee);
      LIST_PUSH(&reached, callee);
    }
  }
  program_prefetch(program, reached);
}

static void* find_trees(Job* job) {
  Program* program = job->program;
  TreePlans* plans = NEW(TreePlans);
  plans->allowance = job_allowance(job, ALLOWED_PERCENT) / BYTES_PER_OPERATION;
  Definitions forks = {0};
  for (int wanted = 1; wanted >= 0; wanted--) {
    FOR_EACH(definition, program->definitions) {
      if (definition->on_device == wanted && job_may_change(job, definition) && definition->loops &&
          !definition->is_fork_free && definition_mentions(definition, "term_tsk"))
        LIST_PUSH(&forks, definition);
    }
  }
  prefetch_reached(program, forks);
  FOR_EACH(segment, forks) {
    if (fork_tree_is_candidate(program, segment)) LIST_PUSH(&plans->plans, new_plan(segment));
  }
  return plans;
}

// `pattern` once for each number below `count`, which stands for each `#` in it.
static const char* for_each_number(int count, const char* pattern) {
  Text text = {0};
  for (int number = 0; number < count; number++)
    for (const char* c = pattern; *c; c++)
      text_printf(&text, *c == '#' ? "%d" : "%c", *c == '#' ? number : *c);
  return text_string(&text);
}

// Bend doesn't run one thread's share of a tree from left to right, which atomics can tell.
static bool shows_order(const TreePlan* plan) {
  const ForkTree* tree = plan->tree;
  if (plan->gang && (block_effects(plan->gang->code.flow->body) & EFFECT_WRITES)) return false;
  bool writes = tree->touches_other_blocks && (tree->leaf_effects & EFFECT_READS) &&
                (tree->leaf_effects & EFFECT_WRITES);
  for (int i = 0; i < tree->parameters.count; i++) writes |= tree->block_effects[i] & EFFECT_WRITES;
  return writes;
}

// A single thread need not split the tree at all, unless it would then meet an error later.
static const char* print_is_alone(const TreePlan* plan) {
  const ForkTree* tree = plan->tree;
  bool may_fail = (tree->leaf_effects | tree->join_effects) & EFFECT_FAILS;
  return string_format("bendopt_runs_alone(%s, r%d)",
                       may_fail || shows_order(plan) ? "seq" : "seq || pool_size == 1",
                       tree->depth);
}

// WL_OPEN lets go of the argument registers, as the segment's own does.
static void print_shortcut(Text* text, const TreePlan* plan) {
  const ForkTree* tree = plan->tree;
  const char* depth = string_format("r%d", tree->depth);
  if (plan->is_flattened)
    text_printf(text, "if (%s == 0 || %s) {\n", depth, print_is_alone(plan));
  else
    text_printf(text, "if (%s && bendopt_fills_gang(%s, %d)) {\n", print_is_alone(plan), depth,
                plan->gang->least_depth);
  text_printf(text,
              "  Term bendopt_words[%d];\n"
              "  if (%sroot(e, bendopt_words%s) == 0) return 0;\n"
              "  WL_OPEN\n%s"
              "  WL_RETN(%d);\n"
              "}}\n",
              tree->result_count + 1, plan->prefix, for_each_number(tree->parameters.count, ", r#"),
              for_each_number(tree->result_count, "  r# = bendopt_words[#];\n"),
              tree->result_count);
}

// A fork-free twin of the segment, at which the scheduler stops splitting the tree.
static void print_stop(Text* text, Job* job, const TreePlan* plan) {
  const Definition* segment = plan->definition;
  const char* name = string_format("FID_%sgang", plan->prefix);
  NewSegments added = {0};
  LIST_PUSH(&added,
            (NewSegment){
                .name = name,
                .arity = segment->arity,
                .is_fork_free = true,
                .body = string_format(
                    "%s    WL_OPEN\n%s    seq |= 2;\n    WL_JMP(%s);\n",
                    for_each_number(segment->arity, "    Term bendopt_word# = r#;\n"),
                    for_each_number(segment->arity, "    r# = bendopt_word#;\n"), segment->name),
            });
  tables_add(&job->tables, &job->edits, job->program, added);
  text_printf(text,
              "static u32 bendopt_stop;\n"
              "if (!seq && bendopt_stops_splitting(&bendopt_stop, term_aux(WL_CONT) != %s, r%d, "
              "%d, %d, %d)) {\n"
              "  u64 bendopt_task = task_node(e, %s, WL_CONT, WL_IDX, 0);\n%s"
              "  return term_tsk(%s, bendopt_task);\n"
              "}\n",
              fork_tasks_of(job->program, plan->definition).joins.items[0]->name, plan->tree->depth,
              plan->tree->fanout, plan->gang->least_depth, plan->gang->levels, name,
              for_each_number(segment->arity, "  e.mem[bendopt_task + #] = r#;\n"), name);
}

// Just in front of WL_OPEN, where the arguments are still in their registers.
static int head_of(Program* program, Definition* segment) {
  const Node* body = program_function(program, segment)->body;
  int first = 0;
  while (first + 1 < body->children.count && body->children.items[first]->kind == NODE_DECLARE)
    first++;
  return body->children.items[first]->range.begin;
}

static const char* host_only(Text text) {
  return string_format("#if !DEVICE\n%s#endif\n", text_string(&text));
}

static void print_tree(Job* job, const TreePlan* plan) {
  Program* program = job->program;
  edits_include(&job->edits, program->before_spins, "runtime-patches/lend.h");
  edits_include(&job->edits, program->before_spins, "runtime-patches/trees/alone.h");
  Text functions = {0}, head = {0};
  const char* run = flat_print(&functions, plan->tree, plan->prefix);
  if (plan->gang) {
    edits_include(&job->edits, program->before_spins, "runtime-patches/trees/simd.h");
    edits_include(&job->edits, program->before_spins, "runtime-patches/trees/gang.h");
    run = gang_print(&functions, plan->gang, plan->prefix, run);
  }
  flat_print_root(&functions, plan->tree, plan->prefix, run);
  print_shortcut(&head, plan);
  if (plan->gang && plan->gang->has_long_leaves && !shows_order(plan) &&
      tables_room(&job->tables, program) > 0)
    print_stop(&head, job, plan);
  edits_insert(&job->edits, program->after_spins, host_only(functions));
  edits_insert(&job->edits, head_of(program, plan->definition), host_only(head));
}

static void print_trees(Job* job, void* state) {
  const TreePlans* plans = state;
  FOR_EACH(plan, plans->plans) {
    if (plan->is_flattened || plan->gang) print_tree(job, plan);
  }
}

TreePlans* tree_plans(Job* job) { return job_shared(job, "trees", find_trees, print_trees); }
