#include "contract/machine.h"

#include "base/arena.h"
#include "base/text.h"
#include "contract/evaluate.h"
#include "contract/memory.h"

enum { MOST_PATHS = 256 };
enum { RUN_STARTED, RUN_FAILED, RUN_IMPOSSIBLE };

static const char* const too_complex = "it is too complex to check";

void machine_fail(Machine* machine, const char* pattern, ...) {
  Text text = {0};
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&text, pattern, arguments);
  va_end(arguments);
  machine->failure = text_string(&text);
  longjmp(machine->stop, RUN_FAILED);
}

bool machine_knows(Machine* machine, Bit condition) {
  return bit_and(machine->bits, machine->path, condition) == machine->path;
}

void machine_assume(Machine* machine, Bit condition) {
  machine->path = bit_and(machine->bits, machine->path, condition);
  if (machine->path == BIT_FALSE) longjmp(machine->stop, RUN_IMPOSSIBLE);
}

bool machine_decide(Machine* machine, Bit condition) {
  if (condition <= BIT_TRUE) return condition;
  Bit taken = bit_and(machine->bits, machine->path, condition);
  if (taken == BIT_FALSE || taken == machine->path) return taken != BIT_FALSE;
  if (machine->choices_made == machine->choices->count) LIST_PUSH(machine->choices, true);
  bool choice = machine->choices->items[machine->choices_made++];
  machine_assume(machine, choice ? condition : bit_not(machine->bits, condition));
  return choice;
}

uint64_t machine_settle(Machine* machine, Word word) {
  uint64_t value = word.value;
  for (int i = 0; word.bits && i < WORD_BITS; i++)
    value |= (uint64_t)machine_decide(machine, word.bits[i]) << i;
  return value;
}

Word machine_unknown(Machine* machine, int place, int width) {
  return word_unknown(machine->bits, machine->unknowns++, place, width);
}

Word machine_opaque(Machine* machine, int operation, Word left, Word right) {
  FOR_EACH(known, machine->opaques) {
    if (known.operation == operation && word_same(known.left, left) &&
        word_same(known.right, right))
      return known.result;
  }
  Word result = machine_unknown(machine, 0, WORD_BITS);
  LIST_PUSH(&machine->opaques, (Opaque){operation, left, right, result});
  return result;
}

// Whether the run reached the end of `fact`.
static bool run_path(Machine* machine, const char* fact) {
  if (setjmp(machine->stop) != RUN_STARTED) return false;
  evaluate_call(machine, fact, 0, NULL);
  return true;
}

// Turns the last choice that has a side left. False if there is none.
static bool next_path(Choices* choices) {
  while (choices->count && !LIST_LAST(*choices)) choices->count--;
  if (choices->count) LIST_LAST(*choices) = false;
  return choices->count > 0;
}

static const char* explore(View* view, const char* fact, Bits* bits) {
  Choices choices = {0};
  bool was_reached = false;
  for (int paths = 0; paths < MOST_PATHS; paths++) {
    Machine* machine = NEW(Machine);
    *machine = (Machine){
        .view = view, .bits = bits, .path = BIT_TRUE, .choices = &choices, .memory = memory_new()};
    was_reached |= run_path(machine, fact);
    if (bits_exhausted(bits)) return too_complex;
    if (machine->failure) return machine->failure;
    if (!next_path(&choices)) return was_reached ? NULL : "the case never arises";
  }
  return too_complex;
}

const char* machine_prove(View* view, const char* fact, Bits** bits) {
  if (*bits && !bits_exhausted(*bits)) {
    const char* failure = explore(view, fact, *bits);
    // The verdict must not depend on how much earlier facts used up.
    if (!bits_exhausted(*bits)) return failure;
  }
  *bits = bits_new();
  return explore(view, fact, *bits);
}
