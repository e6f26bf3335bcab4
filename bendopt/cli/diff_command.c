#include "cli/commands.h"
#include "cli/input.h"
#include "cli/request.h"
#include "compare/costs.h"
#include "report/baseline.h"
#include "report/diff_report.h"
#include "toolchain/progress.h"

static const char* side_read(const char* path, const Options* options, Snapshot** snapshot) {
  Input input;
  const char* error = input_read(&input, path, options, NULL);
  if (error) return error;
  if (baseline_is_likely(input.text)) {
    *snapshot = baseline_read(input.title, input.text, &error);
  } else {
    error = input_parse(&input, options);
    if (error) return error;
    progress_begin(string_format("measuring %s", input.title));
    *snapshot = snapshot_of(input.program);
    error = costs_measure(*snapshot, input.program, input.text.bytes, options->gpu_arch);
    progress_end();
    input_close(&input);
  }
  return error ? string_format("%s: %s", input.title, error) : NULL;
}

// A check that can't be made must not pass in silence.
static void warn_of_unknowns(const Comparison* comparison, Strings fail_on) {
  bool registers_were_compared = false, has_kernels = comparison->new->why_no_kernels != NULL;
  FOR_EACH(measure, comparison->measures) {
    bool is_known = measure.old != COST_UNKNOWN && measure.new != COST_UNKNOWN;
    if (string_is(measure.flag, "registers")) {
      has_kernels = true;
      registers_were_compared |= is_known;
    } else if (!is_known && strings_have(fail_on, measure.flag)) {
      message_warning("%s can't be counted, as a contract entry fails; `bendopt inspect` names it",
                      measure.label);
    }
  }
  if (has_kernels && !registers_were_compared && strings_have(fail_on, "registers"))
    message_warning(
        "registers were not compared: both sides need NVRTC's counts for one --gpu-arch");
}

static ExitCode judge(const Comparison* comparison, Strings fail_on) {
  if (!fail_on.count) return comparison->differs ? EXIT_FINDING : EXIT_DONE;
  warn_of_unknowns(comparison, fail_on);
  Measures worse = comparison_worse(comparison, fail_on);
  FOR_EACH(measure, worse) {
    message_finding("%s: %s went from %d to %d", comparison->new->title, measure.label, measure.old,
                    measure.new);
  }
  return worse.count ? EXIT_FINDING : EXIT_DONE;
}

ExitCode diff_command(const Options* options) {
  const char* const* paths = options->files.items;
  if (options->json && options->markdown)
    return message_error("give --json or --markdown, not both");
  if (string_is(paths[0], "-") && string_is(paths[1], "-"))
    return message_error("only one of the two files can be standard input");
  Snapshot* sides[2] = {NULL, NULL};
  const char* error = request_check(options);
  for (int side = 0; side < 2 && !error; side++) error = input_check(paths[side]);
  for (int side = 0; side < 2 && !error; side++)
    error = side_read(paths[side], options, &sides[side]);
  if (error) return message_error("%s", error);

  Comparison comparison = comparison_of(sides[0], sides[1]);
  const char* report = options->json ? diff_format_json(&comparison, options->fail_on)
                       : options->markdown
                           ? diff_format_markdown(&comparison)
                           : diff_format_text(&comparison, options_want_color(options));
  if (message_output(report, EXIT_DONE) == EXIT_ERROR) return EXIT_ERROR;
  return judge(&comparison, options->fail_on);
}
