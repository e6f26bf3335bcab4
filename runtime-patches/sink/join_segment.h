// parallel-sink: the body of FID_bendopt_sink_join.
Term bendopt_block = r0;
WL_OPEN
if (bendopt_block != 0) {
  heap_free(e, blk_cls(bendopt_block), term_loc(bendopt_block));
}
r0 = 0;
WL_RETN(1);
