// parallel-sink: the body of FID_bendopt_sink.
Term bendopt_piece = r0;
u32 bendopt_fuel = (u32)r1;
WL_OPEN
WL_ROOM(BENDOPT_SINK_ROOM);
Term bendopt_fork = bendopt_sink_work(e, sp, bendopt_piece, seq ? 0 : bendopt_fuel);
if (bendopt_fork != 0) {
  return bendopt_fork;
}
r0 = 0;
WL_RETN(1);
