// A poll only looks at whether a lane has posted an error.
#pragma bendopt views host device

BENDOPT_FACT(seen, "err_seen is true after err_post on the device, and never on the host") {
  u64* heap = (u64*)bendopt_memory();
#if DEVICE
  u32 code = (u32)bendopt_any();
  bendopt_assume(code != 0 && !err_seen(heap));
  bendopt_may_update(heap + H_ERROR_CODE, 4);
  err_post(heap, code);
  bendopt_expect(err_seen(heap));
#else
  bendopt_expect(!err_seen(heap));
#endif
}

BENDOPT_FACT(spun, "err_spun only counts, and is true only when err_seen is") {
  u64* heap = (u64*)bendopt_memory();
  u32 steps = (u32)bendopt_any();
  if (err_spun(heap, &steps)) bendopt_expect(err_seen(heap));
}
