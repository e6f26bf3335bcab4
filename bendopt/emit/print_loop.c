#include "emit/print_loop.h"

#include "emit/print_c.h"

// A loop that may stop at any step has to run this long before it counts as a long one.
enum { PROBATION_STEPS = 64 };

typedef struct {
  LoopPlan* plan;
  Text functions;
  Text at_entry, in_step; // what goes in front of the loop, and at the head of each step
} Site;

static const char* argument_list(Strings arguments) {
  return arguments.count ? string_format(", %s", strings_join(arguments, ", ")) : "";
}

static const char* function_name(const Site* site, const char* role) {
  return string_format("bendopt_%s_%s", role, site->plan->definition->name);
}

static void print_forwarder(Site* site, const Flow* flow, const char* prefix, const char* name,
                            const char* target) {
  Strings parameters = {0};
  for (int i = 0; i < flow->parameters.count; i++) LIST_PUSH(&parameters, string_format("p%d", i));
  text_printf(&site->functions, "%s {\n  return %s(e, o%s);\n}\n",
              print_function_head(flow, prefix, name), target, argument_list(parameters));
}

// Returns the expression to call it by.
static const char* print_version(Site* site, const LoopVersion* version, const char* role,
                                 bool stays_apart) {
  const char* name = function_name(site, role);
  FOR_EACH(helper, version->helpers) {
    text_add(&site->functions, print_function(helper.flow, "BENDOPT_INLINED", helper.name));
  }
  if (!stays_apart || !version->uses_vectors) {
    text_add(&site->functions, print_function(version->flow, stays_apart ? "FAR" : "INLINE", name));
    return name;
  }
  const char *plain = function_name(site, "plain"), *wide = function_name(site, "wide");
  text_add(&site->functions, print_function(version->flow, "BENDOPT_INLINED", name));
  print_forwarder(site, version->flow, "FAR", plain, name);
  print_forwarder(site, version->flow, "FAR BENDOPT_WIDE", wide, name);
  return string_format("(BENDOPT_CPU_IS_WIDE ? %s : %s)", wide, plain);
}

// The results go through words of their own: if `o` escaped, the caller's would stay in memory.
static void print_takeover(Text* text, const Site* site, const char* callee, const char* guard) {
  const LoopFlow* head = site->plan->head;
  const char* arguments = argument_list(head->arguments);
  int count = head->flow->result_count;
  text_printf(text, "  %s{\n    Term bendopt_words[%d];\n", guard, count > 0 ? count : 1);
  text_printf(text, "    if (%s(e, bendopt_words%s) == 0) return 0;\n", callee, arguments);
  if (site->plan->definition->kind == DEFINITION_SEGMENT) {
    for (int k = 0; k < count; k++)
      text_printf(text, "    %s = bendopt_words[%d];\n", head->state.items[k], k);
  } else {
    const int* passed = flow_passed_through(head->flow);
    for (int k = 0; k < count; k++) {
      text_printf(text, "    o[%d] = %s;\n", k,
                  passed[k] < 0 ? string_format("bendopt_words[%d]", k)
                                : head->arguments.items[passed[k]]);
    }
    text_add(text, "    return 1;\n");
  }
  text_add(text, "  }\n");
}

static const char* print_guard(Site* site, Side side) {
  const char* name = function_name(site, "pays");
  text_add(&site->functions, print_function(loop_plan_guard(site->plan, side), "INLINE", name));
  return string_format("%s(e, 0%s)", name, argument_list(site->plan->head->arguments));
}

static void print_host_site(Site* site) {
  LoopPlan* plan = site->plan;
  const LoopVersion* unmasked = loop_plan_unmasked(plan, SIDE_HOST);
  const LoopVersion* masked = unmasked ? NULL : loop_plan_masked(plan, SIDE_HOST);
  if (masked)
    print_takeover(&site->at_entry, site, print_version(site, masked, "masked", false), "");
  if (!unmasked) return;
  const char* callee = print_version(site, unmasked, "unmasked", true);
  const char* pays = print_guard(site, SIDE_HOST);
  if (!plan->exits_early || plan->definition->kind == DEFINITION_SEGMENT) {
    print_takeover(&site->at_entry, site, callee, string_format("if (%s) ", pays));
    return;
  }
  text_printf(&site->at_entry, "  u64 bendopt_probation = %d;\n", PROBATION_STEPS);
  print_takeover(&site->in_step, site, callee,
                 string_format("if (BENDOPT_RARELY(--bendopt_probation == 0) && %s) ", pays));
}

static void print_device_site(Site* site) {
  const LoopVersion* unmasked = loop_plan_unmasked(site->plan, SIDE_DEVICE);
  const LoopVersion* masked = loop_plan_masked(site->plan, SIDE_DEVICE);
  if (unmasked) {
    const char* callee = print_version(site, unmasked, "unmasked", false);
    print_takeover(&site->at_entry, site, callee,
                   string_format("if (%s) ", print_guard(site, SIDE_DEVICE)));
  }
  if (masked) {
    print_takeover(&site->at_entry, site, print_version(site, masked, "masked", false),
                   unmasked ? "else " : "");
  }
}

static void insert_for(Edits* edits, Side side, int offset, const Text* text) {
  if (!text->length) return;
  edits_insert(
      edits, offset,
      string_format("#if %sDEVICE\n%s#endif\n", side == SIDE_HOST ? "!" : "", text->bytes));
}

void print_loop_plan(Edits* edits, const Program* program, LoopPlan* plan) {
  const Definition* definition = plan->definition;
  int functions_at =
      definition->kind == DEFINITION_SPIN ? definition->range.begin : program->after_spins;
  for (Side side = SIDE_HOST; side <= (definition->on_device ? SIDE_DEVICE : SIDE_HOST); side++) {
    Site site = {.plan = plan};
    (side == SIDE_HOST ? print_host_site : print_device_site)(&site);
    if (site.functions.length)
      edits_include(edits, program->before_spins, "runtime-patches/vectors.h");
    insert_for(edits, side, functions_at, &site.functions);
    insert_for(edits, side, plan->head->head.begin, &site.at_entry);
    insert_for(edits, side, plan->head->head.end, &site.in_step);
  }
}
