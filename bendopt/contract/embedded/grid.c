// The device runs 2^CUBE_LOG groups of 128 lanes, up to 2^7, and gpu_probe chooses the number.
#pragma bendopt views cuda - host
#pragma bendopt at end

BENDOPT_FACT(size, "CUBE_LOG gives the groups and the lanes") {
  bendopt_may_write(&CUBE_LOG, sizeof CUBE_LOG);
  u32 log = CUBE_LOG = 4 + bendopt_below(4);
  bendopt_expect(CUBE_T == 128 && CUBE == 128 * 128 && CUBE_G == 1u << log && LANES == 128u << log);
}

BENDOPT_FACT(probe, "gpu_probe sets gpu_dev, and returns why there is no GPU or NULL") {
  _Static_assert(_Generic(gpu_probe(), const char*: 1, default: 0), "gpu_probe's result");
  bendopt_expect(sizeof gpu_dev == sizeof(CUdevice));
  if (0) gpu_load(1), cube_run(CORPUS, true);
}
