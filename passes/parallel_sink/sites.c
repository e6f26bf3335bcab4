// Finds a segment's sinks, and for each the rest of the segment and the variables that it needs.
#include "passes/parallel_sink/sites.h"

#include "base/arena.h"
#include "emit/tables.h"

// The injected walk has stack room for this many values at once.
enum { MOST_SINKS = 64 };

// A block on the way to the statement in hand, and the place in it of the one that holds that.
typedef struct {
  const Node* block;
  int index;
} Level;

typedef struct {
  SinkCalls* known;
  const Symbol* function;
  LIST(Level) levels;
  SinkSites sites;
} Finder;

static bool is_local(const Node* node) {
  return node->kind == NODE_NAME && node->symbol->kind == SYMBOL_LOCAL && !node->symbol->is_static;
}

static bool is_stack_word(const Node* node) {
  if (node->kind != NODE_INDEX) return false;
  const Node* base = node_uncast(node_child(node, 0));
  return base->kind == NODE_NAME && string_is(base->symbol->name, "STK");
}

static bool declares_argument_from_entry(const Node* node, void* context) {
  const Node* call = context;
  if (node->kind != NODE_DECLARE || node->symbol->type->size != 8 || !node->children.count)
    return false;
  const Node* source = node_uncast(node_child(node, 0));
  if (!is_stack_word(source) && (source->kind != NODE_NAME || is_local(source))) return false;
  FOR_EACH(argument, call->children) {
    if (node_uncast(argument)->symbol == node->symbol) return true;
  }
  return false;
}

// The call of `term_sink(e, value);` or of `if (spin(...) == 0) return 0;`, if it may free a node.
// Generic helpers such as U32.min sink scalars, so a spin counts only if it is given a full word
// that the segment was entered with.
static const Node* sinking_call(const Finder* finder, const Node* statement) {
  const Node* call = statement;
  if (statement->kind == NODE_IF) {
    const Node* test = node_uncast(node_child(statement, 0));
    if (test->kind != NODE_BINARY || test->op != OPERATOR_EQUAL || node_child(statement, 2))
      return NULL;
    call = node_uncast(node_child(test, 0));
  }
  if (call->kind != NODE_CALL || !sink_calls_count(finder->known, call)) return NULL;
  if (call == statement) return call;
  const Node* failure = node_child(statement, 1);
  if (failure->kind == NODE_BLOCK && failure->children.count == 1) failure = node_child(failure, 0);
  bool counts = failure->kind == NODE_RETURN &&
                node_search(finder->function->body, declares_argument_from_entry, (void*)call);
  return counts ? call : NULL;
}

// Registers and the stack above `sp` would not survive the wait.
static bool sets_machine_state(const Node* node, void* context) {
  (void)context;
  if (node_calls(node, "WL_PUSHN")) return true;
  if (node->kind != NODE_ASSIGN) return false;
  const Node* target = node_child(node, 0);
  return is_stack_word(target) || (target->kind == NODE_NAME && !is_local(target));
}

static bool reads_stack(const Node* node) {
  if (!node) return false;
  if (is_stack_word(node) || node_calls(node, "WL_POPN")) return true;
  bool stores =
      node->kind == NODE_ASSIGN && node->op == OPERATOR_NONE && is_stack_word(node_child(node, 0));
  for (int i = stores; i < node->children.count; i++) {
    if (reads_stack(node_child(node, i))) return true;
  }
  return false;
}

static bool always_leaves(const Node* statement) {
  if (!statement) return false;
  if (statement->kind == NODE_IF)
    return always_leaves(node_child(statement, 1)) && always_leaves(node_child(statement, 2));
  if (statement->kind == NODE_BLOCK)
    return statement->children.count && always_leaves(LIST_LAST(statement->children));
  return statement->kind == NODE_RETURN || node_calls(statement, "WL_RETN") ||
         node_calls(statement, "WL_JMP");
}

static bool mark_use(const Node* node, void* is_used) {
  if (is_local(node)) ((bool*)is_used)[node->symbol->index] = true;
  return false;
}

