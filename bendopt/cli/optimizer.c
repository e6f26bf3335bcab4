#include "cli/optimizer.h"

#include "report/remarks.h"
#include "toolchain/progress.h"

static bool no_pass_could_run(const Outcome* outcome) {
  FOR_EACH(result, outcome->results) {
    if (!result.broken_entry) return false;
  }
  return outcome->results.count > 0;
}

Outcome optimizer_run(const Input* input, const Request* request) {
  if (!request->passes.count) return (Outcome){.output = input->text};
  progress_begin(string_format("optimizing %s", input->title));
  Outcome outcome = pipeline_run(input->program, request);
  progress_end();
  if (outcome.error) outcome.error = string_format("%s: %s", input->title, outcome.error);
  if (no_pass_could_run(&outcome)) outcome.output = input->text;
  return outcome;
}

const PassResult* optimizer_result(const Outcome* outcome, const char* pass) {
  for (int i = 0; i < outcome->results.count; i++)
    if (string_is(outcome->results.items[i].pass->name, pass)) return &outcome->results.items[i];
  return NULL;
}

const char* optimizer_why_idle(const Outcome* outcome, const PassResult* result) {
  if (result->applied) return NULL;
  if (result->broken_entry)
    return string_format("the runtime fails contract entry '%s': %s", result->broken_entry,
                         contract_failure(outcome->contract, result->broken_entry));
  if (!result->remarks.count) return "it found nothing to work on";
  const char* first = result->remarks.items[0].message;
  if (result->missed == 1) return first;
  return string_format("%s (and %d more; see --remarks=missed)", first, result->missed - 1);
}

static RemarkKinds remark_kinds(const char* choice) {
  if (string_is(choice, "missed")) return REMARKS_MISSED;
  return string_is(choice, "applied") ? REMARKS_APPLIED : REMARKS_ALL;
}

ExitCode optimizer_explain(const Input* input, const Outcome* outcome, const Options* options) {
  if (options->remarks)
    progress_print(
        remarks_format(input->program, outcome, remark_kinds(options->remarks), input->has_lines));
  ExitCode code = EXIT_DONE;
  FOR_EACH(name, options->require) {
    const PassResult* result = optimizer_result(outcome, name);
    const char* cause =
        result ? optimizer_why_idle(outcome, result) : "it is not among the passes that ran";
    if (cause)
      code = message_finding("%s: required pass %s applied nowhere: %s", input->title, name, cause);
  }
  if (code == EXIT_DONE && no_pass_could_run(outcome))
    message_warning("%s: no pass can run on this file, so it is copied unchanged: %s", input->title,
                    optimizer_why_idle(outcome, &outcome->results.items[0]));
  return code;
}
