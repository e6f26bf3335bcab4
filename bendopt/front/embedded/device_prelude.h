// What NVRTC declares by itself, so that the device view parses as C++ without CUDA.
#define __global__ __attribute__((annotate("kernel")))
#define __shared__ __attribute__((annotate("shared")))
#define __device__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct uint2 {
  unsigned x, y;
};
struct uint3 {
  unsigned x, y, z;
};
struct uint4 {
  unsigned x, y, z, w;
};
struct float4 {
  float x, y, z, w;
};
uint2 make_uint2(unsigned x, unsigned y);
uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w);
float4 make_float4(float x, float y, float z, float w);
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads(), __threadfence(), __threadfence_block();
template <class Value> Value __ldg(const Value* cell);

int __clz(int word), __ffs(int word), __popc(unsigned word);
int __clzll(long long word), __ffsll(long long word), __popcll(unsigned long long word);
unsigned __brev(unsigned word), __umulhi(unsigned a, unsigned b);
unsigned long long __umul64hi(unsigned long long a, unsigned long long b);

unsigned atomicAdd(unsigned* cell, unsigned word), atomicSub(unsigned* cell, unsigned word);
unsigned atomicAnd(unsigned* cell, unsigned word), atomicOr(unsigned* cell, unsigned word);
unsigned atomicXor(unsigned* cell, unsigned word), atomicExch(unsigned* cell, unsigned word);
unsigned atomicMin(unsigned* cell, unsigned word), atomicMax(unsigned* cell, unsigned word);
unsigned atomicCAS(unsigned* cell, unsigned expected, unsigned word);

unsigned __float_as_uint(float value);
float __uint_as_float(unsigned bits);
float sqrt(float), exp(float), log(float), log2(float), log10(float), sin(float), cos(float);
float tan(float), asin(float), acos(float), atan(float), sinh(float), cosh(float), tanh(float);
float floor(float), ceil(float), trunc(float), fabs(float);
float atan2(float, float), pow(float, float), fmod(float, float);
float sqrtf(float), floorf(float), ceilf(float), truncf(float), fabsf(float), fmodf(float, float);
