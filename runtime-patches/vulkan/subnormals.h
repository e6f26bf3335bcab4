// Finds the cheapest way to keep subnormal floats on this device. Few drivers promise to, so the
// hardware is tried, and only if it flushes them do the kernels mend them in software.

#if BENDOPT_GPU_VULKAN

static bool bendopt_keeps_subnormals(void) {
  static const bendopt_Entry trial = {"bendopt_try_subnormals"};
  static const u32 operands[] = {6, 0x3F000000}, results[] = {12, 3, 1, 0};
  const bendopt_Buffer* words = bendopt_commands.staging;
  bendopt_PushConstants constants = {0};
  bendopt_gpu_wait();
  memcpy(words->mapping, operands, sizeof operands);
  memcpy(constants.arguments, &words->address, sizeof words->address);
  bendopt_dispatch_record(bendopt_pipeline_compile(&trial, 1), &constants, 1);
  bendopt_gpu_wait();
  return memcmp(words->mapping + 16, results, sizeof results) == 0;
}

static bendopt_Subnormals bendopt_subnormals_choose(void) {
  const char* wanted = getenv("BEND_VK_SUBNORMALS");
  if (wanted != NULL && strcmp(wanted, "mend") == 0) return BENDOPT_SUBNORMALS_MENDED;
  if (wanted != NULL && strcmp(wanted, "hardware") == 0) return BENDOPT_SUBNORMALS_AS_THEY_COME;
  if (wanted != NULL && *wanted != 0) err_fail("BEND_VK_SUBNORMALS must be mend or hardware");
  if (bendopt_device.properties_12.shaderDenormPreserveFloat32) return BENDOPT_SUBNORMALS_ASKED_FOR;
  if (bendopt_keeps_subnormals()) return BENDOPT_SUBNORMALS_AS_THEY_COME;
  // NVIDIA's driver is known to honour the request though it doesn't offer to.
  bendopt_pipelines.subnormals = BENDOPT_SUBNORMALS_ASKED_FOR;
  if (bendopt_device.properties_12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY &&
      bendopt_keeps_subnormals())
    return BENDOPT_SUBNORMALS_ASKED_FOR;
  return BENDOPT_SUBNORMALS_MENDED;
}

#endif
