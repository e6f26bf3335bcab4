// Seeded mutations of fixtures and of a baseline. Whatever they become, bendopt must end by itself
// with one of its exit codes. `make fuzz` runs many more, under ASan and UBSan.
#include <criterion/criterion.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "ir/program.h"
#include "support/arithmetic.h"
#include "support/support.h"

static const char* const FIXTURES[] = {"dot", "stencil", "tree_drop", "orbit", "short_loops"};

static const char* const FRAGMENTS[] = {
    "{",
    "}",
    "(",
    ")",
    ";",
    ",",
    "\"",
    "/*",
    "\\",
    "#if 0\n",
    "#endif\n",
    "\n#define ",
    "0",
    "-1",
    "255",
    "4294967296ull",
    "1e999",
    "null",
    "[]",
    "break;",
    "continue;",
    "return 0;",
    "e",
    "o",
    "WL_SPIN",
    "WL_OPEN",
    "STK(-9)",
    "WL_POPN(99);",
    "WL_RETN(300);",
    "\n#define BENDOPT_ADDED\n",
};

static int runs(void) {
  const char* count = getenv("FUZZ_RUNS");
  return count ? (int)strtol(count, NULL, 10) : 25;
}

static int place_in(uint64_t* seed, Range range) {
  return range.begin + (int)test_random_below(seed, (uint64_t)(range.end - range.begin));
}

static bool is_word(char c) { return isalnum((unsigned char)c) || c == '_'; }

static Range word_from(const char* text, int at) {
  while (text[at] && !is_word(text[at])) at++;
  while (at > 0 && is_word(text[at - 1])) at--;
  int end = at;
  while (is_word(text[end])) end++;
  return (Range){at, end};
}

static Range line_at(const char* text, int at) {
  while (at > 0 && text[at - 1] != '\n') at--;
  return (Range){at, at + (int)strcspn(text + at, "\n")};
}

static const char* slice(const char* text, Range range) {
  return arena_string(text + range.begin, (size_t)(range.end - range.begin));
}

// Words and lines from close by often still compile, and so get past the parser.
static const char* mutate(uint64_t* seed, const char* text, Range range) {
  int length = (int)strlen(text);
  if (range.end > length) range.end = length;
  if (range.begin >= range.end) return text;
  int at = place_in(seed, range);
  int near = place_in(seed, (Range){at > 300 ? at - 300 : 0, at + 1});
  const char* put = FRAGMENTS[test_random_below(seed, COUNT_OF(FRAGMENTS))];
  Range taken = word_from(text, at);
  switch (test_random_below(seed, 12)) {
  case 0: taken = (Range){at, at}; break;
  case 1: break;
  case 2: put = string_format("%c", (char)(1 + test_random_below(seed, 255))); break;
  case 3:
  case 4: taken = line_at(text, at), put = ""; break;
  case 5:
  case 6: taken = line_at(text, at), put = slice(text, line_at(text, near)); break;
  default: put = slice(text, word_from(text, near));
  }
  return string_format("%.*s%s%s", taken.begin, text, put, text + taken.end);
}

static int expect_survival(Strings command, const char* path) {
  TestOutcome outcome = test_run_with(command, (TestSetting){.seconds = 60});
  bool crashed = strstr(outcome.err, "Sanitizer") || strstr(outcome.err, "runtime error:");
  cr_expect(!outcome.timed_out && outcome.status <= 2 && !crashed, "%s: exit %d\n%s", path,
            outcome.status, outcome.err);
  return outcome.status;
}

static Range program_part(const char* text) {
  const char* error = NULL;
  const Program* program = program_read("in.c", text, (int)strlen(text), NO_WORDS, &error);
  cr_assert(program, "%s", error);
  return (Range){program->before_spins, LIST_LAST(program->definitions)->range.end};
}

Test(fuzz, mutated_programs) {
  const char* passes = "--passes=hoist-masks,strip-masks,batch-poll,vectorize,parallel-sink,"
                       "flatten-forks,simd-leaves,device-heap,lanes,leaf-kernel,spread";
  int accepted = 0;
  for (int run = 0; run < runs(); run++) {
    uint64_t seed = (uint64_t)run;
    const char* text = test_read(test_form(FIXTURES[run % COUNT_OF(FIXTURES)]).path);
    Range range = run % 4 ? program_part(text) : (Range){0, (int)strlen(text)};
    for (uint64_t count = 1 + test_random_below(&seed, 16); count > 0; count--)
      text = mutate(&seed, text, range);
    const char* path = test_temporary("mutant.c", text);
    Strings command = run % 3 ? WORDS(test_bendopt(), path, "-o", "-", passes)
                              : WORDS(test_bendopt(), "inspect", path);
    accepted += expect_survival(command, path) == 0;
  }
  cr_expect(accepted >= runs() / 4, "only %d mutants reached the passes", accepted);
}

Test(fuzz, mutated_baselines) {
  const char* whole =
      test_run_ok(WORDS(test_bendopt(), "inspect", "--json", test_form("dot").path)).out;
  const char* baseline = test_temporary("baseline.json", whole);
  int refused = 0;
  for (int run = 0; run < 4 * runs(); run++) {
    uint64_t seed = (uint64_t)run;
    const char* text = mutate(&seed, whole, (Range){0, (int)strlen(whole)});
    if (run % 16 == 0)
      text = slice(text, (Range){0, place_in(&seed, (Range){0, (int)strlen(text)})});
    const char* path = test_temporary("mutant.json", text);
    Strings command =
        WORDS(test_bendopt(), "diff", baseline, path, run % 2 ? "--json" : "--markdown");
    refused += expect_survival(command, path) == 2;
  }
  cr_expect(refused > 0 && refused < 4 * runs(), "%d were refused", refused);
}
