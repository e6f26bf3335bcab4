// bendopt added the lines between each pair of BENDOPT_ADDED markers; the rest is Bend's.
// A Metal build sees none of them, on the host or on the device.
#if defined(__METAL_VERSION__) || BEND_METAL
#define BENDOPT_ACTIVE 0
#else
#define BENDOPT_ACTIVE 1
#endif
