#include "emit/tree_kernel.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "emit/print_c.h"

static const char* const kind_names[KERNEL_KINDS] = {"spread", "tree"};

static const char* short_name(const Definition* segment) {
  return string_starts(segment->name, "FID_") ? segment->name + 4 : segment->name;
}

static const char* prefix_of(const Definition* segment, KernelKind kind) {
  return string_format("bendopt_%s_%s_", kind_names[kind], short_name(segment));
}

// Both passes add to the same segments and functions, and each such text may stand only once.
static bool is_first(Edits* edits, const char* what, const Definition* definition) {
  const char* key = string_format("tree kernel: %s %s", what, definition ? definition->name : "");
  if (map_get(&edits->included, key)) return false;
  map_put(&edits->included, key, edits);
  return true;
}

static Definitions self_forking_segments(Program* program) {
  Definitions recursive = {0}, candidates = {0};
  FOR_EACH(segment, program->definitions) {
    if (segment->kind != DEFINITION_SEGMENT || !segment->on_device || segment->is_fork_free)
      continue;
    FOR_EACH(callee, segment->callees)
    if (callee == segment) LIST_PUSH(&recursive, segment);
  }
  program_prefetch(program, recursive);
  FOR_EACH(segment, recursive)
  if (fork_tree_is_candidate(program, segment)) LIST_PUSH(&candidates, segment);
  return candidates;
}

static const char* obstacle_to(const ForkTree* tree, Steerings steerings, Strings passes) {
  FOR_EACH(segment, tree->segments)
  if (!segment->is_fork_free)
    return string_format("its leaves or joins call %s, which forks too", segment->title);
  if (tree->segments_recurse)
    return "its leaves or joins need a call stack; make the defs that they call tail-recursive";
  if (!strings_have(passes, "device-heap")) return "it needs the device-heap pass";
  return steerings_obstacle(steerings, tree->definition);
}

TreeCandidates tree_kernel_candidates(Program* program, FlowOptions options, Strings passes) {
  Definitions segments = self_forking_segments(program);
  TreeCandidates found = {0}, listed = {0};
  if (segments.count > 0) listed.steerings = steerings_of(program);
  Map nested = {0};
  FOR_EACH(segment, segments) {
    TreeCandidate candidate = {.segment = segment};
    candidate.tree = fork_tree_flattened(program, segment, options, &candidate.why);
    if (candidate.tree) candidate.why = obstacle_to(candidate.tree, listed.steerings, passes);
    LIST_PUSH(&found.all, candidate);
    if (!candidate.tree || candidate.why) continue;
    FOR_EACH(inner, candidate.tree->nested) map_put_at(&nested, inner, inner);
  }
  FOR_EACH(candidate, found.all) {
    if (!candidate.why || !map_get_at(&nested, candidate.segment))
      LIST_PUSH(&listed.all, candidate);
  }
  return listed;
}

static const char* function_of(const Definition* segment) {
  return string_format("bendopt_device_%s", short_name(segment));
}

static void name_callee(Statement* statement, void* context) {
  (void)context;
  if (statement->kind == STATEMENT_SEGMENT) statement->name = function_of(statement->callee);
}

// The defs that the parts call become plain functions, as none of them recurses.
static void add_segments(TreeKernel* kernel) {
  Text heads = {0}, bodies = {0};
  FOR_EACH(segment, kernel->tree->segments) {
    if (!is_first(kernel->edits, "function", segment)) continue;
    const char* why = NULL;
    Flow* flow = flow_of_segment(kernel->program, segment, (FlowOptions){0}, &why);
    block_walk(flow->body, name_callee, NULL);
    text_printf(&heads, "%s;\n", print_function_head(flow, "INLINE", function_of(segment)));
    text_printf(&bodies, "%s\n", print_function(flow, "INLINE", function_of(segment)));
  }
  if (heads.length > 0)
    text_printf(&kernel->text, "#if DEVICE\n%s%s#endif\n", heads.bytes, bodies.bytes);
}

