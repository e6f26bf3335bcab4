// parallel-sink: the body of FID_bendopt_sink.
Term bendopt_piece = r0;
Term bendopt_word = r1;
WL_OPEN
WL_ROOM(BENDOPT_SINK_ROOM);
Term bendopt_fork = bendopt_sink_work(e, sp, bendopt_piece, bendopt_word, seq != 0);
if (bendopt_fork != 0) {
  return bendopt_fork;
}
r0 = 0;
WL_RETN(1);
