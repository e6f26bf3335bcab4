#include "support/ledger.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/files.h"

static const char* start_function_with(const char* text, const char* head, const char* statement) {
  const char* found = strstr(text, head);
  if (!found) return text;
  int split = (int)(strchr(found, '{') + 1 - text);
  return string_format("%.*s %s%s", split, text, statement, text + split);
}

const char* test_with_ledger(const char* path, const char* macros) {
  const char* text = test_read(path);
  text = test_replace(text, "INLINE void heap_free(", "INLINE void unchecked_heap_free(");
  text = test_replace(
      text, "INLINE u64 heap_alloc(",
      string_format("%s\nINLINE u64 unchecked_heap_alloc(", test_read("tests/ledger/ledger.h")));
  text = start_function_with(text, "u32 root_take(", "ledger_print(H);");
  text = start_function_with(text, "Term bendopt_sink_task(",
                             "a32_add(a32_at(e.mem, LEDGER_SINK_TASKS), 1);");
  return test_temporary("ledger.c", string_format("%s%s", macros, text));
}

TestLedger test_read_ledger(TestOutcome outcome, const char* label) {
  cr_assert(outcome.status == 0, "%s: exit %d: %.2000s", label, outcome.status, outcome.err);
  TestLedger ledger = {.out = outcome.out};
  Strings live_words = {0}, lines = string_split(outcome.err, "\n");
  cr_assert(lines.count > 0, "%s: no ledger", label);
  FOR_EACH(line, lines) {
    Strings words = string_split(line, " ");
    cr_assert(words.count == 4 && string_is(words.items[0], "ledger"), "%s: %.2000s", label,
              outcome.err);
    LIST_PUSH(&live_words, words.items[1]);
    ledger.last_live_words = strtol(words.items[1], NULL, 10);
    ledger.sink_tasks = strtol(words.items[2], NULL, 10);
    ledger.pages = strtol(words.items[3], NULL, 10);
  }
  ledger.live_words = strings_join(live_words, " ");
  return ledger;
}
