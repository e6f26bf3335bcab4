// Kernels. A pipeline is compiled when a kernel is first launched with a group size.

#if BENDOPT_GPU_VULKAN

// Numbers from the SPIR-V specification.
enum {
  BENDOPT_SPIRV_HEADER_WORDS = 5,
  BENDOPT_OP_EXECUTION_MODE = 16,
  BENDOPT_OP_CAPABILITY = 17,
  BENDOPT_MODE_LOCAL_SIZE = 17,
  BENDOPT_MODE_DENORM_PRESERVE = 4459,
  BENDOPT_MODE_SIGNED_ZERO_INF_NAN_PRESERVE = 4461,
  BENDOPT_MODE_ROUNDING_RTE = 4462,
  BENDOPT_MODE_TO_CAPABILITY = 5, // each of these three modes needs the capability 5 above it
  BENDOPT_FLOAT_MODES = 3,
};

typedef struct bendopt_Pipeline {
  const bendopt_Entry* entry;
  u32 threads;
  VkPipeline handle;
  struct bendopt_Pipeline* next;
} bendopt_Pipeline;

typedef struct {
  u64 tables;
  u8 arguments[4 * BENDOPT_MOST_PARAMETERS];
} bendopt_PushConstants;

typedef enum {
  BENDOPT_SUBNORMALS_AS_THEY_COME,
  BENDOPT_SUBNORMALS_ASKED_FOR,
  BENDOPT_SUBNORMALS_MENDED,
} bendopt_Subnormals;

static struct {
  VkPipelineLayout layout;
  bendopt_Subnormals subnormals;
  bendopt_Pipeline* first;
  u64 tables; // their address
} bendopt_pipelines;

static void bendopt_pipelines_open(void) {
  VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(bendopt_PushConstants)};
  VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .pushConstantRangeCount = 1, .pPushConstantRanges = &range};
  bendopt_vulkan_check(bendopt_vk.CreatePipelineLayout(bendopt_device.handle, &layout, NULL,
                                                       &bendopt_pipelines.layout),
                       "create a pipeline layout");
  bendopt_cache_open();
}

static void bendopt_tables_upload(void) {
  u64 bytes = bendopt_image.table_words * sizeof(u32);
  if (bendopt_device.is_software) {
    u32* tables = bendopt_gpu_share(bytes, &bendopt_pipelines.tables);
    memcpy(tables, bendopt_image.tables, bytes);
    tables[0] = 3; // the steps of the loop in bendopt_check_loops
    bendopt_commands.fault = &tables[1];
    return;
  }
  bendopt_pipelines.tables = bendopt_gpu_allocate(bytes);
  if (bendopt_pipelines.tables == 0) err_fail("the GPU has no room for the program's tables");
  bendopt_gpu_upload(bendopt_pipelines.tables, bendopt_image.tables, bytes);
}

// The guarantees about F32 that this device can give, each of which a module must ask for.
static u32 bendopt_float_modes(u32* modes) {
  const VkPhysicalDeviceVulkan12Properties* offers = &bendopt_device.properties_12;
  u32 count = 0;
  if (bendopt_pipelines.subnormals == BENDOPT_SUBNORMALS_ASKED_FOR)
    modes[count++] = BENDOPT_MODE_DENORM_PRESERVE;
  // NVIDIA rounds to nearest unasked. If asked, its driver 580 misrounds differences of constants.
  if (offers->shaderRoundingModeRTEFloat32 && offers->driverID != VK_DRIVER_ID_NVIDIA_PROPRIETARY)
    modes[count++] = BENDOPT_MODE_ROUNDING_RTE;
  if (offers->shaderSignedZeroInfNanPreserveFloat32)
    modes[count++] = BENDOPT_MODE_SIGNED_ZERO_INF_NAN_PRESERVE;
  return count;
}

static u32* bendopt_append(u32* end, const u32* words, u32 count) {
  return (u32*)memcpy(end, words, count * sizeof(u32)) + count;
}

// Copies the module to `code` with this group size and the device's float modes, which Vulkan 1.2
// can't leave to specialization constants. Returns the copy's end.
static u32* bendopt_code_fit(u32* code, u32 threads) {
  u32 modes[BENDOPT_FLOAT_MODES], mode_count = bendopt_float_modes(modes);
  const u32 *at = bendopt_image.code, *last = at + bendopt_image.code_words;
  u32* end = bendopt_append(code, at, BENDOPT_SPIRV_HEADER_WORDS);
  for (u32 i = 0; i < mode_count; i++) {
    u32 capability[] = {2 << 16 | BENDOPT_OP_CAPABILITY, modes[i] + BENDOPT_MODE_TO_CAPABILITY};
    end = bendopt_append(end, capability, 2);
  }
  for (at += BENDOPT_SPIRV_HEADER_WORDS; at < last; at += *at >> 16) {
    end = bendopt_append(end, at, *at >> 16);
    if ((*at & 0xFFFF) != BENDOPT_OP_EXECUTION_MODE || at[2] != BENDOPT_MODE_LOCAL_SIZE) continue;
    end[-3] = threads;
    for (u32 i = 0; i < mode_count; i++) {
      u32 mode[] = {4 << 16 | BENDOPT_OP_EXECUTION_MODE, at[1], modes[i], 32};
      end = bendopt_append(end, mode, 4);
    }
  }
  return end;
}

