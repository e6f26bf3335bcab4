#include "passes/pass.h"

static void add_remark(Job* job, Remark remark, const char* pattern, va_list arguments) {
  Text message = {0};
  if (remark.definition) {
    text_printf(&message, "%s: ", remark.definition->title);
    remark.offset = remark.definition->range.begin;
  }
  text_vprintf(&message, pattern, arguments);
  remark.message = text_string(&message);
  LIST_PUSH(&job->result->remarks, remark);
  *(remark.is_missed ? &job->result->missed : &job->result->applied) += 1;
}

void remark_applied(Job* job, const Definition* definition, int count, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  add_remark(job, (Remark){.definition = definition, .count = count}, pattern, arguments);
  va_end(arguments);
}

void remark_missed(Job* job, const Definition* definition, int count, const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  add_remark(job, (Remark){.is_missed = true, .definition = definition, .count = count}, pattern,
             arguments);
  va_end(arguments);
}

int job_allowance(const Job* job, int percent) {
  enum { SMALLEST_BASIS = 2 << 20 };
  int basis = job->program->length > SMALLEST_BASIS ? job->program->length : SMALLEST_BASIS;
  return basis / 100 * percent;
}

bool job_may_change(const Job* job, const Definition* definition) {
  return !definition->is_runtime && !strings_have(job->request->untouched, definition->name);
}

void* job_shared(Job* job, const char* name, SharedMaker* make, SharedFinisher* finish) {
  FOR_EACH(shared, job->shared) {
    if (string_is(shared.name, name)) return shared.state;
  }
  void* state = make(job);
  LIST_PUSH(&job->shared, (Shared){name, state, finish});
  return state;
}

Text job_output(const Job* job) { return edits_apply(&job->edits, job->program, job->passes); }
