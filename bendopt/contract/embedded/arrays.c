// An array is 2^n adjacent cells, and an index wraps at its size.
#pragma bendopt views host device

BENDOPT_FACT(size, "blk_cls is five bits of the handle") {
  Term array = bendopt_any();
  bendopt_expect(blk_cls(array) == (array >> 40 & 31));
}

// An element has at most 2^8 cells.
BENDOPT_FACT(mask, "blk_at takes the index modulo the array's size") {
  u32 log_width = bendopt_below(9);
  Term array = bendopt_any();
  u64 index = bendopt_any();
  u32 log_cells = array >> 40 & 31;
  bendopt_assume(log_cells >= log_width);
  u32 mask = (1u << (log_cells - log_width)) - 1;
  bendopt_expect(blk_at(array, index, log_width) == ((u32)index & mask) << log_width);
}

BENDOPT_FACT(location, "blk_loc is in the handle, or in the count cell of a shared array") {
  u64* heap = (u64*)bendopt_memory();
  Term array = bendopt_any();
  u64 location = array & BENDOPT_LOCATION_BITS;
  bool is_shared = BLK_SHR && (array & BENDOPT_SHARED_BIT);
  bendopt_expect(blk_shr(array) == is_shared);
  bendopt_expect(blk_loc(heap, array) == (is_shared ? heap[location] >> 24 : location));
}

BENDOPT_FACT(pointer, "blk_ptr points at 32-bit cells") {
  u64* heap = (u64*)bendopt_memory();
  u64 location = bendopt_any() & BENDOPT_LOCATION_BITS;
  u32 index = (u32)bendopt_any();
  bendopt_expect(sizeof(u32a) == 4 && (u32a)-1 > 0);
  bendopt_expect(blk_ptr(heap, location, index) == (u32a*)(heap + location) + index);
}

BENDOPT_FACT(read, "blk_read loads one cell") {
  u64* heap = (u64*)bendopt_memory();
  u64 location = bendopt_any() & BENDOPT_LOCATION_BITS;
  u32 index = (u32)bendopt_any();
  if (bendopt_below(2))
    bendopt_expect(blk_read(heap, 1, location, index) == heap[location + index]);
  else
    bendopt_expect(blk_read(heap, 0, location, index) == ((u32*)(heap + location))[index]);
}

BENDOPT_FACT(write, "blk_write stores one cell") {
  u64* heap = (u64*)bendopt_memory();
  u64 location = bendopt_any() & BENDOPT_LOCATION_BITS;
  u32 index = (u32)bendopt_any();
  Term value = bendopt_any();
  if (bendopt_below(2)) {
    u64* word = heap + location + index;
    bendopt_may_write(word, 8);
    blk_write(heap, 1, location, index, value);
    bendopt_expect(*word == value);
  } else {
    u32* cell = (u32*)(heap + location) + index;
    bendopt_may_write(cell, 4);
    blk_write(heap, 0, location, index, value);
    bendopt_expect(*cell == (u32)value);
  }
}
