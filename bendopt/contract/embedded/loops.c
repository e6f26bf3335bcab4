// WL_SPIN and WL_NSPIN repeat their body at each WL_AGAIN, and do nothing else but poll.
#pragma bendopt views host device

static u32 bendopt_loops_steps;

// A spin as Bend writes it. Each step may find the poll's counter at any value it can have.
#define BENDOPT_LOOPS_SPIN(name, OPEN)                                                             \
  static Term name(Env e, Term* o, Term r0) {                                                      \
    u32 wpoll = 0;                                                                                 \
    Term left = r0;                                                                                \
    OPEN wpoll = (u32)bendopt_any();                                                               \
    bendopt_assume(wpoll != 0);                                                                    \
    bendopt_loops_steps++;                                                                         \
    if (left == 0) {                                                                               \
      o[0] = 7;                                                                                    \
    } else {                                                                                       \
      left = r0 = left - 1;                                                                        \
      WL_AGAIN(name);                                                                              \
    }                                                                                              \
    break;

// clang-format off
BENDOPT_LOOPS_SPIN(bendopt_loops_plain, WL_SPIN) } return 1; }
#ifdef WL_NSPIN
BENDOPT_LOOPS_SPIN(bendopt_loops_split, WL_NSPIN) WL_NSPUN return 1; }
#endif
// clang-format on

static void bendopt_loops_try(Term (*spin)(Env, Term*, Term)) {
  Env e = bendopt_env();
  Term result = 0;
  u32 repeats = bendopt_below(3);
  bendopt_assume(!err_seen(e.mem));
  bendopt_expect(spin(e, &result, repeats) == 1);
  bendopt_expect(result == 7 && bendopt_loops_steps == repeats + 1);
}

BENDOPT_FACT(plain, "a WL_SPIN loop takes one step for each WL_AGAIN") {
  bendopt_loops_try(bendopt_loops_plain);
}

BENDOPT_FACT(split, "a WL_NSPIN loop takes one step for each WL_AGAIN") {
#ifdef WL_NSPIN
  bendopt_loops_try(bendopt_loops_split);
#endif
}

// clang-format off
#pragma bendopt at segment
  if (bendopt_loops_steps == 0) bendopt_first = 3;
  WL_SPIN
  bendopt_loops_steps++;
  if (bendopt_first == 0) return 7;
  bendopt_first = r0 = bendopt_first - 1;
  BENDOPT_TO_SEGMENT(WL_AGAIN);
  WL_SPUN
#pragma bendopt at end
// clang-format on

BENDOPT_FACT(segment, "a loop in a segment takes one step for each WL_AGAIN") {
  Env e = bendopt_env();
  bendopt_watch_heap(e);
  bendopt_expect(bendopt_run_task(e, bendopt_new_task(e, TERM_HOLE, 0), 1) == 7);
  bendopt_expect(bendopt_loops_steps == 4);
}
