#include "cli/blame.h"

#include "base/arena.h"
#include "report/plain_text.h"

typedef struct {
  const Mismatch* mismatch;
  Map verdicts; // an output's bytes -> whether it is wrong; many steps give the same bytes
  int builds;
  const char* error;
} Search;

static void verdict_record(Search* search, const Text* code, bool is_wrong) {
  bool* verdict = NEW(bool);
  *verdict = is_wrong;
  map_put_bytes(&search->verdicts, code->bytes, code->length, verdict);
}

static bool is_wrong_with(Search* search, Strings passes, Strings untouched) {
  if (search->error) return false;
  const Mismatch* mismatch = search->mismatch;
  Request request = mismatch->request;
  request.passes = (Strings){0};
  process_add_arguments(&request.passes, mismatch->base_passes);
  process_add_arguments(&request.passes, passes);
  request.untouched = untouched;
  request.keep_folder = NULL;
  Outcome outcome = optimizer_run(mismatch->bench->input, &request);
  if ((search->error = outcome.error)) return false;
  const bool* known = map_get_bytes(&search->verdicts, outcome.output.bytes, outcome.output.length);
  if (known) return *known;

  Trial trial;
  const char* label = string_format("step-%d", ++search->builds);
  request.keep_folder = mismatch->request.keep_folder;
  if ((search->error = trial_build(&trial, mismatch->bench, label, &outcome.output, request)))
    return false;
  ProcessResult run = trial_run(&trial, mismatch->bench);
  bool is_wrong = !trial_runs_agree(mismatch->reference_run, &run);
  verdict_record(search, &outcome.output, is_wrong);
  return is_wrong;
}

static Strings slice(Strings strings, int start, int end) {
  // With no room to spare, a push copies it first.
  return start < end ? (Strings){strings.items + start, end - start, end - start} : (Strings){0};
}

// The shortest run of `passes`, from the first, that goes wrong. All of them together do.
static Strings shortest_wrong_prefix(Search* search, Strings passes) {
  int right = -1, wrong = passes.count;
  while (wrong - right > 1) {
    int middle = (right + wrong) / 2;
    *(is_wrong_with(search, slice(passes, 0, middle), (Strings){0}) ? &wrong : &right) = middle;
  }
  return slice(passes, 0, wrong);
}

// Drops each pass before the last that the mismatch doesn't need.
static Strings fewest_wrong_passes(Search* search, Strings passes) {
  Strings alone = slice(passes, passes.count - 1, passes.count);
  if (is_wrong_with(search, alone, (Strings){0})) return alone;
  for (int i = passes.count - 2; i >= 0; i--) {
    Strings others = slice(passes, 0, i);
    process_add_arguments(&others, slice(passes, i + 1, passes.count));
    if (is_wrong_with(search, others, (Strings){0})) passes = others;
  }
  return passes;
}

// Those that were changed come last, so the early steps of the search need no new build.
static Strings definitions_in_search_order(const Mismatch* mismatch) {
  Map is_changed = {0};
  FOR_EACH(result, mismatch->wrong->results) {
    FOR_EACH(remark, result.remarks) {
      if (!remark.is_missed && remark.definition)
        map_put_at(&is_changed, remark.definition, (void*)remark.definition);
    }
  }
  Strings names = {0}, changed = {0};
  FOR_EACH(definition, mismatch->bench->input->program->definitions) {
    Strings* list = map_get_at(&is_changed, definition) ? &changed : &names;
    LIST_PUSH(list, definition->name);
  }
  process_add_arguments(&names, changed);
  return names;
}

// The first definition whose change makes the program wrong; NULL if it is wrong with none.
static const Definition* first_wrong_definition(Search* search, Strings passes) {
  Strings names = definitions_in_search_order(search->mismatch);
  int right = -1, wrong = names.count;
  while (wrong - right > 1) {
    int middle = (right + wrong) / 2;
    *(is_wrong_with(search, passes, slice(names, middle, names.count)) ? &wrong : &right) = middle;
  }
  Program* program = search->mismatch->bench->input->program;
  return wrong ? program_find(program, names.items[wrong - 1]) : NULL;
}

static const char* place_describe(const Input* input, const Definition* definition) {
  if (!definition) return "in what it adds to the runtime";
  int column, line = program_line(input->program, definition->range.begin, &column);
  const char* place = input->has_lines ? string_format(", %s:%d", input->title, line) : "";
  return plain_text(
      string_format("in definition %s (%s%s)", definition->title, definition->name, place));
}

const char* blame_find(const Mismatch* mismatch) {
  Search search = {.mismatch = mismatch};
  verdict_record(&search, mismatch->reference_code, false);
  verdict_record(&search, &mismatch->wrong->output, true);
  Strings suspects = {0};
  FOR_EACH(result, mismatch->wrong->results) {
    if (!strings_have(mismatch->base_passes, result.pass->name))
      LIST_PUSH(&suspects, result.pass->name);
  }
  Strings passes = shortest_wrong_prefix(&search, suspects);
  if (passes.count) passes = fewest_wrong_passes(&search, passes);
  const Definition* definition = passes.count ? first_wrong_definition(&search, passes) : NULL;
  if (search.error)
    return string_format("the search for the pass to blame stopped: %s\n",
                         plain_text(search.error));
  if (!passes.count)
    return string_format("to blame: the target itself (%s), with no other pass\n",
                         strings_join(mismatch->base_passes, ", "));
  Text text = {0};
  text_printf(&text, "to blame: pass %s", LIST_LAST(passes));
  if (passes.count > 1)
    text_printf(&text, " (together with %s)",
                strings_join(slice(passes, 0, passes.count - 1), ", "));
  text_printf(&text, ", %s\nbuild with --skip=%s, and please report this with the input file\n",
              place_describe(mismatch->bench->input, definition), LIST_LAST(passes));
  return text_string(&text);
}