static VkShaderModule bendopt_module_create(u32 threads) {
  u64 added = BENDOPT_FLOAT_MODES * (2 + 4 * (bendopt_image.entry_count + 1ull)); // and the trial
  u32* code = malloc((bendopt_image.code_words + added) * sizeof(u32));
  if (code == NULL) err_fail("out of host memory");
  size_t words = (size_t)(bendopt_code_fit(code, threads) - code);
  VkShaderModuleCreateInfo description = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = words * sizeof(u32), .pCode = code};
  VkShaderModule module;
  bendopt_vulkan_check(
      bendopt_vk.CreateShaderModule(bendopt_device.handle, &description, NULL, &module),
      "load the GPU program");
  free(code);
  return module;
}

static VkPipeline bendopt_pipeline_compile(const bendopt_Entry* entry, u32 threads) {
  const VkPhysicalDeviceLimits* limits = &bendopt_device.properties.limits;
  if (threads > limits->maxComputeWorkGroupInvocations ||
      threads > limits->maxComputeWorkGroupSize[0])
    err_fail(bendopt_vulkan_say("the Vulkan device %s lacks groups of %u threads",
                                bendopt_device.properties.deviceName, threads));
  // By constant_id, in memory.slang.
  u32 constants[] = {threads, bendopt_device.is_software,
                     bendopt_pipelines.subnormals == BENDOPT_SUBNORMALS_MENDED};
  VkSpecializationMapEntry places[] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}};
  VkSpecializationInfo values = {sizeof places / sizeof *places, places, sizeof constants,
                                 constants};
  VkComputePipelineCreateInfo description = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = bendopt_module_create(threads),
                .pName = entry->name, .pSpecializationInfo = &values},
      .layout = bendopt_pipelines.layout};
  VkPipeline pipeline;
  bendopt_vulkan_check(bendopt_vk.CreateComputePipelines(bendopt_device.handle,
                                                         bendopt_cache.handle, 1, &description,
                                                         NULL, &pipeline),
                       "compile the GPU program");
  bendopt_vk.DestroyShaderModule(bendopt_device.handle, description.stage.module, NULL);
  return pipeline;
}

static const bendopt_Entry* bendopt_entry_of(bendopt_Kernel* kernel) {
  for (u32 i = 0; kernel->handle == NULL && i < bendopt_image.entry_count; i++)
    if (strcmp(bendopt_image.entries[i].name, kernel->name) == 0)
      kernel->handle = (void*)&bendopt_image.entries[i];
  if (kernel->handle == NULL) err_fail("cannot load the GPU program");
  return kernel->handle;
}

static VkPipeline bendopt_pipeline_for(const bendopt_Entry* entry, u32 threads) {
  for (bendopt_Pipeline* known = bendopt_pipelines.first; known != NULL; known = known->next)
    if (known->entry == entry && known->threads == threads) return known->handle;
  bendopt_Pipeline* pipeline = malloc(sizeof *pipeline);
  if (pipeline == NULL) err_fail("out of host memory");
  *pipeline = (bendopt_Pipeline){entry, threads, bendopt_pipeline_compile(entry, threads),
                                 bendopt_pipelines.first};
  bendopt_pipelines.first = pipeline;
  bendopt_cache_save(); // a folder that can't be written costs only time
  return pipeline->handle;
}

static void bendopt_dispatch_record(VkPipeline pipeline, const bendopt_PushConstants* constants,
                                    u32 groups) {
  VkCommandBuffer commands = bendopt_commands_next();
  bendopt_vk.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  bendopt_vk.CmdPushConstants(commands, bendopt_pipelines.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                              sizeof *constants, constants);
  bendopt_vk.CmdDispatch(commands, groups, 1, 1);
}

// `arguments` point at those of the kernel's that follow the heap.
static void bendopt_dispatch(bendopt_Kernel* kernel, u32 groups, u32 threads,
                             void* const* arguments) {
  const bendopt_Entry* entry = bendopt_entry_of(kernel);
  if (groups > bendopt_device.properties.limits.maxComputeWorkGroupCount[0])
    err_fail(bendopt_vulkan_say("the Vulkan device %s lacks launches of %u groups",
                                bendopt_device.properties.deviceName, groups));
  bendopt_PushConstants constants = {bendopt_pipelines.tables};
  for (u32 i = 0; i < entry->parameter_count; i++)
    memcpy(constants.arguments + entry->parameters[i].offset, arguments[i],
           entry->parameters[i].size);
  bendopt_dispatch_record(bendopt_pipeline_for(entry, threads), &constants, groups);
  bendopt_commands.dispatches++;
}

static void bendopt_gpu_launch(bendopt_Kernel* kernel, u32 groups, u32 threads, const u64* words,
                               u32 word_count) {
  void* arguments[BENDOPT_GPU_MOST_WORDS] = {NULL};
  for (u32 i = 0; i < word_count; i++) arguments[i] = (void*)&words[i];
  bendopt_dispatch(kernel, groups, threads, arguments);
}

#endif
