// The machine's memory: separate objects, each far from the next, at addresses that may be partly
// unknown. Only locals may be written without leave.
#pragma once

#include "contract/machine.h"

typedef enum { ACCESS_PLAIN, ACCESS_ATOMIC } Access;

Memory* memory_new(void);

uint64_t memory_local(Machine* machine, int64_t size);
uint64_t memory_block(Machine* machine); // as large as a heap, and of unknown contents

// A global, a static local or a function. A global that the runtime may change starts unknown.
uint64_t memory_global(Machine* machine, const Symbol* symbol);
const Symbol* memory_function_at(Machine* machine, Word address);

// `size` is 1, 2, 4 or 8 bytes. A load fills up with zeros.
Word memory_load(Machine* machine, Word address, int64_t size);
void memory_store(Machine* machine, Word address, int64_t size, Word value, Access access);
void memory_copy(Machine* machine, Word to, Word from, int64_t size);
void memory_fill(Machine* machine, Word to, uint8_t byte, int64_t size);

// Gives leave to write. Leave for plain stores covers atomic ones.
void memory_allow(Machine* machine, Word address, Word size, Access access);
