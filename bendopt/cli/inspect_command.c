#include "cli/commands.h"
#include "cli/optimizer.h"
#include "cli/request.h"
#include "compare/costs.h"
#include "compare/registers.h"
#include "report/baseline.h"
#include "report/inspection.h"
#include "toolchain/progress.h"

static ExitCode inspect(const Input* input, const Request* request, const Options* options) {
  RegisterCount registers = registers_start(input->program, input->text.bytes, options->gpu_arch);
  Outcome outcome = optimizer_run(input, request);
  if (outcome.error) return message_error("%s", outcome.error);
  if (!outcome.contract) outcome.contract = contract_open(input->program);
  progress_begin(string_format("measuring %s", input->title));
  Snapshot* snapshot = snapshot_of(input->program);
  const char* error = costs_measure(snapshot, input->program);
  registers_finish(registers, snapshot);
  progress_end();
  if (error) return message_error("%s: %s", input->title, error);
  const char* target = request_target_name(request->target);
  return message_output(options->json
                            ? baseline_format(snapshot, &outcome, target)
                            : inspection_format(input->program, snapshot, &outcome, target),
                        EXIT_DONE);
}

ExitCode inspect_command(const Options* options) {
  Input input;
  Request request;
  const char* error = input_load(&input, &request, options);
  ExitCode code = error ? message_error("%s", error) : inspect(&input, &request, options);
  input_close(&input);
  return code;
}