void tree_kernel_define(TreeKernel* kernel, const char* name, const char* pattern, ...) {
  const char* macro = string_format("BENDOPT_TREE%s%s", name[0] == '(' ? "" : "_", name);
  LIST_PUSH(&kernel->macros, string_split(macro, "(").items[0]);
  text_printf(&kernel->text, "#define %s ", macro);
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&kernel->text, pattern, arguments);
  va_end(arguments);
  text_add(&kernel->text, "\n");
}

static void add_part(TreeKernel* kernel, const char* side, const char* name, const Flow* flow) {
  text_printf(&kernel->text, "#if %s\n%s\n#endif\n", side,
              print_function(flow, "INLINE", string_format("%s%s", kernel->prefix, name)));
}

void tree_kernel_add_device_part(TreeKernel* kernel, const char* name, Flow* flow) {
  block_walk(flow->body, name_callee, NULL);
  add_part(kernel, "DEVICE", name, flow);
}

void tree_kernel_add_host_part(TreeKernel* kernel, const char* name, const Flow* flow) {
  add_part(kernel, "BENDOPT_GPU_HOST", name, flow);
}

static const char* numbered(const char* before, const char* after, int count) {
  Strings items = {0};
  for (int i = 0; i < count; i++) LIST_PUSH(&items, string_format("%s%d%s", before, i, after));
  return strings_join(items, ", ");
}

// A lent handle never points at a count. Saying so lets the compiler drop that case of blk_loc.
static const char* node_arguments(const ForkTree* tree) {
  Strings items = {0};
  for (int i = 0; i < tree->parameters.count; i++)
    LIST_PUSH(&items,
              string_format("(node)[%d]%s", i, tree->roles[i] == TREE_LENT ? " & ~RFC_BIT" : ""));
  return strings_join(items, ", ");
}

TreeKernel tree_kernel_open(Program* program, Edits* edits, const ForkTree* tree, KernelKind kind) {
  edits_include(edits, program->before_spins, "runtime-patches/gpu/backend.h");
  edits_include(edits, program->before_spins, "runtime-patches/lend.h");
  edits_include(edits, program->after_spins, "runtime-patches/leaf-kernel/launch.h");
  TreeKernel kernel = {program, edits, tree, kind, prefix_of(tree->definition, kind), {0}, {0}};
  bool is_power_of_two = (tree->fanout & (tree->fanout - 1)) == 0;
  unsigned effects = tree->leaf_effects | tree->descend_effects | tree->join_effects;
  tree_kernel_define(&kernel, "(name)", "%s##name", kernel.prefix);
  tree_kernel_define(&kernel, "PREFIX", "\"%s\"", kernel.prefix);
  tree_kernel_define(&kernel, "FANOUT", "%d", tree->fanout);
  tree_kernel_define(&kernel, "FANOUT_BITS", "%d",
                     is_power_of_two ? __builtin_ctz((unsigned)tree->fanout) : 0);
  tree_kernel_define(&kernel, "PARAMETERS", "%d", tree->parameters.count);
  tree_kernel_define(&kernel, "NODE(node)", "%s", node_arguments(tree));
  tree_kernel_define(&kernel, "ROOT(root)", "%s", numbered("(root)[", "]", tree->parameters.count));
  tree_kernel_define(&kernel, "DEPTH_AT", "%d", tree->depth);
  tree_kernel_define(&kernel, "RESULTS", "%d", tree->result_count);
  tree_kernel_define(&kernel, "FAILS", "%d", (effects & (EFFECT_FAILS | EFFECT_HEAP)) != 0);
  add_segments(&kernel);
  tree_kernel_add_device_part(&kernel, "descend", tree->descend);
  text_add(&kernel.text, embedded_text("runtime-patches/leaf-kernel/path.h"));
  return kernel;
}

