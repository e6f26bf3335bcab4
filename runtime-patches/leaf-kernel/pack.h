// Ends a tree that allocates as Bend ends a turn: what the lanes freed can be allocated again.

#if DEVICE
extern "C" __global__ void bendopt_pack_banks(u64* H) { bank_pack(H, threadIdx.x); }
#endif
