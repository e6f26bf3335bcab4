#include "cli/commands.h"
#include "cli/input.h"
#include "cli/request.h"
#include "compare/costs.h"
#include "compare/registers.h"
#include "report/baseline.h"
#include "report/diff_report.h"
#include "toolchain/progress.h"

typedef struct {
  Input input; // with no program, for a baseline
  RegisterCount registers;
  Snapshot* snapshot;
} Side;

static const char* side_read(Side* side, const char* path, const Options* options) {
  Input* input = &side->input;
  const char* error = input_read(input, path, options, NULL);
  if (error) return error;
  if (!baseline_is_likely(input->text)) return input_parse(input, options);
  side->snapshot = baseline_read(input->title, input->text, &error);
  return error ? string_format("%s: %s", input->title, error) : NULL;
}

static const char* side_measure(Side* side) {
  Input* input = &side->input;
  side->snapshot = snapshot_of(input->program);
  const char* error = costs_measure(side->snapshot, input->program);
  program_close(input->program);
  return error ? string_format("%s: %s", input->title, error) : NULL;
}

static const char* sides_read(Side sides[2], const Options* options) {
  const char* const* paths = options->files.items;
  const char* error = NULL;
  for (int i = 0; i < 2 && !error; i++) error = input_check(paths[i]);
  for (int i = 0; i < 2 && !error; i++) error = side_read(&sides[i], paths[i], options);
  if (error) return error;
  for (Side* side = sides; side < sides + 2; side++)
    if (side->input.program)
      side->registers =
          registers_start(side->input.program, side->input.text.bytes, options->gpu_arch);
  progress_begin("comparing");
  for (Side* side = sides; side < sides + 2 && !error; side++)
    if (side->input.program) error = side_measure(side);
  for (Side* side = sides; side < sides + 2 && !error; side++)
    if (side->input.program) registers_finish(side->registers, side->snapshot);
  progress_end();
  return error;
}

// A check that can't be made must not pass in silence.
static bool registers_are_missing(const Comparison* comparison) {
  bool has_kernels = comparison->new->why_no_kernels || comparison->new->kernels.count;
  FOR_EACH(measure, comparison->measures) {
    if (string_is(measure.flag, "registers") && measure.old != COST_UNKNOWN &&
        measure.new != COST_UNKNOWN)
      return false;
  }
  return has_kernels;
}

static ExitCode judge(const Comparison* comparison, Strings fail_on) {
  if (!fail_on.count) return comparison->differs ? EXIT_FINDING : EXIT_DONE;
  if (strings_have(fail_on, "registers") && registers_are_missing(comparison))
    message_warning(
        "registers were not compared: both sides need NVRTC's counts for one --gpu-arch");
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
  Side sides[2] = {0};
  const char* error = request_check(options);
  if (!error) error = sides_read(sides, options);
  if (error) return message_error("%s", error);

  Comparison comparison = comparison_of(sides[0].snapshot, sides[1].snapshot);
  const char* report = options->json ? diff_format_json(&comparison, options->fail_on)
                       : options->markdown
                           ? diff_format_markdown(&comparison)
                           : diff_format_text(&comparison, options_want_color(options));
  if (message_output(report, EXIT_DONE) == EXIT_ERROR) return EXIT_ERROR;
  return judge(&comparison, options->fail_on);
}
