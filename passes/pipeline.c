#include "passes/pipeline.h"

#include <time.h>

#include "base/arena.h"

Strings pipeline_default_passes(Target target) {
  Strings names = {0};
  for (const Pass* const* pass = pass_table; *pass; pass++)
    if ((*pass)->default_for & target) LIST_PUSH(&names, (*pass)->name);
  return names;
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void check_needs(Job* job, PassResult* result) {
  job->result = result;
  Strings needs = string_split(result->pass->needs, " ");
  FOR_EACH(entry, needs) {
    const char* failure = contract_failure(job->contract, entry);
    if (!failure) continue;
    result->broken_entry = entry;
    remark_missed(job, NULL, 0, "not run: this runtime breaks the contract entry `%s`: %s", entry,
                  failure);
    return;
  }
  LIST_PUSH(&job->passes, result->pass->name);
}

static void run_pass(Job* job, PassResult* result) {
  if (result->broken_entry || job->error) return;
  double start = seconds_now();
  job->result = result;
  result->pass->run(job);
  result->seconds = seconds_now() - start;
}

Outcome pipeline_run(Program* program, const Request* request) {
  Job job = {.request = request, .program = program, .contract = contract_open(program)};
  Outcome outcome = {.contract = job.contract};
  FOR_EACH(name, program->earlier_passes) {
    if (pass_find(name)) continue;
    outcome.error = string_format("it was optimized with `%s`, which this bendopt lacks", name);
    return outcome;
  }

  LIST(PassResult*) results = {0};
  for (const Pass* const* pass = pass_table; *pass; pass++) {
    const char* name = (*pass)->name;
    if (!strings_have(request->passes, name) && !strings_have(program->earlier_passes, name))
      continue;
    PassResult* result = NEW(PassResult);
    result->pass = *pass;
    check_needs(&job, result);
    LIST_PUSH(&results, result);
  }

  FOR_EACH(result, results) {
    if (!result->pass->reads_output) run_pass(&job, result);
  }
  FOR_EACH(shared, job.shared) {
    if (shared.finish && !job.error) shared.finish(&job, shared.state);
  }
  FOR_EACH(result, results) {
    if (result->pass->reads_output) run_pass(&job, result);
    if (strings_have(request->passes, result->pass->name)) LIST_PUSH(&outcome.results, *result);
  }
  outcome.error = job.error;
  if (!job.error) outcome.output = job_output(&job);
  return outcome;
}
