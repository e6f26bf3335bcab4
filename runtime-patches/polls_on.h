#if DEVICE
#pragma pop_macro("err_spun")
#pragma pop_macro("err_seen")
#endif
