// Numbers are plain words, and their arithmetic is C's.
#pragma bendopt views host device

BENDOPT_FACT(types, "u32, u64, Term and f32 have their usual sizes") {
  Env e = bendopt_env();
  bendopt_expect(sizeof(u32) == 4 && (u32)-1 > 0 && sizeof(u64) == 8 && (u64)-1 > 0);
  bendopt_expect(sizeof(Term) == 8 && (Term)-1 > 0 && sizeof *e.mem == 8);
  bendopt_expect(sizeof(f32) == 4 && (f32)1 > 0.5f && (f32)0.5f > 0.0f);
}

BENDOPT_FACT(contraction, "a pragma turns floating-point contraction off") {
  bendopt_expect(BENDOPT_FLOATS_ARE_EXACT);
}

BENDOPT_FACT(binary, "U32_BIN works on the low 32 bits") {
  u64 a = bendopt_any(), b = bendopt_any();
  u32 x = (u32)a, y = (u32)b;
  bendopt_expect(U32_BIN(a, +, b) == x + y && U32_BIN(a, -, b) == x - y);
  bendopt_expect(U32_BIN(a, *, b) == x * y && U32_BIN(a, ^, b) == (x ^ y));
  bendopt_expect(U32_BIN(a, <, b) == (x < y) && U32_BIN(a, >>, 3) == x >> 3);
}

BENDOPT_FACT(quotient, "U32_QUO divides") {
  u32 a = (u32)bendopt_any(), b = (u32)bendopt_any();
  bendopt_assume(b != 0);
  bendopt_expect(U32_QUO(a, b) == a / b);
}

BENDOPT_FACT(boxing, "f32_unbox and f32_rewrap keep a float's bits") {
  u64 word = bendopt_any();
  union {
    u32 bits;
    f32 value;
  } given = {(u32)word}, got;
  got.value = f32_unbox(word);
  bendopt_expect(got.bits == given.bits && f32_rewrap(given.value) == given.bits);
}

BENDOPT_FACT(truncation, "f32_to_u32 truncates, and gives 0 out of range") {
  u64 word = bendopt_any();
  f32 value = f32_unbox(word);
  bool fits = value >= 0.0f && value < 4294967296.0f;
  bendopt_expect(f32_to_u32(word) == (fits ? (u32)value : 0));
}

BENDOPT_FACT(naturals, "nat_chk passes a Nat below 2^48 and posts an error for any other") {
  u64 number = bendopt_any();
  bendopt_catch_errors();
  u64 checked = nat_chk(bendopt_env(), number);
  bendopt_expect(NAT_IMM == (1ull << 48) - 1);
  bendopt_expect(bendopt_errors == (number > NAT_IMM));
  bendopt_expect(checked == (number > NAT_IMM ? NAT_IMM : number));
}

BENDOPT_FACT(products, "nat_mul gives a Nat, and does nothing else but post an error") {
  bendopt_catch_errors();
  bendopt_expect(nat_mul(bendopt_env(), bendopt_any(), bendopt_any()) <= NAT_IMM);
}

BENDOPT_FACT(tables, "TAB_AT reads a table, with its index clamped") {
  const u64* table = (const u64*)bendopt_memory();
  u64 index = bendopt_any(), last = (u32)bendopt_any();
  bendopt_expect(TAB_AT(table, index, last) == table[index < last ? index : last]);
}

BENDOPT_FACT(fields, "term_tag, term_aux and term_loc are fields of the word") {
  Term term = bendopt_any();
  bendopt_expect(term_tag(term) == (term >> 56 & 127));
  bendopt_expect(term_aux(term) == (term >> 40 & 0xFFFF));
  bendopt_expect(term_loc(term) == (term & BENDOPT_LOCATION_BITS));
}

BENDOPT_FACT(terms, "a term is a tag, an id and a location") {
  u64 id = bendopt_any() & 0xFFFF, location = bendopt_any() & BENDOPT_LOCATION_BITS;
  u64 rest = id << 40 | location;
  bendopt_expect(term_pak(id, location) == (TAG_PAK << 56 | rest));
  bendopt_expect(term_ctr(id, location) == (TAG_CTR << 56 | rest));
  bendopt_expect(term_clo(id, location) == (TAG_CLO << 56 | rest));
  bendopt_expect(term_tsk(id, location) == (TAG_TSK << 56 | rest));
}

BENDOPT_FACT(classes, "cls_fit is the least class whose 2^class words are enough") {
  u32 words = (u32)bendopt_any();
  u64 size = 1ull << cls_fit(words);
  bendopt_expect(size >= words && (size == 1 || size / 2 < words));
}

BENDOPT_FACT(bit_counts, "the macros that count bits do only that") {
  u32 word = (u32)bendopt_any() | 1;
#ifdef CLZ
  bendopt_expect(word >> (31 - CLZ(word)) == 1);
#endif
#ifdef clz
  bendopt_expect(word >> (31 - clz(word)) == 1);
#endif
#ifdef POPCNT
  bendopt_expect(POPCNT(word) == __builtin_popcount(word));
#endif
#ifdef popcount
  bendopt_expect(popcount(word) == __builtin_popcount(word));
#endif
}

BENDOPT_FACT(scalars, "term_sink, term_keep and rfc_seal do nothing to a number") {
  Env e = bendopt_env();
  Term number = bendopt_any() & ((1ull << 48) - 1);
  term_sink(e, number);
  bendopt_expect(term_keep(e, number, (u32)bendopt_any()) == number);
  bendopt_expect(rfc_seal(e, number) == number);
}
