// What passes may assume of this input's runtime. Each entry is checked when first asked for.
#pragma once

#include "ir/view.h"

typedef struct Contract Contract;

Contract* contract_open(Program* program);

// NULL if the entry holds; otherwise what about the runtime is not as expected.
const char* contract_failure(Contract* contract, const char* name);

Strings contract_entries(void);
const char* contract_summary(const char* name); // one line on what the entry says

// The runtime in one view, for passes that must find a function to wrap.
View* contract_view(Contract* contract, ViewKind kind);
