// A stand-in for the CUDA host view, like cuda.h.
typedef void* nvrtcProgram;
typedef enum { NVRTC_SUCCESS } nvrtcResult;
