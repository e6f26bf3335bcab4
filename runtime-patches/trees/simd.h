// Vectors of eight lanes, and what C has no operator for. Building with -DBENDOPT_SIMD=0 leaves
// them out.
#ifndef BENDOPT_SIMD
#if !DEVICE && defined(__x86_64__) && defined(__clang__)
#define BENDOPT_SIMD 1
#else
#define BENDOPT_SIMD 0
#endif
#endif

#if BENDOPT_SIMD && !DEVICE

typedef int bendopt_simd_flags __attribute__((ext_vector_type(8))); // all ones or all zeros
typedef u32 bendopt_simd_words __attribute__((ext_vector_type(8)));
typedef u64 bendopt_simd_longs __attribute__((ext_vector_type(8)));
typedef f32 bendopt_simd_floats __attribute__((ext_vector_type(8)));
typedef double bendopt_simd_doubles __attribute__((ext_vector_type(8)));
typedef u32 bendopt_simd_cells __attribute__((ext_vector_type(8), aligned(4), may_alias));

// One value of every lane of a gang, in memory.
typedef union {
  bendopt_simd_flags flags[4];
  bendopt_simd_words words[4];
  bendopt_simd_longs longs[4];
  bendopt_simd_floats floats[4];
  int lane_flags[32];
  u32 lane_words[32];
  u64 lane_longs[32];
  f32 lane_floats[32];
} bendopt_slot;

// Without FMA, which would round differently.
#define BENDOPT_AVX2 __attribute__((target("avx2")))
#define BENDOPT_SIMD_INLINE static inline __attribute__((always_inline, unused)) BENDOPT_AVX2

#define BENDOPT_BLEND(kind, flags, then, otherwise)                                                \
  (bendopt_simd_##kind) __builtin_ia32_blendvps256(                                                \
      (bendopt_simd_floats)(otherwise), (bendopt_simd_floats)(then), (bendopt_simd_floats)(flags))
#define BENDOPT_BLEND_LONGS(flags, then, otherwise)                                                \
  ((otherwise) ^ (((then) ^ (otherwise)) & __builtin_convertvector(flags, bendopt_simd_longs)))

#define BENDOPT_LANE_BITS(flags, vector)                                                           \
  (u32) __builtin_ia32_movmskps256((bendopt_simd_floats)(flags)) << 8 * (vector)
#define BENDOPT_EACH_LANE(count)                                                                   \
  _Pragma("clang loop unroll(disable)") for (int lane = 0; lane < (count); lane++)
#define BENDOPT_EACH_LANE_OF(bits)                                                                 \
  for (u32 left = (bits), lane; left && (lane = __builtin_ctz(left), 1); left &= left - 1)

BENDOPT_SIMD_INLINE bool bendopt_simd_none(bendopt_simd_flags flags) {
  return (BENDOPT_LANE_BITS(flags, 0)) == 0;
}

BENDOPT_SIMD_INLINE bool bendopt_simd_all(bendopt_simd_flags flags) {
  return (BENDOPT_LANE_BITS(flags, 0)) == 0xFF;
}

BENDOPT_SIMD_INLINE u64 bendopt_simd_total(bendopt_simd_words counts) {
  counts += counts.s45670123;
  counts += counts.s23016745;
  return (u64)counts.s0 + counts.s1;
}

// Whether lanes are off after some milliseconds of steps. One of them may have an error to report.
BENDOPT_SIMD_INLINE bool bendopt_simd_tires(u32* steps, bendopt_simd_flags all_on) {
  return __builtin_expect(++*steps % (1u << 22) == 0, 0) && !bendopt_simd_all(all_on);
}

// These give libm's very results: a square root is correctly rounded, and the others are exact.
BENDOPT_SIMD_INLINE bendopt_simd_floats bendopt_simd_sqrt(bendopt_simd_floats x) {
  return __builtin_ia32_sqrtps256(x);
}

BENDOPT_SIMD_INLINE bendopt_simd_floats bendopt_simd_fabs(bendopt_simd_floats x) {
  return (bendopt_simd_floats)((bendopt_simd_words)x & 0x7FFFFFFFu);
}

