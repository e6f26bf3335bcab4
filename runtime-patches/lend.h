// How a fork tree shares one value among all its leaves.

// The same address and class under a packed word's tag. Cells are read and written through it as
// through `term`, but a keep or sink of it does nothing. The lender holds `term` meanwhile.
INLINE Term bendopt_lend(Env e, Term term) {
  return term_triv(term) ? term : term_pak(term_aux(term), term_peek(e.mem, term));
}

// The same reference with a count behind it, so that all keeps of it return the same word.
INLINE Term bendopt_hold(Env e, Term term) {
  Term counted = term_keep(e, term, 1);
  term_sink(e, counted);
  return counted;
}
