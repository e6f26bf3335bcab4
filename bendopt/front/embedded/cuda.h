// A stand-in for the CUDA host view: the types and constants that Bend's runtime names.
// Functions are left to be declared implicitly.
#define CUDA_VERSION 13000
typedef int CUdevice, CUresult;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUmodule, *CUfunction, *CUstream, *CUevent, *CUgraph, *CUgraphExec;
typedef struct {
  int type, id;
} CUmemLocation;
enum {
  CUDA_SUCCESS,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
  CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS,
  CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
  CU_MEM_ADVISE_SET_PREFERRED_LOCATION,
  CU_MEM_ATTACH_GLOBAL,
  CU_MEM_LOCATION_TYPE_DEVICE,
};
