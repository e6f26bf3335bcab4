// The one queue. Work is recorded as it is asked for, each command behind a barrier, and submitted
// all at once when the host has to wait for it.

#if BENDOPT_GPU_VULKAN

#define BENDOPT_STAGING_BYTES (8ull << 20)
#define BENDOPT_POLL_NANOSECONDS 20000000 // a sleeping wait wakes late, so short turns are polled

typedef struct {
  VkCommandPool pool;
  VkCommandBuffer buffer;
} bendopt_Recorder;

static struct {
  bendopt_Recorder recorders[2]; // one is made ready while the device runs the other
  VkCommandBuffer buffer;        // the ready one's
  VkFence fence;
  bool is_recording;
  const bendopt_Buffer* staging;
  u64 staged;                // bytes of it that recorded copies use
  const volatile u32* fault; // of a software device: see bendopt_check_loops and _nesting
  u64 dispatches, submissions;
} bendopt_commands;

static void bendopt_recorder_open(bendopt_Recorder* recorder) {
  VkDevice device = bendopt_device.handle;
  VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                  .queueFamilyIndex = bendopt_device.family};
  bendopt_vulkan_check(bendopt_vk.CreateCommandPool(device, &pool, NULL, &recorder->pool),
                       "create a command pool");
  VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = recorder->pool, .commandBufferCount = 1};
  bendopt_vulkan_check(bendopt_vk.AllocateCommandBuffers(device, &buffer, &recorder->buffer),
                       "create a command buffer");
}

static void bendopt_commands_begin(void) {
  const bendopt_Recorder* recorder = &bendopt_commands.recorders[bendopt_commands.submissions % 2];
  VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                    .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  bendopt_vulkan_check(bendopt_vk.ResetCommandPool(bendopt_device.handle, recorder->pool, 0),
                       "record commands");
  bendopt_vulkan_check(bendopt_vk.BeginCommandBuffer(recorder->buffer, &begin), "record commands");
  bendopt_commands.buffer = recorder->buffer;
  bendopt_commands.is_recording = false;
}

static void bendopt_commands_open(void) {
  VkDevice device = bendopt_device.handle;
  bendopt_recorder_open(&bendopt_commands.recorders[0]);
  bendopt_recorder_open(&bendopt_commands.recorders[1]);
  bendopt_commands_begin();
  VkFenceCreateInfo fence = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  bendopt_vulkan_check(bendopt_vk.CreateFence(device, &fence, NULL, &bendopt_commands.fence),
                       "create a fence");
  u64 address;
  bendopt_gpu_share(BENDOPT_STAGING_BYTES, &address);
  bendopt_commands.staging = bendopt_buffer_at(address);
}

static void bendopt_commands_barrier(bool reaches_host) {
  const VkPipelineStageFlags stages =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  const VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, writes,
                             writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT |
                                 (reaches_host ? VK_ACCESS_HOST_READ_BIT : 0)};
  bendopt_vk.CmdPipelineBarrier(bendopt_commands.buffer, stages,
                                stages | (reaches_host ? VK_PIPELINE_STAGE_HOST_BIT : 0), 0, 1,
                                &barrier, 0, NULL, 0, NULL);
}

// The command buffer, ready for a command that must follow all earlier ones.
static VkCommandBuffer bendopt_commands_next(void) {
  if (bendopt_commands.is_recording) bendopt_commands_barrier(false);
  bendopt_commands.is_recording = true;
  return bendopt_commands.buffer;
}

static u64 bendopt_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (u64)now.tv_sec * 1000000000 + (u64)now.tv_nsec;
}

static VkResult bendopt_commands_finish(void) {
  VkDevice device = bendopt_device.handle;
  u64 patience = bendopt_nanoseconds() + BENDOPT_POLL_NANOSECONDS;
  while (!bendopt_device.is_software && bendopt_nanoseconds() < patience) {
    VkResult result = bendopt_vk.GetFenceStatus(device, bendopt_commands.fence);
    if (result != VK_NOT_READY) return result;
  }
  return bendopt_vk.WaitForFences(device, 1, &bendopt_commands.fence, VK_TRUE, UINT64_MAX);
}

static void bendopt_software_check(u32 fault) {
  if (fault == 0) return;
  const char* what =
      fault == 1 ? "cut a long loop short, so there is no result: run a smaller problem"
                 : "can't nest branches this deep, so there is no result: split the longest match";
  err_fail(bendopt_vulkan_say("%s %s, or use a real GPU or --gpu off",
                              bendopt_device.properties.deviceName, what));
}

static void bendopt_gpu_wait(void) {
  if (!bendopt_commands.is_recording) return;
  bendopt_commands_barrier(true);
  bendopt_vulkan_check(bendopt_vk.EndCommandBuffer(bendopt_commands.buffer), "record commands");
  VkSubmitInfo work = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                       .pCommandBuffers = &bendopt_commands.buffer};
  bendopt_vulkan_check(
      bendopt_vk.QueueSubmit(bendopt_device.queue, 1, &work, bendopt_commands.fence),
      "submit work");
  bendopt_commands.submissions++;
  bendopt_commands_begin();
  bendopt_vulkan_check(bendopt_commands_finish(), "wait for the device");
  bendopt_vulkan_check(bendopt_vk.ResetFences(bendopt_device.handle, 1, &bendopt_commands.fence),
                       "reset a fence");
  bendopt_commands.staged = 0;
  if (bendopt_commands.fault != NULL) bendopt_software_check(*bendopt_commands.fault);
}

// Takes room in the staging buffer for as much of `*bytes` as fits, and returns its offset.
static u64 bendopt_stage(u64* bytes) {
  if (*bytes > BENDOPT_STAGING_BYTES) *bytes = BENDOPT_STAGING_BYTES;
  if (bendopt_commands.staged + *bytes > BENDOPT_STAGING_BYTES) bendopt_gpu_wait();
  u64 offset = bendopt_commands.staged;
  bendopt_commands.staged += (*bytes + 63) / 64 * 64;
  return offset;
}

static void bendopt_gpu_upload(u64 address, const void* from, u64 bytes) {
  const bendopt_Buffer *staging = bendopt_commands.staging, *buffer = bendopt_buffer_at(address);
  for (u64 done = 0, part; (part = bytes - done) > 0; done += part) {
    u64 offset = bendopt_stage(&part);
    memcpy(staging->mapping + offset, (const char*)from + done, part);
    VkBufferCopy copy = {offset, address - buffer->address + done, part};
    bendopt_vk.CmdCopyBuffer(bendopt_commands_next(), staging->handle, buffer->handle, 1, &copy);
  }
}

static void bendopt_gpu_download(void* to, u64 address, u64 bytes) {
  const bendopt_Buffer *staging = bendopt_commands.staging, *buffer = bendopt_buffer_at(address);
  for (u64 done = 0, part; (part = bytes - done) > 0; done += part) {
    u64 offset = bendopt_stage(&part);
    VkBufferCopy copy = {address - buffer->address + done, offset, part};
    bendopt_vk.CmdCopyBuffer(bendopt_commands_next(), buffer->handle, staging->handle, 1, &copy);
    bendopt_gpu_wait();
    memcpy((char*)to + done, staging->mapping + offset, part);
  }
}

static void bendopt_gpu_zero(u64 address, u64 bytes) {
  const bendopt_Buffer* buffer = bendopt_buffer_at(address);
  bendopt_vk.CmdFillBuffer(bendopt_commands_next(), buffer->handle, address - buffer->address,
                           bytes, 0);
}

#endif
