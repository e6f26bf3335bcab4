// CUDA's device dialect for the host's C++ compiler. Threads are fibers of one host thread, so
// plain reads and writes are atomic.

#include "mock_module.h"

typedef __SIZE_TYPE__ size_t;

extern "C" {
MockMachine mock_machine;
alignas(16) char mock_dynamic_shared[MOCK_SHARED_BYTES];

// In double precision, as the host's C has them, so results equal the CPU's.
double sqrt(double), exp(double), log(double), log2(double), log10(double), pow(double, double);
double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double);
double sinh(double), cosh(double), tanh(double), atan2(double, double), fmod(double, double);
double floor(double), ceil(double), trunc(double), round(double), fabs(double);
double fmin(double, double), fmax(double, double), fma(double, double, double);
float sqrtf(float), fabsf(float), floorf(float), ceilf(float), truncf(float);
float fmaf(float, float, float);
void* memcpy(void*, const void*, size_t);
void* memset(void*, int, size_t);
int printf(const char*, ...);
}

#define __device__
#define __host__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) alignas(bytes)
#define threadIdx (mock_machine.thread)
#define blockIdx (mock_machine.block)
#define blockDim (mock_machine.block_size)
#define gridDim (mock_machine.grid_size)
#define warpSize MOCK_WARP

// The alignment check misses a trivial copy, so the wide vectors have a constructor of their own.
#define MOCK_VECTORS(name, Type)                                                                   \
  struct alignas(2 * sizeof(Type)) name##2 { Type x, y; };                                         \
  struct alignas(16) name##4 {                                                                     \
    Type x, y, z, w;                                                                               \
    name##4() = default;                                                                           \
    name##4(Type x, Type y, Type z, Type w) : x(x), y(y), z(z), w(w) {}                            \
    name##4(const name##4 & from) : x(from.x), y(from.y), z(from.z), w(from.w) {}                  \
  };                                                                                               \
  inline name##2 make_##name##2(Type x, Type y) { return {x, y}; }                                 \
  inline name##4 make_##name##4(Type x, Type y, Type z, Type w) { return {x, y, z, w}; }
MOCK_VECTORS(uint, unsigned)
MOCK_VECTORS(float, float)
MOCK_VECTORS(ulonglong, unsigned long long)

#define MOCK_ATOMIC(name, result)                                                                  \
  template <class Type, class Operand> Type name(Type* place, Operand operand) {                   \
    Type old = *place, value = (Type)operand;                                                      \
    *place = (result);                                                                             \
    return old;                                                                                    \
  }
MOCK_ATOMIC(atomicAdd, old + value)
MOCK_ATOMIC(atomicSub, old - value)
MOCK_ATOMIC(atomicAnd, (old & value))
MOCK_ATOMIC(atomicOr, old | value)
MOCK_ATOMIC(atomicXor, old ^ value)
MOCK_ATOMIC(atomicMin, old < value ? old : value)
MOCK_ATOMIC(atomicMax, old > value ? old : value)
MOCK_ATOMIC(atomicExch, value)
MOCK_ATOMIC(atomicInc, old >= value ? 0 : old + 1)

template <class Type, class Expected, class Operand>
Type atomicCAS(Type* place, Expected expected, Operand value) {
  Type old = *place;
  if (old == (Type)expected) *place = (Type)value;
  return old;
}

template <class Type> Type __ldg(const Type* place) { return *place; }
template <class Type> Type __ldcg(const Type* place) { return *place; }
template <class Type> Type min(Type left, Type right) { return left < right ? left : right; }
template <class Type> Type max(Type left, Type right) { return left > right ? left : right; }

inline int __clz(int bits) { return bits == 0 ? 32 : __builtin_clz(bits); }
inline int __clzll(long long bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __ffsll(long long bits) { return __builtin_ffsll(bits); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
inline unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
inline unsigned __umulhi(unsigned left, unsigned right) { return 1ull * left * right >> 32; }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }

inline void __threadfence() {}
inline void __threadfence_block() {}
inline void __threadfence_system() {}
inline void __syncthreads() { mock_machine.wait_for_block(); }
inline void __syncwarp(unsigned = 0) { mock_machine.wait_for_warp(); }

inline int __syncthreads_count(int vote) {
  static int count;
  count += vote != 0;
  __syncthreads();
  int result = count;
  __syncthreads();
  count = 0;
  __syncthreads();
  return result;
}
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }

// A lane outside the warp gives the caller its own value.
template <class Type> Type mock_shuffle(Type value, unsigned from) {
  static Type lanes[MOCK_WARP];
  lanes[mock_machine.rank % MOCK_WARP] = value;
  __syncwarp();
  Type result = from < MOCK_WARP ? lanes[from] : value;
  __syncwarp();
  return result;
}
template <class Type> Type __shfl_sync(unsigned, Type value, unsigned lane) {
  return mock_shuffle(value, lane % MOCK_WARP);
}
template <class Type> Type __shfl_down_sync(unsigned, Type value, unsigned distance) {
  return mock_shuffle(value, mock_machine.rank % MOCK_WARP + distance);
}
template <class Type> Type __shfl_up_sync(unsigned, Type value, unsigned distance) {
  return mock_shuffle(value, mock_machine.rank % MOCK_WARP - distance);
}
template <class Type> Type __shfl_xor_sync(unsigned, Type value, unsigned flip) {
  return mock_shuffle(value, mock_machine.rank % MOCK_WARP ^ flip);
}

template <class Index, Index... at> struct MockIndices {};

template <class... Arguments, int... at>
void mock_call(void (*kernel)(Arguments...), void** arguments, MockIndices<int, at...>) {
  kernel(*(Arguments*)arguments[at]...);
}

template <auto kernel, class... Arguments>
constexpr MockKernel mock_describe(void (*)(Arguments...)) {
  auto run = [](void** arguments) {
    mock_call(kernel, arguments, __make_integer_seq<MockIndices, int, sizeof...(Arguments)>());
  };
  return {run, sizeof...(Arguments), {sizeof(Arguments)...}};
}
