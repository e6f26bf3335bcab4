#include "ir/steering.h"

#include "base/arena.h"
#include "base/text.h"
#include "ir/fork_shape.h"

typedef struct {
  Program* program;
  Steering steering;
  Map seen;
  Definitions pending;
} Reach;

// IEEE 754 fixes the results of these. Other float functions differ between host and device.
static bool is_exact(const char* name) {
  static const char* const exact[] = {"f32_unbox", "sqrt",  "fabs", "floor",
                                      "ceil",      "trunc", "fmod"};
  for (int i = 0; i < COUNT_OF(exact); i++)
    if (string_is(name, exact[i]) || string_is(name, string_format("%sf", exact[i]))) return true;
  return false;
}

static bool find_difference(const Node* node, void* context) {
  if (node->kind != NODE_CALL) return false;
  bool is_float = node->type && node->type->kind == TYPE_FLOAT;
  bool is_host_only = string_is(node->name, "f32_show") || string_is(node->name, "f32_read");
  if (!is_host_only && (!is_float || is_exact(node->name))) return false;
  *(const char**)context = node->name;
  return true;
}

static const char* obstacle_in(Program* program, Definition* definition) {
  const Symbol* function = program_function(program, definition);
  const char* name = NULL;
  if (!function || !function->body)
    return string_format("%s, on the way to it, could not be parsed", definition->title);
  if (node_search(function->body, find_difference, (void*)&name))
    return string_format("%s calls %s on the way to it, which differs between host and device; "
                         "compute that outside the `!`",
                         definition->title, name);
  return NULL;
}

static void reach_all(Reach* reach, Definitions definitions, DefinitionKind kind) {
  FOR_EACH(definition, definitions) {
    if (definition->kind != kind || map_get_at(&reach->seen, definition)) continue;
    map_put_at(&reach->seen, definition, definition);
    LIST_PUSH(&reach->pending, definition);
  }
}

// Any closure may have been passed in.
static void reach_closures(Reach* reach) {
  FOR_EACH(maker, reach->program->definitions) {
    if (!definition_mentions(maker, "term_clo")) continue;
    FOR_EACH(closure, maker->callees)
    if (closure->on_device && !closure->is_bang)
      reach_all(reach, (Definitions){&closure, 1, 1}, DEFINITION_SEGMENT);
  }
}

static void visit(Reach* reach, Definition* definition) {
  if (definition->is_runtime) {
    reach_closures(reach);
    return;
  }
  ForkTasks tasks = fork_tasks_of(reach->program, definition);
  if (tasks.joins.count > 0 && definition->result_words == 0) {
    LIST_PUSH(&reach->steering.forks, definition);
    return;
  }
  if (!reach->steering.obstacle) reach->steering.obstacle = obstacle_in(reach->program, definition);
  reach_all(reach, definition->callees, DEFINITION_SPIN);
  reach_all(reach, tasks.joins.count > 0 ? tasks.sequels : definition->callees, DEFINITION_SEGMENT);
}

Steerings steerings_of(Program* program) {
  Steerings steerings = {0};
  FOR_EACH(bang, program->definitions) {
    if (!bang->is_bang || bang->is_fork_free) continue;
    Reach reach = {.program = program, .steering.bang = bang};
    reach_all(&reach, (Definitions){&bang, 1, 1}, DEFINITION_SEGMENT);
    while (reach.pending.count > 0) {
      Definitions layer = reach.pending;
      reach.pending = (Definitions){0};
      program_prefetch(program, layer);
      FOR_EACH(definition, layer)
      visit(&reach, definition);
    }
    LIST_PUSH(&steerings, reach.steering);
  }
  return steerings;
}

bool steering_reaches(const Steering* steering, const Definition* fork) {
  FOR_EACH(reached, steering->forks)
  if (reached == fork) return true;
  return false;
}

const char* steerings_obstacle(Steerings steerings, const Definition* fork) {
  const char* obstacle = "it runs only under another fork; call it before or after that one";
  FOR_EACH(steering, steerings) {
    if (!steering_reaches(&steering, fork)) continue;
    if (!steering.obstacle) return NULL;
    obstacle = steering.obstacle;
  }
  return obstacle;
}
