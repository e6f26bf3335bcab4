// parallel-sink: a value that is freed after a fork is freed by all lanes.
//
// A sink in a join or a continuation first frees a budget of nodes in place. If much is left, the
// segment saves its variables in a task for a copy of its own remainder, and returns a sink task
// with that one as its continuation. So the value is gone before the next statement runs, as it
// was, and only which lane frees which node changes. Under `seq` the original sink runs.
//
// Existing segments keep their fork-free flags. The flag only tells the scheduler where to run a
// task; it deals out whatever that returns. Clearing it would move the work of every such join
// into the pass that grows the frontier, even in runs that free nothing large.
#include "base/arena.h"
#include "base/embedded.h"
#include "emit/tables.h"
#include "passes/parallel_sink/sites.h"
#include "passes/pass.h"

// Each site copies what follows it, so a segment's copies are bounded to keep the output linear.
enum { MOST_COPIES = 4, FREE_BYTES = 4096, SINK_SEGMENTS = 2 };

static const char* const patches[] = {
    "runtime-patches/sink/runs.h", "runtime-patches/sink/pieces.h", "runtime-patches/sink/sweep.h",
    "runtime-patches/sink/walk.h", "runtime-patches/sink/tidy.h",   "runtime-patches/sink/tasks.h",
};

// What is inserted around a site's own sinks.
typedef struct {
  SinkSite site;
  const char* resumer; // the segment that goes on after them
  const char* opening;
} Hook;
typedef LIST(Hook) Hooks;

static const char CLOSING[] = "    }\n";

// The site's variables as single words, in the order they lie in the task.
static Strings kept_words(const SinkSite* site) {
  Strings words = {0};
  FOR_EACH(variable, site->kept) {
    if (variable->type->kind != TYPE_ARRAY) LIST_PUSH(&words, variable->name);
    for (int i = 0; variable->type->kind == TYPE_ARRAY && i < variable->type->length; i++)
      LIST_PUSH(&words, string_format("%s[%d]", variable->name, i));
  }
  return words;
}

static const char* print_opening(SinkCalls* known, const SinkSite* site, const char* resumer) {
  Text text = {0};
  text_printf(&text,
              "    if (BENDOPT_SINK_MAY_FORK) {\n"
              "      WL_ROOM(BENDOPT_SINK_ROOM + %d);\n"
              "      Term bendopt_rest[1] = {0};\n",
              site->sinks);
  text_add(&text, "      ");
  sink_calls_redirect(known, &text, site->range, site->calls);
  text_printf(&text,
              "  bendopt_rest[0] = bendopt_sink_rest(e, sp, bendopt_rest[0]);\n"
              "      if (bendopt_rest[0] != 0) {\n"
              "        u64 bendopt_task = task_node(e, %s, WL_CONT, WL_IDX, 1);\n",
              resumer);
  Strings words = kept_words(site);
  for (int i = 0; i < words.count; i++)
    text_printf(&text, "        e.mem[bendopt_task + %d] = %s;\n", i, words.items[i]);
  text_printf(
      &text,
      "        return bendopt_sink_start(e, bendopt_rest[0], term_tsk(%s, bendopt_task), %d);\n"
      "      }\n"
      "    } else {\n",
      resumer, words.count);
  return text_string(&text);
}

static void copy_until(Text* text, const Program* program, int* from, int to) {
  text_append(text, program->text + *from, (size_t)(to - *from));
  *from = to;
}

// A range of the segment, with the hooks of the later sites in it.
static void copy_with_hooks(Text* text, const Program* program, Range range, Hooks hooks) {
  FOR_EACH(hook, hooks) {
    if (hook.site.range.begin < range.begin || hook.site.range.end > range.end) continue;
    copy_until(text, program, &range.begin, hook.site.range.begin);
    text_printf(text, "\n%s", hook.opening);
    copy_until(text, program, &range.begin, hook.site.range.end);
    text_printf(text, "\n%s", CLOSING);
  }
  copy_until(text, program, &range.begin, range.end);
}

// A continuation whose one result, the sink task's 0, is ignored.
static NewSegment make_resumer(const Program* program, const Definition* segment, Hook hook,
                               Hooks hooks) {
  Text body = {0};
  text_printf(&body, "    WL_POPN(%d);\n", hook.site.kept_words);
  FOR_EACH(variable, hook.site.kept) {
    const Type* type = variable->type;
    if (type->kind == TYPE_ARRAY)
      text_printf(&body, "    %s %s[%d];\n", type->element->name, variable->name,
                  (int)type->length);
    else
      text_printf(&body, "    %s %s;\n", type->name, variable->name);
  }
  Strings words = kept_words(&hook.site);
  for (int i = 0; i < words.count; i++)
    text_printf(&body, "    %s = STK(%d);\n", words.items[i], i);
  text_add(&body, "    WL_OPEN\n    ");
  for (int i = 0; i < hook.site.rest.count; i++) text_add(&body, "{ ");
  FOR_EACH(range, hook.site.rest) {
    copy_with_hooks(&body, program, range, hooks);
    text_add(&body, "}\n");
  }
  return (NewSegment){.name = hook.resumer,
                      .arity = hook.site.kept_words + 1,
                      .result_words = 1,
                      .is_fork_free = segment->is_fork_free,
                      .on_device = segment->on_device,
                      .body = text_string(&body)};
}

