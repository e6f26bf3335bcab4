// Bend's heap has room for the free lists, rings and stacks of 2^7 groups, and its host threads
// can't count more. A wider grid gets its own, in front of the heap; the host's layout stays.

#define BENDOPT_NARROW_LOG 7
#define BENDOPT_WIDE_RING (1ull << 10)
#define BENDOPT_LANE_WORDS (2 * NCLS_ALL + BENDOPT_WIDE_RING + 2 + STAK_LEN)

#if DEVICE
#if CUBE_LOG > BENDOPT_NARROW_LOG
#define BENDOPT_GRID_IS_WIDE 1

static const u64 bendopt_static_offset = STAT_OFF;

#undef CUBE
#undef RING_LEN
#undef ALC_OFF
#undef RING_OFF
#undef STAK_OFF
#undef STAT_OFF
#undef WL_ROOM
#define CUBE LANES
#define RING_LEN BENDOPT_WIDE_RING
#define ALC_OFF (-(long long)(LANES * BENDOPT_LANE_WORDS))
#define RING_OFF (ALC_OFF + (long long)(LANES * 2 * NCLS_ALL))
#define STAK_OFF (-(long long)(LANES * STAK_LEN))
#define STAT_OFF bendopt_static_offset
#define WL_ROOM(N)                                                                                 \
  if (sp + (N) * CUBE >= e.mem + CUBE) {                                                           \
    err_post(e.mem, ERR_DEEP);                                                                     \
    return 0;                                                                                      \
  }
#endif
#endif
