// parallel-sink: the sweep that sorts and joins the runs of dead nodes which sink tasks noted.

#if !DEVICE

// The piece of the task that sweeps: a run of no nodes.
#define BENDOPT_SINK_SWEEP term_make(BENDOPT_SINK_RUN, 0, 0)

static int bendopt_sink_by_address(const void* left, const void* right) {
  u64 a = term_loc(*(const Term*)left);
  u64 b = term_loc(*(const Term*)right);
  return (a > b) - (a < b);
}

INLINE u64 bendopt_sink_run_end(Term run) {
  return term_loc(run) + ((u64)bendopt_sink_run_nodes(run) << bendopt_sink_run_class(run));
}

// Joins neighbours among sorted runs, in place, and frees those that stay short. No run is longer
// than the longest, so joining never makes more of them.
static u64 bendopt_sink_join_runs(Env e, Term* runs, u64 count) {
  u64 kept = 0;
  for (u64 next = 0; next < count;) {
    u32 size_class = bendopt_sink_run_class(runs[next]);
    u64 begin = term_loc(runs[next]);
    u64 end = begin;
    while (next < count && term_loc(runs[next]) == end &&
           bendopt_sink_run_class(runs[next]) == size_class) {
      end = bendopt_sink_run_end(runs[next++]);
    }
    while ((end - begin) >> size_class >= BENDOPT_SINK_SHORT_RUN) {
      runs[kept++] = bendopt_sink_cut_run(size_class, &begin, end);
    }
    bendopt_sink_free_range(e, size_class, begin, end);
  }
  return kept;
}

// Every run noted so far, as one balanced piece, or 0. It may take runs of another sink that is
// under way: their nodes are dead too, and that sink's own sweep takes the rest.
// The lane's stack is its scratch space: one word for some hundred nodes.
FAR Term bendopt_sink_sweep(Env e, Term* runs) {
  u64 count = 0;
  for (Term run = __atomic_exchange_n(&bendopt_sink_noted, 0, __ATOMIC_ACQUIRE); run != 0;
       run = e.mem[term_loc(run)]) {
    runs[count++] = run;
  }
  qsort(runs, count, sizeof *runs, bendopt_sink_by_address);
  count = bendopt_sink_join_runs(e, runs, count);
  for (; count > 1; count = (count + 1) / 2) {
    for (u64 i = 0; i < count; i += 2) {
      runs[i / 2] = i + 1 < count ? bendopt_sink_pair(e, runs[i], runs[i + 1]) : runs[i];
    }
  }
  return count == 0 ? 0 : runs[0];
}

#endif
