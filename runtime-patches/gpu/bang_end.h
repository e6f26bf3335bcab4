// Goes after corpus_eval, and ends what bang.h began.

#if BENDOPT_GPU_HOST
#undef ring_push
#undef cube_run
#endif
