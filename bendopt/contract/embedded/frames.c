// Segments pass words in r0, r1 and so on, and return through a stack of frames.
#pragma bendopt views host device

static u32 bendopt_frames_visits;
static Term bendopt_frames_words[4];

// The segment calls itself twice, one call inside the other, and is its own continuation.
#pragma bendopt at segment
Term* word = bendopt_frames_words;
u32 visit = bendopt_frames_visits++;
bendopt_expect(seq != 0);
if (visit == 0) {
  WL_ROOM(3);
  STK(0) = word[0];
  STK(1) = word[1];
  STK(2) = BENDOPT_SEGMENT;
  WL_PUSHN(3);
  r0 = word[2];
  r1 = word[3];
  BENDOPT_TO_SEGMENT(WL_JMP);
} else if (visit == 1) {
  bendopt_expect(bendopt_first == word[2] && bendopt_second == word[3]);
  WL_ROOM(1);
  STK(0) = BENDOPT_SEGMENT;
  WL_PUSHN(1);
  BENDOPT_TO_SEGMENT(WL_JMP);
} else if (visit == 2) {
  r0 = word[0];
  WL_RETN(1);
} else if (visit == 3) {
  bendopt_expect(bendopt_first == word[0]);
  r0 = word[3];
  r1 = word[2];
  WL_RETN(2);
} else {
  bendopt_expect(visit == 4 && bendopt_first == word[3] && bendopt_second == word[2]);
  WL_POPN(2);
  bendopt_expect(STK(0) == word[0] && STK(1) == word[1]);
  r0 = word[1];
  WL_RETN(1);
}
#pragma bendopt at end

BENDOPT_FACT(calls, "WL_JMP passes its words on, and WL_RETN goes to the top frame's segment") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  for (u32 i = 0; i < 4; i++) bendopt_frames_words[i] = bendopt_any();
  bendopt_expect(bendopt_run_task(e, bendopt_new_task(e, TERM_HOLE, 0), 1) == 0);
  bendopt_expect(bendopt_frames_visits == 5 && e.mem[H_ROOT_WORD] == bendopt_frames_words[1]);
}
