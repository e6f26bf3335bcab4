// Finds the segments that run after a fork.
#include "passes/parallel_sink/sites.h"

#include "base/arena.h"

typedef enum { UNDECIDED, FOLLOWS_FORK, FOLLOWS_NO_FORK } Verdict;

typedef struct {
  int id;
  int awaited;
} TaskSearch;

static bool find_waiting_task(const Node* node, void* context) {
  TaskSearch* search = context;
  if (!node_calls(node, "task_node") || node->children.count != 5) return false;
  const Node* id = node_uncast(node_child(node, 1));
  const Node* awaited = node_uncast(node_child(node, 4));
  if (id->kind != NODE_INTEGER || (int)id->integer != search->id) return false;
  if (awaited->kind == NODE_INTEGER) search->awaited = (int)awaited->integer;
  return search->awaited != 0;
}

// A continuation is named by its maker alone, and a join also by the last step of its sequential
// form, so nothing need be parsed for a definition with more callers.
static bool may_wait(const Definition* segment) {
  return segment->callers.count == (segment->result_words ? 1 : 2);
}

// The segment that makes a task of `segment` wait for results, and for how many; else NULL.
static Definition* find_maker(Program* program, const Definition* segment, int* awaited) {
  if (!may_wait(segment)) return NULL;
  FOR_EACH(caller, segment->callers) {
    if (caller->kind != DEFINITION_SEGMENT || caller == segment) continue;
    const Symbol* function = program_function(program, caller);
    TaskSearch search = {.id = segment->id};
    if (!function || !node_search(function->body, find_waiting_task, &search)) continue;
    *awaited = search.awaited;
    return caller;
  }
  return NULL;
}

static bool calls_a_fork(const Definition* segment) {
  FOR_EACH(callee, segment->callees) {
    bool is_call = callee->kind == DEFINITION_SEGMENT && callee->result_words == 0;
    if (is_call && (callee->is_bang || !callee->is_fork_free)) return true;
  }
  return false;
}

// A join does. A continuation does if the call it waits for may fork, or if its maker does.
static bool follows_fork(Program* program, Definition* segment, Verdict* verdicts) {
  Definitions chain = {0};
  while (verdicts[segment->index] == UNDECIDED) {
    verdicts[segment->index] = FOLLOWS_NO_FORK;
    LIST_PUSH(&chain, segment);
    int awaited = 0;
    Definition* maker = find_maker(program, segment, &awaited);
    if (!maker) break;
    if (awaited > 1 || calls_a_fork(maker)) {
      verdicts[segment->index] = FOLLOWS_FORK;
      break;
    }
    segment = maker;
  }
  Verdict verdict = verdicts[segment->index];
  FOR_EACH(link, chain) verdicts[link->index] = verdict;
  return verdict == FOLLOWS_FORK;
}

// Bend matches only on parameters, so a join that frees a value in some cases does it in a helper.
static bool is_called_after_fork(Program* program, const Definition* segment, Verdict* verdicts) {
  if (segment->result_words) return false;
  FOR_EACH(caller, segment->callers) {
    if (caller->kind == DEFINITION_SEGMENT && follows_fork(program, caller, verdicts)) return true;
  }
  return false;
}

Definitions sink_segments(SinkCalls* known) {
  Program* program = known->program;
  Definitions found = {0};
  Verdict* verdicts = NEW_ARRAY(Verdict, program->definitions.count);
  FOR_EACH(segment, program->definitions) {
    if (segment->kind != DEFINITION_SEGMENT || segment->is_runtime || segment->loops) continue;
    if (!sink_calls_occur_in(known, segment)) continue;
    if (follows_fork(program, segment, verdicts) ||
        is_called_after_fork(program, segment, verdicts))
      LIST_PUSH(&found, segment);
  }
  return found;
}
