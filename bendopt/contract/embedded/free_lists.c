// A device lane allocates from a chain of free blocks, and takes a new chain when that is empty.
#pragma bendopt views device
#pragma bendopt at end

BENDOPT_FACT(chain, "heap_alloc takes the head of ALC_AT, and heap_free puts a block there") {
  Env e = bendopt_env();
  u64 block = BENDOPT_FIRST_BLOCK;
  bendopt_assume(!err_seen(e.mem));
  bendopt_may_write(&ALC_AT(e, 1), 8);
  bendopt_may_write(&ALC_LEN(e, 1), 8);
  bendopt_may_write(e.mem + block, 16);
  ALC_AT(e, 1) = ALC_LEN(e, 1) = 0;
  heap_free(e, 1, block);
  bendopt_expect(ALC_AT(e, 1) == block && ALC_LEN(e, 1) == 2);
  bendopt_expect(heap_alloc(e, 1) == block && ALC_AT(e, 1) == 0 && ALC_LEN(e, 1) == 0);
}

BENDOPT_FACT(pages, "the heap is H_BUMP pages of H_CAP, and starts at an even word") {
  bendopt_expect(HEAP_OFF % 2 == 0 && PAGE_LEN % 64 == 0 && H_BUMP != H_CAP);
}

BENDOPT_FACT(marks, "a32_or sets bits atomically") {
  u32* word = (u32*)bendopt_memory();
  u32 before = *word, bits = (u32)bendopt_any();
  bendopt_may_update(word, 4);
  a32_or(word, bits);
  bendopt_expect(*word == (before | bits));
}

static u64 bendopt_free_lists_pop(u64* heap, u32 cls) { return BENDOPT_FIRST_BLOCK; }

BENDOPT_FACT(bank, "what bank_pop gives is a chain of KEEP blocks") {
  Env e = bendopt_env();
  bendopt_replace(bank_pop, bendopt_free_lists_pop);
  bendopt_may_write(&ALC_AT(e, 1), 8);
  bendopt_may_write(&ALC_LEN(e, 1), 8);
  ALC_AT(e, 1) = ALC_LEN(e, 1) = 0;
  bendopt_expect(heap_alloc(e, 1) == BENDOPT_FIRST_BLOCK);
  bendopt_expect(ALC_AT(e, 1) == e.mem[BENDOPT_FIRST_BLOCK] && ALC_LEN(e, 1) == 2 * KEEP(1) - 2);
}
