// An entry is a few facts about the runtime, written in C. They are parsed inside the input and
// proved on the symbolic machine, so only what the runtime does counts, never how it is written.
#include "contract/contract.h"

#include "base/arena.h"
#include "contract/machine.h"
#include "contract/probes.h"

static const char* const WHERE[VIEW_KINDS] = {"", " in a CUDA build", " on the device"};
static const char HOLDS[] = "";

struct Contract {
  Program* program;
  Entries entries;
  Map verdicts;              // entry name -> HOLDS, or the failure
  Probes probes[VIEW_KINDS]; // of all entries at once
  View* views[VIEW_KINDS];
  Bits* bits;
};

Contract* contract_open(Program* program) {
  Contract* contract = NEW(Contract);
  contract->program = program;
  contract->entries = entries_read();
  return contract;
}

static Entry* find_entry(Entries entries, const char* name) {
  FOR_EACH(entry, entries) {
    if (string_is(entry->name, name)) return entry;
  }
  return NULL;
}

static const char* prove_facts(Contract* contract, const Entry* entry, ViewKind kind,
                               Probes probes) {
  if (probes.error)
    return string_format("its check does not compile%s: %s", WHERE[kind], probes.error);
  FOR_EACH(fact, entry->facts) {
    const char* why = machine_prove(probes.view, fact.function, &contract->bits);
    if (why) return string_format("expected%s that %s, but %s", WHERE[kind], fact.claim, why);
  }
  return NULL;
}

static const char* check_in_view(Contract* contract, Entry* entry, ViewKind kind) {
  Probes* shared = &contract->probes[kind];
  if (!shared->view) *shared = probes_parse(contract->program, kind, contract->entries);
  if (!prove_facts(contract, entry, kind, *shared)) return NULL;

  // Another entry's code may be what doesn't compile.
  Entries alone = {.items = &entry, .count = 1};
  Probes probes = probes_parse(contract->program, kind, alone);
  const char* failure = prove_facts(contract, entry, kind, probes);
  view_close(probes.view);
  return failure;
}

static const char* check(Contract* contract, Entry* entry) {
  for (int kind = 0; kind < VIEW_KINDS; kind++) {
    // Without a `!`, a program never runs on a GPU.
    if (!entry->in_view[kind] || (kind != VIEW_HOST && !contract->program->has_bangs)) continue;
    const char* failure = check_in_view(contract, entry, (ViewKind)kind);
    if (failure) return failure;
  }
  return HOLDS;
}

const char* contract_failure(Contract* contract, const char* name) {
  const char* verdict = map_get(&contract->verdicts, name);
  if (!verdict) {
    Entry* entry = find_entry(contract->entries, name);
    verdict = entry ? check(contract, entry) : "there is no such entry, which is a bug in bendopt";
    map_put(&contract->verdicts, name, (void*)verdict);
  }
  return verdict == HOLDS ? NULL : verdict;
}

Strings contract_entries(void) {
  Entries entries = entries_read();
  Strings names = {0};
  FOR_EACH(entry, entries) LIST_PUSH(&names, entry->name);
  return names;
}

const char* contract_summary(const char* name) {
  const Entry* entry = find_entry(entries_read(), name);
  return entry ? entry->summary : NULL;
}

View* contract_view(Contract* contract, ViewKind kind) {
  if (!contract->views[kind])
    contract->views[kind] = view_of_runtime(contract->program, kind, (Insertions){0});
  return contract->views[kind];
}
