// The spins from here on don't loop, so they have no step to poll in.
#if DEVICE
#undef err_spun
#undef err_seen
#define err_spun(heap, steps) false
#define err_seen(heap) false
#endif