static int rest_bytes(const SinkSite* site) {
  int bytes = 0;
  FOR_EACH(range, site->rest) bytes += range.end - range.begin;
  return bytes;
}

// Hooks for the sites that can have one, given `room` for more segments; remarks on the others.
static Hooks plan_hooks(Job* job, SinkCalls* known, Definition* segment, int room) {
  Hooks hooks = {0};
  const Symbol* function = program_function(job->program, segment);
  if (!function) {
    remark_missed(job, segment, 1, "its sinks stay in one lane: its code is not understood");
    return hooks;
  }
  int bytes_left = FREE_BYTES + MOST_COPIES * (segment->range.end - segment->range.begin);
  SinkSites sites = sink_sites(known, function);
  FOR_EACH(site, sites) {
    if (!site.refusal && hooks.count >= room) site.refusal = "the program's tables have no room";
    if (!site.refusal && rest_bytes(&site) > bytes_left)
      site.refusal = "too much code follows too many sinks; move some of it into a def";
    if (site.refusal) {
      remark_missed(job, segment, site.sinks, "%s left to one lane: %s", plural(site.sinks, "sink"),
                    site.refusal);
      continue;
    }
    bytes_left -= rest_bytes(&site);
    const char* resumer = string_format("FID_bendopt_resume_%d_%d", segment->id, hooks.count);
    LIST_PUSH(&hooks, (Hook){site, resumer, print_opening(known, &site, resumer)});
  }
  return hooks;
}

static void rewrite_segment(Job* job, SinkCalls* known, Definition* segment, int room,
                            NewSegments* added) {
  Hooks hooks = plan_hooks(job, known, segment, room - added->count);
  int sinks = 0;
  FOR_EACH(hook, hooks) {
    edits_insert(&job->edits, hook.site.range.begin, hook.opening);
    edits_insert(&job->edits, hook.site.range.end, CLOSING);
    LIST_PUSH(added, make_resumer(job->program, segment, hook, hooks));
    sinks += hook.site.sinks;
  }
  if (sinks)
    remark_applied(job, segment, sinks, "%s will free a large value on all lanes",
                   plural(sinks, "sink"));
}

// The sink task is a bang: if the host is left with a large value after a `!`, a fork of its own
// would keep the rest of the step, later bangs included, on the CPU.
static void add_sink_segments(const Program* program, NewSegments* added) {
  LIST_PUSH(added, (NewSegment){.name = "FID_bendopt_sink",
                                .arity = 2,
                                .is_bang = program->has_bangs,
                                .on_device = program->has_bangs,
                                .body = embedded_text("runtime-patches/sink/task_segment.h")});
  LIST_PUSH(added, (NewSegment){.name = "FID_bendopt_sink_join",
                                .arity = 2,
                                .is_fork_free = true,
                                .on_device = program->has_bangs,
                                .body = embedded_text("runtime-patches/sink/join_segment.h")});
}

static void run(Job* job) {
  Program* program = job->program;
  SinkCalls known = {.program = program};
  Definitions segments = sink_segments(&known);
  int room = tables_room(&job->tables, program) - SINK_SEGMENTS;
  NewSegments added = {0};
  FOR_EACH(segment, segments) {
    if (job_may_change(job, segment)) rewrite_segment(job, &known, segment, room, &added);
  }
  if (!added.count) return;
  add_sink_segments(program, &added);
  tables_add(&job->tables, &job->edits, program, added);
  if (program->has_bangs && !contract_failure(job->contract, "free_lists"))
    edits_insert(&job->edits, program->before_spins, "#define BENDOPT_SINK_KNOWS_FREE_LISTS");
  for (int i = 0; i < COUNT_OF(patches); i++)
    edits_include(&job->edits, program->before_spins, patches[i]);
  if (known.twins.length) edits_insert(&job->edits, program->after_spins, known.twins.bytes);
}

const Pass parallel_sink_pass = {
    .name = "parallel-sink",
    .summary = "free large values on all lanes after a fork",
    .default_for = TARGET_ALL,
    .needs = "frames heap tasks sinks",
    .run = run,
};