BENDOPT_SIMD_INLINE bendopt_simd_floats bendopt_simd_floor(bendopt_simd_floats x) {
  return __builtin_ia32_roundps256(x, 9);
}

BENDOPT_SIMD_INLINE bendopt_simd_floats bendopt_simd_ceil(bendopt_simd_floats x) {
  return __builtin_ia32_roundps256(x, 10);
}

BENDOPT_SIMD_INLINE bendopt_simd_floats bendopt_simd_trunc(bendopt_simd_floats x) {
  return __builtin_ia32_roundps256(x, 11);
}

BENDOPT_SIMD_INLINE bendopt_simd_words bendopt_simd_f32_to_u32(bendopt_simd_words bits) {
  bendopt_simd_floats x = (bendopt_simd_floats)bits;
  bits &= (bendopt_simd_words)((x >= 0.0f) & (x < 4294967296.0f));
  return __builtin_convertvector((bendopt_simd_floats)bits, bendopt_simd_words);
}

// A double holds the quotient closely enough that it truncates to the right integer.
BENDOPT_SIMD_INLINE bendopt_simd_words bendopt_simd_quotient(bendopt_simd_words a,
                                                             bendopt_simd_words b) {
  bendopt_simd_words is_zero = (bendopt_simd_words)(b == 0);
  bendopt_simd_doubles quotient = __builtin_convertvector(a & ~is_zero, bendopt_simd_doubles) /
                                  __builtin_convertvector(b - is_zero, bendopt_simd_doubles);
  return __builtin_convertvector(quotient, bendopt_simd_words);
}

BENDOPT_SIMD_INLINE bendopt_simd_words bendopt_simd_remainder(bendopt_simd_words a,
                                                              bendopt_simd_words b) {
  return (a - bendopt_simd_quotient(a, b) * b) & (bendopt_simd_words)(b != 0);
}

// Plain loads, as the gather instruction is slower on many CPUs. Lanes that are off read cell 0.
BENDOPT_SIMD_INLINE bendopt_simd_words bendopt_simd_load_scattered(const u32a* cells,
                                                                   bendopt_simd_words at,
                                                                   bendopt_simd_flags on) {
  at &= (bendopt_simd_words)on;
  return (bendopt_simd_words){cells[at.s0], cells[at.s1], cells[at.s2], cells[at.s3],
                              cells[at.s4], cells[at.s5], cells[at.s6], cells[at.s7]};
}

BENDOPT_SIMD_INLINE bool bendopt_simd_rises(bendopt_simd_words at, bendopt_simd_flags on) {
  return bendopt_simd_all(on & (at == at.s0 + (bendopt_simd_words){0, 1, 2, 3, 4, 5, 6, 7}));
}

BENDOPT_SIMD_INLINE bendopt_simd_words bendopt_simd_load_rising(const u32a* cells,
                                                                bendopt_simd_words at,
                                                                bendopt_simd_flags on) {
  if (__builtin_expect(bendopt_simd_rises(at, on), 1))
    return *(const bendopt_simd_cells*)(cells + at.s0);
  return bendopt_simd_load_scattered(cells, at, on);
}

BENDOPT_SIMD_INLINE bendopt_simd_words bendopt_simd_load_level(const u32a* cells,
                                                               bendopt_simd_words at,
                                                               bendopt_simd_flags on) {
  if (__builtin_expect(bendopt_simd_all(on & (at == at.s0)), 1)) return cells[at.s0];
  return bendopt_simd_load_scattered(cells, at, on);
}

BENDOPT_SIMD_INLINE void bendopt_simd_store(u32a* cells, bendopt_simd_words at,
                                            bendopt_simd_flags on, bendopt_simd_words words) {
  if (bendopt_simd_rises(at, on))
    *(bendopt_simd_cells*)(cells + at.s0) = words;
  else
    BENDOPT_EACH_LANE_OF(BENDOPT_LANE_BITS(on, 0)) cells[at[lane]] = words[lane];
}

#endif
