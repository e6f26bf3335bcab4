// What fast loops are written with. A vector may stand at any cell and alias any word.
#if DEVICE
#define BENDOPT_INLINED INLINE
typedef uint4 bendopt_u32x4;
#else
#define BENDOPT_INLINED static inline __attribute__((always_inline))
#define BENDOPT_RARELY(condition) __builtin_expect(condition, 0)
#define BENDOPT_VECTOR(type, lanes)                                                                \
  typedef type bendopt_##type##x##lanes                                                            \
      __attribute__((ext_vector_type(lanes), aligned(4), may_alias));
BENDOPT_VECTOR(u32, 2)
BENDOPT_VECTOR(u32, 4)
BENDOPT_VECTOR(u32, 8)
BENDOPT_VECTOR(f32, 2)
BENDOPT_VECTOR(f32, 4)
BENDOPT_VECTOR(f32, 8)

// Bend's build line names no CPU, so a loop is built twice. AVX2 brings no fused multiply-add.
#if defined(__x86_64__) && !defined(__AVX2__)
#define BENDOPT_WIDE __attribute__((target("avx2")))
#define BENDOPT_CPU_IS_WIDE __builtin_cpu_supports("avx2")
#else
#define BENDOPT_WIDE
#define BENDOPT_CPU_IS_WIDE 0
#endif
#endif