// In front of a segment's first statement, its arguments are still in the registers. WL_OPEN
// lets go of those, without which clang has none left for the return's jump.
static void add_hook(Program* program, Edits* edits, Definition* segment) {
  if (!is_first(edits, "hook", segment)) return;
  Text hook = {0};
  text_add(&hook, "#if BENDOPT_GPU_HOST\nif (bendopt_steering) {\n  int bendopt_count = -1;\n");
  for (int i = 0; i < segment->arity; i++)
    text_printf(&hook, "  bendopt_arguments[%d] = r%d;\n", i, i);
  for (int kind = 0; kind < KERNEL_KINDS; kind++) {
    const char* prefix = prefix_of(segment, kind);
    text_printf(&hook,
                "#ifdef %sexists\n  if (bendopt_count < 0) bendopt_count = %scall(e);\n#endif\n",
                prefix, prefix);
  }
  text_printf(&hook,
              "  if (bendopt_count < 0) bendopt_count = bendopt_call_on_device(e, %s);\n"
              "  WL_OPEN\n"
              "  WL_TAKE(bendopt_results)\n"
              "  WL_RETN(bendopt_count);\n"
              "}}\n"
              "#endif\n",
              segment->name);
  edits_insert(edits, node_child(program_function(program, segment)->body, 0)->range.begin,
               hook.bytes);
}

// Each pass marks its own bangs, ahead of the one function that lists the marks.
static void add_steering(Program* program, Edits* edits, Steerings steerings) {
  if (!is_first(edits, "steering", NULL)) return;
  Text list = {0};
  text_add(&list, "#if BENDOPT_GPU_HOST\nstatic bool bendopt_is_steered(u32 segment) {\n");
  FOR_EACH(steering, steerings)
  text_printf(&list, "#ifdef BENDOPT_STEERS_%s\n  if (segment == %s) return true;\n#endif\n",
              short_name(steering.bang), steering.bang->name);
  text_add(&list, "  return false;\n}\n#endif\n");
  edits_insert(edits, program->after_spins, list.bytes);
  edits_include(edits, program->after_spins, "runtime-patches/leaf-kernel/steer.h");
}

static Flow* entry_of(const ForkTree* tree) {
  Flow* flow = NEW(Flow);
  *flow = (Flow){.definition = tree->definition,
                 .parameters = tree->entry_parameters,
                 .result_count = tree->entry.count};
  block_add(&flow->body, STATEMENT_RETURN, tree->entry);
  return flow;
}

void tree_kernel_close(TreeKernel* kernel, const char* patch, Steerings steerings) {
  Program* program = kernel->program;
  text_add(&kernel->text, embedded_text(patch));
  tree_kernel_add_host_part(kernel, "root", fork_tree_root(kernel->tree, "BENDOPT_RUN_TREE"));
  tree_kernel_add_host_part(kernel, "enter", entry_of(kernel->tree));
  tree_kernel_define(kernel, "ARGUMENTS", "%s",
                     numbered("bendopt_arguments[", "]", kernel->tree->entry_parameters.count));
  text_add(&kernel->text, embedded_text("runtime-patches/leaf-kernel/call.h"));
  text_printf(&kernel->text, "#define %sexists 1\n", kernel->prefix);
  FOR_EACH(macro, kernel->macros)
  text_printf(&kernel->text, "#undef %s\n", macro);
  edits_insert(kernel->edits, program->after_spins, kernel->text.bytes);

  add_steering(program, kernel->edits, steerings);
  FOR_EACH(steering, steerings) {
    if (steering.obstacle || !steering_reaches(&steering, kernel->tree->definition) ||
        !is_first(kernel->edits, "bang", steering.bang))
      continue;
    edits_insert(kernel->edits, program->fid_table.begin,
                 string_format("#define BENDOPT_STEERS_%s 1\n", short_name(steering.bang)));
    FOR_EACH(fork, steering.forks)
    add_hook(program, kernel->edits, fork);
  }
}
