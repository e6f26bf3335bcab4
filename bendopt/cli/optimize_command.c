// bendopt INPUT -o OUTPUT: run the passes, then write the C or build it.
#include <string.h>

#include "cli/builder.h"
#include "cli/commands.h"
#include "cli/request.h"
#include "report/json_report.h"
#include "report/remarks.h"
#include "toolchain/files.h"
#include "toolchain/progress.h"
#include "toolchain/scratch.h"
#include "toolchain/staging.h"

// A zeroed Staged is an output that was not asked for.
typedef struct {
  Staged main, report;
  bool is_program;
} Outputs;

static bool is_same_place(const char* path, const char* other) {
  if (!path || !other) return false;
  if (staging_is_stream(path)) return string_is(path, "-") && string_is(other, "-");
  return file_is_same(path, other) || (string_is(path_name(path), path_name(other)) &&
                                       file_is_same(path_folder(path), path_folder(other)));
}

// Bend gives these endings other meanings, and a program under such a name would be a surprise.
static const char* output_name_check(const char* output) {
  Strings endings = string_split(".bend .js .mjs .cjs .bendtt", " ");
  FOR_EACH(ending, endings) {
    if (string_ends(output, ending))
      return string_format("%s: bendopt writes C or a program, not a %s file", output, ending);
  }
  return NULL;
}

static const char* outputs_open(Outputs* outputs, const Options* options) {
  const char *input = options->files.items[0], *output = options->output;
  bool is_filter = string_is(input, "-");
  if (!output && is_filter && !string_is(options->report, "-")) output = "-";
  if (!output && !options->remarks && !options->report && !options->require.count &&
      !options->time_passes)
    return string_format("%s: no output; add -o out.c, -o PROGRAM, or -o - for standard output",
                         input);
  if (is_same_place(options->report, output) ||
      (!is_filter && is_same_place(options->report, input)))
    return string_format("%s: the report needs a file of its own", options->report);
  const char* error = output ? output_name_check(output) : NULL;
  if (!error && output) error = staging_open(&outputs->main, output);
  if (!error && options->report) error = staging_open(&outputs->report, options->report);
  if (error || !outputs->main.destination) return error;
  bool replaces_input = file_is_same(output, input);
  if (replaces_input && string_ends(input, ".bend"))
    return string_format("%s: this is the Bend source itself", output);
  outputs->is_program = !string_ends(output, ".c") && !replaces_input;
  return NULL;
}

static const char* main_output_draft(const Outputs* outputs, const Input* input,
                                     const Outcome* outcome, const Request* request) {
  const Staged* output = &outputs->main;
  const char* failure = builder_target_failure(input, outcome, request);
  if (outputs->is_program)
    return failure ? string_format("can't build %s: %s", output->path, failure)
                   : builder_build(input, &outcome->output, request, output->draft, output->path);
  if (failure && outcome->output.bytes != input->text.bytes) // a plain copy has had its warning
    message_warning("%s: %s", input->title, failure);
  return staging_write(output, outcome->output.bytes, outcome->output.length);
}

// No signal comes between the renames, so a program and its device code stay a pair.
static const char* outputs_commit(const Outputs* outputs) {
  scratch_hold_signals();
  const char* error = staging_commit(&outputs->report);
  if (!error && outputs->is_program) error = staging_commit_companion(&outputs->main, ".gpu");
  if (!error) error = staging_commit(&outputs->main);
  scratch_release_signals();
  return error;
}

static ExitCode optimize(Outputs outputs, const Input* input, const Request* request,
                         const Options* options) {
  double start = progress_clock();
  Outcome outcome = optimizer_run(input, request);
  if (outcome.error) return message_error("%s", outcome.error);
  double seconds = progress_clock() - start;
  ExitCode code = optimizer_explain(input, &outcome, options);
  if (options->time_passes)
    progress_print(remarks_format_times(&outcome, input->parse_seconds, seconds));

  // After a finding only the report is written: make would take a new output for a success.
  if (code != EXIT_DONE) outputs = (Outputs){.report = outputs.report};
  const char* error = NULL;
  if (outputs.report.path) {
    const char* report = json_report_format(
        input->program, &outcome, request_target_name(request->target), options->time_passes);
    error = staging_write(&outputs.report, report, strlen(report));
  }
  if (!error && outputs.main.path) error = main_output_draft(&outputs, input, &outcome, request);
  if (!error) error = outputs_commit(&outputs);
  return error ? message_error("%s", error) : code;
}

ExitCode optimize_command(const Options* options) {
  Outputs outputs = {0};
  Input input = {0};
  Request request = {0};
  const char* error = request_check(options);
  if (!error) error = input_check(options->files.items[0]);
  if (!error) error = outputs_open(&outputs, options);
  if (!error) error = input_load(&input, &request, options);
  ExitCode code = error ? message_error("%s", error) : optimize(outputs, &input, &request, options);
  input_close(&input);
  return code;
}
