#include "cli/trial.h"

#include <string.h>
#include <sys/param.h>

#include "base/arena.h"
#include "cli/builder.h"
#include "report/plain_text.h"
#include "toolchain/files.h"

enum { SHOWN_BEFORE_DIFFERENCE = 40, SHOWN_BYTES = 80 };

const char* trial_build(Trial* trial, const Bench* bench, const char* label, const Text* code,
                        Request request) {
  const char* folder = path_join(bench->folder, label);
  *trial =
      (Trial){.label = label, .target = request.target, .binary = path_join(folder, bench->name)};
  if (request.keep_folder) request.keep_folder = folder;
  const char* error = folder_make_all(folder);
  if (error) return error;
  return builder_build(bench->input, code, &request, trial->binary,
                       string_format("%s (%s)", bench->name, label));
}

// Of Bend's runtime flags the last one counts. `--gpu on` goes first, so that the user's own size
// or `off` wins. `--gpu off` goes last: a CPU build refuses the size meant for the other one.
static Strings run_arguments(const Trial* trial, const Bench* bench) {
  const Program* program = bench->input->program;
  bool has_rts = strstr(program->text, "\"+RTS\"") != NULL;
  const char* setting = trial->target == TARGET_CPU ? "off" : "on";
  Strings flags = {0}, arguments = ARGUMENTS(bench->name);
  if (bench->target != TARGET_CPU && !trial->may_fall_back)
    flags = has_rts ? ARGUMENTS("+RTS", "--gpu", setting, "-RTS") : ARGUMENTS("--gpu", setting);
  FOR_EACH(argument, bench->arguments) {
    if (trial->target != TARGET_CPU || string_is(argument, has_rts ? "--RTS" : "--")) {
      process_add_arguments(&arguments, flags);
      flags.count = 0;
    }
    LIST_PUSH(&arguments, argument);
  }
  process_add_arguments(&arguments, flags);
  return arguments;
}

ProcessResult trial_run(const Trial* trial, const Bench* bench) {
  return process_run(
      &(Command){.arguments = run_arguments(trial, bench),
                 .program = trial->binary,
                 .input_path = bench->input_path,
                 .activity = string_format("running %s (%s)", bench->name, trial->label),
                 .time_limit = bench->time_limit,
                 .is_verbose = bench->is_verbose});
}

const char* trial_ending(const ProcessResult* run) {
  const char* failure = process_failure(run);
  return failure ? failure : "exited with code 0";
}

// The index of the first byte that differs, within what was kept of both.
static size_t first_difference(const Text* left, const Text* right) {
  size_t at = 0;
  while (at < MIN(left->length, right->length) && left->bytes[at] == right->bytes[at]) at++;
  return at;
}

static bool captures_agree(const Capture* left, const Capture* right) {
  return left->size == right->size && left->hash == right->hash &&
         first_difference(&left->text, &right->text) == MIN(left->text.length, right->text.length);
}

// Each of Bend's threads that meets an error prints it, until one of them has ended the program.
static const char* without_repeated_failure(const Text* errors) {
  const char* text = text_string(errors);
  size_t end = errors->length, start = end > 0 ? end - 1 : 0;
  while (start > 0 && text[start - 1] != '\n') start--;
  size_t length = end - start;
  if (!string_starts(text + start, "bend: ")) return text;
  while (start >= length && memcmp(text + start - length, text + start, length) == 0)
    start -= length;
  return arena_string(text, start + length);
}

static bool is_whole_text(const Capture* capture) {
  return capture->size == strlen(text_string(&capture->text));
}

static bool errors_agree(const ProcessResult* before, const ProcessResult* after) {
  const Capture *left = &before->errors, *right = &after->errors;
  if (captures_agree(left, right)) return true;
  return before->exit_code > 0 && is_whole_text(left) && is_whole_text(right) &&
         string_is(without_repeated_failure(&left->text), without_repeated_failure(&right->text));
}

bool trial_runs_agree(const ProcessResult* before, const ProcessResult* after) {
  return string_is(trial_ending(before), trial_ending(after)) &&
         captures_agree(&before->output, &after->output) && errors_agree(before, after);
}

static const char* line_excerpt(const Text* text, size_t line_start, size_t difference) {
  if (line_start >= text->length) return "(nothing more)";
  size_t start = difference - MIN(difference - line_start, SHOWN_BEFORE_DIFFERENCE);
  size_t length = strcspn(text->bytes + start, "\n");
  const char* end = start + length == text->length ? " (no newline)" : "";
  return string_format("%s%s%s", start > line_start ? "..." : "",
                       plain_text(arena_string(text->bytes + start, MIN(length, SHOWN_BYTES))),
                       length > SHOWN_BYTES ? "..." : end);
}

static void add_difference(Text* text, const char* stream, const Capture* before,
                           const Capture* after) {
  if (captures_agree(before, after)) return;
  size_t at = first_difference(&before->text, &after->text), line_start = 0, line = 1;
  if (at == MIN(before->text.length, after->text.length) && at < MIN(before->size, after->size)) {
    text_printf(text, "  %s differs after its first %zu bytes\n", stream, at);
    return;
  }
  for (size_t i = 0; i < at; i++) {
    if (before->text.bytes[i] != '\n') continue;
    line++;
    line_start = i + 1;
  }
  text_printf(text, "  %s, line %zu\n    before: %s\n    after:  %s\n", stream, line,
              line_excerpt(&before->text, line_start, at),
              line_excerpt(&after->text, line_start, at));
}

const char* trial_difference(const ProcessResult* before, const ProcessResult* after) {
  Text text = {0};
  if (!string_is(trial_ending(before), trial_ending(after)))
    text_printf(&text, "  ending\n    before: %s\n    after:  %s\n", trial_ending(before),
                trial_ending(after));
  add_difference(&text, "stdout", &before->output, &after->output);
  if (!errors_agree(before, after))
    add_difference(&text, "stderr", &before->errors, &after->errors);
  return text_string(&text);
}
