// bendopt verify: build the program before and after the passes, run both, compare.
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/arena.h"
#include "cli/blame.h"
#include "cli/builder.h"
#include "cli/commands.h"
#include "cli/request.h"
#include "report/plain_text.h"
#include "toolchain/files.h"
#include "toolchain/scratch.h"

enum { DEFAULT_TIME_LIMIT = 60, MOST_ROUNDS = 5, TIMING_SECONDS = 2 };
// While looking for blame, a run this much slower than the reference is taken to hang.
enum { HANG_FACTOR = 20, HANG_SECONDS = 5 };

typedef struct {
  Request request;
  Outcome outcome;
  Trial trial;
  ProcessResult run; // the latest
  double best_seconds;
} Side;

static const char* time_limit_read(const Options* options, double* seconds) {
  *seconds = DEFAULT_TIME_LIMIT;
  if (!options->time_limit) return NULL;
  char* end;
  *seconds = strtod(options->time_limit, &end);
  if (*seconds > 0 && (!*end || string_is(end, "s"))) return NULL;
  return string_format("--time-limit takes a number of seconds, not '%s'", options->time_limit);
}

// A copy, since a pipe can be read only once.
static const char* program_input_copy(Bench* bench, const char* path) {
  if (string_is(path, "-") && string_is(bench->input->path, "-"))
    return "the input file and --stdin can't both be -";
  Text text;
  const char* error = file_read(path, &text);
  bench->input_path = path_join(bench->folder, "stdin");
  return error ? error : file_write(bench->input_path, text.bytes, text.length);
}

static const char* bench_open(Bench* bench, const Input* input, const Request* request,
                              const Options* options) {
  bench->input = input;
  bench->target = request->target;
  bench->name = string_is(input->path, "-") ? "program" : path_stem(input->path);
  bench->arguments = options->program_arguments;
  bench->is_verbose = options->is_verbose;
  const char* error = NULL;
  const char* folder = request->keep_folder ? request->keep_folder : scratch_folder(&error);
  if (!folder) return error;
  bench->folder = path_absolute(folder);
  return options->program_input ? program_input_copy(bench, options->program_input) : NULL;
}

static Strings base_passes(Target target) {
  if (target == TARGET_VULKAN) return ARGUMENTS(CUDA_BASE_PASS, VULKAN_BASE_PASS);
  return target == TARGET_CUDA ? ARGUMENTS(CUDA_BASE_PASS) : (Strings){0};
}

// The input less what an earlier run added, which is then on trial too.
static Input original_input(const Input* input) {
  Input original = *input;
  original.text =
      (Text){.bytes = (char*)input->program->text, .length = (size_t)input->program->length};
  original.program->earlier_passes = (Strings){0};
  return original;
}

static void passes_add(Strings* passes, Strings more) {
  FOR_EACH(name, more) {
    if (!strings_have(*passes, name)) LIST_PUSH(passes, name);
  }
}

static const char* side_optimize(Side* side, const Input* input) {
  side->outcome = optimizer_run(input, &side->request);
  if (side->outcome.error) return side->outcome.error;
  const char* failure = builder_target_failure(input, &side->outcome, &side->request);
  return failure ? string_format("%s: %s", input->title, failure) : NULL;
}

static void side_run(Side* side, const Bench* bench) {
  side->run = trial_run(&side->trial, bench);
  if (side->best_seconds == 0 || side->run.seconds < side->best_seconds)
    side->best_seconds = side->run.seconds;
}

static const char* first_line(const Capture* capture) {
  const char* text = text_string(&capture->text);
  return arena_string(text, strcspn(text, "\n"));
}

// A program that quietly ran on the CPU would prove nothing about the GPU.
static const char* device_check(const Side* side, const Bench* bench) {
  if (side->trial.target == TARGET_CPU || side->run.exit_code <= 0) return NULL;
  Trial free_to_choose = side->trial;
  free_to_choose.may_fall_back = true;
  ProcessResult run = trial_run(&free_to_choose, bench);
  const char* complaint = first_line(&side->run.errors);
  if (run.exit_code == side->run.exit_code && string_is(first_line(&run.errors), complaint))
    return NULL;
  return string_format("the program found no GPU to run on: %s", complaint);
}

static const char* reference_check(const Side* before, const Bench* bench) {
  if (before->run.timed_out)
    return string_format("the original did not end within %g s; raise --time-limit, or give it "
                         "less work after --",
                         bench->time_limit);
  if (before->run.start_error) return string_format("the original %s", trial_ending(&before->run));
  return device_check(before, bench);
}

// A function whose last bit on Vulkan may not be the C library's, if the device can reach one.
static const char* device_libm_call(const Program* program) {
  Strings functions = string_split("exp log log2 log10 pow sin cos tan asin acos atan "
                                   "atan2 sinh cosh tanh",
                                   " ");
  FOR_EACH(definition, program->definitions) {
    FOR_EACH(function, functions) {
      if (definition->on_device && definition_mentions(definition, function))
        return string_format("%s calls %s", definition->title, function);
    }
  }
  return NULL;
}

