// What NVRTC declares by itself, so that the device view parses as C++ without CUDA.
#define __global__
#define __device__
#define __shared__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct uint3 {
  unsigned x, y, z;
};
struct uint4 {
  unsigned x, y, z, w;
};
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads(), __threadfence();
int __clz(int word), __popc(unsigned word);
unsigned atomicAdd(unsigned* cell, unsigned word), atomicSub(unsigned* cell, unsigned word);
unsigned atomicAnd(unsigned* cell, unsigned word), atomicOr(unsigned* cell, unsigned word);
unsigned atomicXor(unsigned* cell, unsigned word), atomicExch(unsigned* cell, unsigned word);
unsigned atomicMin(unsigned* cell, unsigned word), atomicMax(unsigned* cell, unsigned word);
unsigned atomicCAS(unsigned* cell, unsigned expected, unsigned word);

float sqrt(float), exp(float), log(float), log2(float), log10(float), sin(float), cos(float);
float tan(float), asin(float), acos(float), atan(float), sinh(float), cosh(float), tanh(float);
float floor(float), ceil(float), trunc(float), fabs(float);
float atan2(float, float), pow(float, float), fmod(float, float);
