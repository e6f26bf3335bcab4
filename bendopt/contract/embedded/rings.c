// Each lane has free lists, a ring of tasks and a stack, interleaved with those of the others.
#pragma bendopt views cuda - host device

#if DEVICE
#define bendopt_rings_widest() ((void)0)
#else
#define bendopt_rings_widest() (bendopt_may_write(&CUBE_LOG, sizeof CUBE_LOG), CUBE_LOG = 7)
#endif

BENDOPT_FACT(layout, "the lists, the rings and the stacks fill the heap from ALC_OFF to STAT_OFF") {
  bendopt_rings_widest();
  bendopt_expect(LANES == CUBE && RING_LEN <= 1024 && LANE_STEP == (DEVICE ? CUBE : 1));
  bendopt_expect(RING_OFF == ALC_OFF + CUBE * 2 * NCLS_ALL);
  bendopt_expect(STAK_OFF == RING_OFF + CUBE * (RING_LEN + 2));
  bendopt_expect(STAT_OFF == STAK_OFF + CUBE * STAK_LEN);
}

BENDOPT_FACT(push, "ring_push stores a task at ring_slot and counts it in ring_put") {
  bendopt_rings_widest();
  u64* heap = (u64*)bendopt_memory();
  bendopt_may_write(heap + RING_OFF, 8 * (STAK_OFF - RING_OFF));
  u32 ring = ring_flip(3 * CUBE_T + 5), position = (u32)RING_LEN * bendopt_below(2) + 9;
  bendopt_expect(ring == 5 * CUBE_G + 3);
  bendopt_expect(ring_slot(heap, ring, position) == heap + RING_OFF + 9 * LANES + ring);
  *ring_get(heap, ring) = *ring_put(heap, ring) = position;
  Term task = bendopt_any() & ~RFC_BIT;
  ring_push(heap, ring, task);
  bendopt_expect(*ring_get(heap, ring) == position && *ring_put(heap, ring) == position + 1);
  bendopt_expect((*ring_slot(heap, ring, position) & ~RFC_BIT) == task);
}

#if DEVICE
static bool bendopt_rings_has_room(Env e, Term* sp) {
  WL_ROOM(3);
  return true;
}
#endif

BENDOPT_FACT(room, "WL_ROOM posts ERR_DEEP when a lane's stack is full") {
#if DEVICE
  Env e = bendopt_env();
  bendopt_catch_errors();
  Term* end = e.mem + STAT_OFF + 77;
  bendopt_expect(bendopt_rings_has_room(e, end - 3 * CUBE) && bendopt_errors == 0);
  bendopt_expect(!bendopt_rings_has_room(e, end - 2 * CUBE) && bendopt_errors == 1);
  if (0) err_post(e.mem, ERR_DEEP);
#endif
}