static ExitCode report_match(const Side* before, const Side* after, const Bench* bench,
                             int rounds) {
  const char* title = bench->input->title;
  if (before->run.exit_code != 0)
    message_warning("%s: both programs %s; their arguments go after --", title,
                    before->run.signal ? "were killed" : "failed");
  Strings applied = {0};
  FOR_EACH(result, after->outcome.results) {
    if (result.applied) LIST_PUSH(&applied, result.pass->name);
  }
  return message_output(
      string_format("%s: same stdout, stderr and exit code (%s)\n"
                    "passes applied: %s\n"
                    "speed-up: %.2fx (before %.3f s, after %.3f s; best of %s each)\n",
                    plain_text(title), trial_ending(&before->run),
                    applied.count ? strings_join(applied, ", ") : "none",
                    before->best_seconds / after->best_seconds, before->best_seconds,
                    after->best_seconds, plural(rounds, "run")),
      EXIT_DONE);
}

static ExitCode report_mismatch(const Side* before, const Side* after, Bench bench,
                                bool is_comparable) {
  const char* title = bench.input->title;
  const char* error = device_check(after, &bench);
  if (error) return message_error("%s: %s", title, error);
  ProcessResult again = trial_run(&before->trial, &bench);
  bool is_same_code =
      string_is(text_string(&before->outcome.output), text_string(&after->outcome.output));
  if (is_same_code || !trial_runs_agree(&before->run, &again))
    return message_error("%s: the original's own results change from run to run, so there is "
                         "nothing to compare with",
                         title);
  ExitCode code =
      message_output(string_format("%s: mismatch: the optimized program differs\n%s",
                                   plain_text(title), trial_difference(&before->run, &after->run)),
                     EXIT_FINDING);
  if (code == EXIT_ERROR || !is_comparable) return code;
  bench.time_limit = MIN(bench.time_limit, HANG_FACTOR * again.seconds + HANG_SECONDS);
  return message_output(blame_find(&(Mismatch){.bench = &bench,
                                               .request = after->request,
                                               .wrong = &after->outcome,
                                               .base_passes = base_passes(bench.target),
                                               .reference_code = &before->outcome.output,
                                               .reference_run = &before->run}),
                        EXIT_FINDING);
}

// Short programs run a few times in turn, since one time says little about them.
static ExitCode compare(Side* before, Side* after, const Bench* bench) {
  const char* title = bench->input->title;
  const char* libm =
      bench->target == TARGET_VULKAN ? device_libm_call(bench->input->program) : NULL;
  if (libm)
    message_warning("%s: not comparable bit for bit: %s, and Vulkan's libm is not the CPU's", title,
                    libm);
  int rounds = 0;
  for (double spent = 0; rounds < MOST_ROUNDS && spent < TIMING_SECONDS; rounds++) {
    side_run(before, bench);
    const char* error = reference_check(before, bench);
    if (error) return message_error("%s: %s", title, error);
    side_run(after, bench);
    if (!trial_runs_agree(&before->run, &after->run))
      return report_mismatch(before, after, *bench, !libm);
    spent += before->run.seconds + after->run.seconds;
  }
  return report_match(before, after, bench, rounds);
}

static ExitCode verify(const Input* given, Request request, Bench bench, const Options* options) {
  if (!given->program->has_bangs) request.target = TARGET_CPU;
  passes_add(&request.passes, given->program->earlier_passes);
  passes_add(&request.passes, base_passes(request.target));
  Input input = original_input(given);
  Side before = {.request = request}, after = {.request = request};
  if (request.target == TARGET_VULKAN) before.request.target = TARGET_CPU;
  before.request.passes = base_passes(before.request.target);

  const char* error = bench_open(&bench, &input, &request, options);
  if (!error) error = side_optimize(&before, &input);
  if (!error) error = side_optimize(&after, &input);
  if (error) return message_error("%s", error);
  ExitCode code = optimizer_explain(&input, &after.outcome, options);
  if (code != EXIT_DONE) return code;
  error = trial_build(&before.trial, &bench, "before", &before.outcome.output, before.request);
  if (!error)
    error = trial_build(&after.trial, &bench, "after", &after.outcome.output, after.request);
  return error ? message_error("%s", error) : compare(&before, &after, &bench);
}

ExitCode verify_command(const Options* options) {
  Input input = {0};
  Request request = {0};
  Bench bench = {0};
  const char* error = time_limit_read(options, &bench.time_limit);
  if (!error) error = input_load(&input, &request, options);
  ExitCode code = error ? message_error("%s", error) : verify(&input, request, bench, options);
  input_close(&input);
  return code;
}