static void collect_rest(const Finder* finder, SinkSite* site, bool* is_used) {
  for (int i = finder->levels.count - 1; i >= 0; i--) {
    Level level = finder->levels.items[i];
    const Node* next = node_child(level.block, level.index + 1);
    if (!next) continue;
    LIST_PUSH(&site->rest, (Range){next->range.begin, level.block->range.end - 1});
    for (int at = level.index + 1; at < level.block->children.count; at++) {
      node_search(node_child(level.block, at), mark_use, is_used);
      if (reads_stack(node_child(level.block, at))) site->refusal = "the stack is read after it";
    }
    if (always_leaves(level.block)) return;
  }
  site->refusal = "the segment may run off its end";
}

static void keep(SinkSite* site, Symbol* variable) {
  bool is_array = variable->type->kind == TYPE_ARRAY;
  const Type* word = is_array ? variable->type->element : variable->type;
  if (word->kind != TYPE_INTEGER || word->is_signed || (is_array && variable->type->length < 1))
    site->refusal = string_format("%s can't be kept in a task", variable->name);
  FOR_EACH(other, site->kept) {
    if (string_is(other->name, variable->name))
      site->refusal = string_format("two variables are called %s", variable->name);
  }
  LIST_PUSH(&site->kept, variable);
  site->kept_words += is_array ? (int)variable->type->length : 1;
}

static void plan_resumption(const Finder* finder, SinkSite* site) {
  bool* is_used = NEW_ARRAY(bool, finder->function->variables.count);
  collect_rest(finder, site, is_used);
  FOR_EACH(level, finder->levels) {
    for (int i = 0; i < level.index; i++) {
      const Node* earlier = node_child(level.block, i);
      if (earlier->kind == NODE_DECLARE && is_used[earlier->symbol->index])
        keep(site, earlier->symbol);
      if (node_search(earlier, sets_machine_state, NULL))
        site->refusal = "a call or a result is half set up before it";
    }
  }
  if (site->kept_words >= TABLES_WIDEST_SEGMENT)
    site->refusal = string_format("%d words are in use after it, and a task holds %d; "
                                  "put some of them in a constructor",
                                  site->kept_words, TABLES_WIDEST_SEGMENT - 1);
}

// Takes the sinks from the innermost level's statement on, and leaves that level at the last.
static void add_site(Finder* finder) {
  Level* level = &LIST_LAST(finder->levels);
  SinkSite site = {.range.begin = node_child(level->block, level->index)->range.begin};
  const Node* next;
  for (; (next = node_child(level->block, level->index)); level->index++) {
    const Node* call = sinking_call(finder, next);
    int sinks = call ? sink_calls_count(finder->known, call) : 0;
    if (!call || (site.sinks && site.sinks + sinks > MOST_SINKS)) break;
    LIST_PUSH(&site.calls, call);
    site.sinks += sinks;
  }
  level->index--;
  site.range.end = next ? next->range.begin : level->block->range.end - 1;
  if (site.sinks > MOST_SINKS) site.refusal = "one helper has too many of them";
  plan_resumption(finder, &site);
  LIST_PUSH(&finder->sites, site);
}

static void search_statement(Finder* finder, const Node* statement) {
  if (!statement) return;
  if (statement->kind == NODE_IF) {
    search_statement(finder, node_child(statement, 1));
    search_statement(finder, node_child(statement, 2));
  }
  if (statement->kind != NODE_BLOCK) return;
  LIST_PUSH(&finder->levels, (Level){statement, 0});
  for (const Node* child; (child = node_child(statement, LIST_LAST(finder->levels).index));
       LIST_LAST(finder->levels).index++) {
    if (sinking_call(finder, child))
      add_site(finder);
    else
      search_statement(finder, child);
  }
  finder->levels.count--;
}

SinkSites sink_sites(SinkCalls* known, const Symbol* function) {
  Finder finder = {.known = known, .function = function};
  search_statement(&finder, function->body);
  return finder.sites;
}
