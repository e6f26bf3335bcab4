#include "contract/contract.h"

#include "base/arena.h"

struct Contract {
  Program* program;
  View* views[VIEW_KINDS];
};

Contract* contract_open(Program* program) {
  Contract* contract = NEW(Contract);
  contract->program = program;
  return contract;
}

const char* contract_failure(Contract* contract, const char* entry) {
  (void)contract, (void)entry;
  return NULL;
}

Strings contract_entries(void) { return (Strings){0}; }

const char* contract_summary(const char* entry) { return entry; }

View* contract_view(Contract* contract, ViewKind kind) {
  if (!contract->views[kind])
    contract->views[kind] = view_of_runtime(contract->program, kind, (Insertions){0});
  return contract->views[kind];
}

const char* contract_adapters(Contract* contract) {
  (void)contract;
  return "";
}
