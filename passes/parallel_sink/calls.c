#include "passes/parallel_sink/calls.h"

#include "base/arena.h"

enum { MANY_SINKS = 1000 };

static const char PREFIX[] = "bendopt_lazy_";

typedef struct {
  SinkCalls* known;
  bool is_brief; // it neither loops nor allocates, and nor do the spins it calls
  int sinks;
  Calls calls;
  bool is_printed;
} Helper;

static bool collect_call(const Node* node, void* context) {
  Helper* helper = context;
  int sinks = node->kind == NODE_CALL ? sink_calls_count(helper->known, node) : 0;
  if (sinks) LIST_PUSH(&helper->calls, node);
  if (helper->sinks < MANY_SINKS) helper->sinks += sinks;
  return false;
}

static bool allocates(const Definition* spin) {
  return definition_mentions(spin, "heap_alloc") || definition_mentions(spin, "blk_new") ||
         definition_mentions(spin, "blk_copy");
}

// Only a brief spin gets a twin: what that leaves is freed after it returns, and a spin that went
// on allocating until then would need more heap than it did. One that builds nodes is also apt to
// be a hot join's whole work, which even the test in front of it would slow.
static Helper* find_helper(SinkCalls* known, Definition* spin) {
  Helper* helper = map_get(&known->spins, spin->name);
  if (helper) return helper;
  helper = NEW(Helper);
  helper->known = known;
  map_put(&known->spins, spin->name, helper); // not brief so far, which settles a cycle
  if (spin->loops || allocates(spin)) return helper;
  bool may_sink = definition_mentions(spin, "term_sink");
  FOR_EACH(callee, spin->callees) {
    if (callee->kind != DEFINITION_SPIN) continue;
    const Helper* inner = find_helper(known, callee);
    if (!inner->is_brief) return helper;
    may_sink |= inner->sinks != 0;
  }
  helper->is_brief = true;
  const Symbol* function = may_sink ? program_function(known->program, spin) : NULL;
  if (function) node_search(function->body, collect_call, helper);
  return helper;
}

static Definition* called_spin(const SinkCalls* known, const Node* call) {
  Definition* callee = program_find(known->program, call->name);
  return callee && callee->kind == DEFINITION_SPIN ? callee : NULL;
}

int sink_calls_count(SinkCalls* known, const Node* call) {
  if (node_calls(call, "term_sink") && call->children.count == 2) {
    const Node* value = node_uncast(node_child(call, 1));
    return value->kind == NODE_INTEGER ? value->integer >> 32 != 0 : value->type->size >= 8;
  }
  Definition* spin = called_spin(known, call);
  return spin ? find_helper(known, spin)->sinks : 0;
}

bool sink_calls_occur_in(SinkCalls* known, const Definition* segment) {
  FOR_EACH(callee, segment->callees) {
    if (callee->kind == DEFINITION_SPIN && find_helper(known, callee)->sinks) return true;
  }
  return definition_mentions(segment, "term_sink");
}

static void print_twin(SinkCalls* known, Definition* spin) {
  Helper* helper = find_helper(known, spin);
  if (helper->is_printed) return;
  helper->is_printed = true;
  const Symbol* function = program_function(known->program, spin);
  Text head = {0}, body = {0};
  text_printf(&head, "INLINE Term %s%s(", PREFIX, spin->name);
  for (int i = 0; i < function->parameter_count; i++) {
    const Symbol* parameter = function->variables.items[i];
    text_printf(&head, "%s %s, ", parameter->type->name, parameter->name);
  }
  text_add(&head, "DEV Term* sp, Term* bendopt_rest)");
  sink_calls_redirect(known, &body, function->body->range, helper->calls);
  // By now the twins that it calls are printed. The macro passes the two extra arguments.
  const char* name = string_format("%s%s", PREFIX, spin->name);
  text_printf(&known->twins, "%s %s\n#define %s(...) %s(__VA_ARGS__, sp, bendopt_rest)\n",
              head.bytes, body.bytes, name, name);
}

void sink_calls_redirect(SinkCalls* known, Text* text, Range range, Calls calls) {
  const char* source = known->program->text;
  FOR_EACH(call, calls) {
    Definition* spin = called_spin(known, call);
    if (spin) print_twin(known, spin);
    text_append(text, source + range.begin, (size_t)(call->range.begin - range.begin));
    text_add(text, PREFIX);
    range.begin = call->range.begin;
  }
  text_append(text, source + range.begin, (size_t)(range.end - range.begin));
}
