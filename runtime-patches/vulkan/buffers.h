// Device memory. Kernels and patches know it by address; Vulkan's copies need the buffer.

#if BENDOPT_GPU_VULKAN

#define BENDOPT_VULKAN_SPARE (512ull << 20) // for kernels' code, stacks and scratch memory
#define BENDOPT_MODEST_SPAN (2ull << 30)    // where the device's memory is the host's

typedef struct bendopt_Buffer {
  VkBuffer handle;
  u64 address, bytes;
  char* mapping; // if the host can see it
  struct bendopt_Buffer* next;
} bendopt_Buffer;

static bendopt_Buffer* bendopt_buffers;

typedef struct {
  VkPhysicalDeviceMemoryProperties2 kinds;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget;
} bendopt_Memories;

static bendopt_Memories bendopt_memories(void) {
  bendopt_Memories all = {{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2},
                          {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT}};
  if (bendopt_device.has_budget) all.kinds.pNext = &all.budget;
  bendopt_vk.GetPhysicalDeviceMemoryProperties2(bendopt_device.physical, &all.kinds);
  return all;
}

// Vulkan lists memory types best first. -1 if none of `allowed` has all of `flags`.
static int bendopt_memory_type(u32 allowed, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties kinds = bendopt_memories().kinds.memoryProperties;
  for (u32 i = 0; i < kinds.memoryTypeCount; i++)
    if ((allowed >> i & 1) && (kinds.memoryTypes[i].propertyFlags & flags) == flags) return (int)i;
  return -1;
}

static u32 bendopt_local_heap(const bendopt_Memories* all) {
  int type = bendopt_memory_type(~0u, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  return all->kinds.memoryProperties.memoryTypes[type].heapIndex;
}

static u64 bendopt_largest_buffer(void) {
  bendopt_Memories all = bendopt_memories();
  u64 heap = all.kinds.memoryProperties.memoryHeaps[bendopt_local_heap(&all)].size;
  u64 allocation = bendopt_device.properties_11.maxMemoryAllocationSize;
  return heap < allocation ? heap : allocation;
}

static u64 bendopt_vulkan_span(void) {
  bendopt_Memories all = bendopt_memories();
  u32 heap = bendopt_local_heap(&all);
  u64 available = bendopt_device.has_budget ? all.budget.heapBudget[heap]
                                            : all.kinds.memoryProperties.memoryHeaps[heap].size;
  u64 spare = BENDOPT_VULKAN_SPARE + available / 16;
  u64 span = available > 2 * spare ? available - spare : available - available / 4;
  if (bendopt_device.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
      span > BENDOPT_MODEST_SPAN)
    span = BENDOPT_MODEST_SPAN;
  return span < bendopt_largest_buffer() ? span : bendopt_largest_buffer();
}

static bool bendopt_buffer_back(bendopt_Buffer* buffer, bool is_shared) {
  const VkMemoryPropertyFlags visible =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkDevice device = bendopt_device.handle;
  VkMemoryRequirements needs;
  bendopt_vk.GetBufferMemoryRequirements(device, buffer->handle, &needs);
  int type = bendopt_memory_type(needs.memoryTypeBits,
                                 is_shared ? visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                           : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  if (type < 0) type = bendopt_memory_type(needs.memoryTypeBits, visible);
  VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                     .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                     (u32)type};
  VkDeviceMemory memory;
  if (bendopt_vk.AllocateMemory(device, &allocation, NULL, &memory) != VK_SUCCESS) return false;
  bendopt_vulkan_check(bendopt_vk.BindBufferMemory(device, buffer->handle, memory, 0),
                       "bind memory");
  if (is_shared)
    bendopt_vulkan_check(
        bendopt_vk.MapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void**)&buffer->mapping),
        "map memory");
  return true;
}

// NULL if there is no room.
static bendopt_Buffer* bendopt_buffer_create(u64 bytes, bool is_shared) {
  VkDevice device = bendopt_device.handle;
  bendopt_Buffer buffer = {.bytes = bytes, .next = bendopt_buffers};
  VkBufferCreateInfo description = {
      VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes > 0 ? bytes : 1,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  if (bytes > bendopt_largest_buffer() ||
      bendopt_vk.CreateBuffer(device, &description, NULL, &buffer.handle) != VK_SUCCESS)
    return NULL;
  if (!bendopt_buffer_back(&buffer, is_shared)) {
    bendopt_vk.DestroyBuffer(device, buffer.handle, NULL);
    return NULL;
  }
  VkBufferDeviceAddressInfo which = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                     .buffer = buffer.handle};
  buffer.address = bendopt_vk.GetBufferDeviceAddress(device, &which);
  bendopt_buffers = malloc(sizeof buffer);
  if (bendopt_buffers == NULL) err_fail("out of host memory");
  *bendopt_buffers = buffer;
  return bendopt_buffers;
}

static const bendopt_Buffer* bendopt_buffer_at(u64 address) {
  const bendopt_Buffer* buffer = bendopt_buffers;
  while (buffer != NULL && address - buffer->address >= buffer->bytes) buffer = buffer->next;
  if (buffer == NULL) err_fail("a copy outside the Vulkan device's memory");
  return buffer;
}

static u64 bendopt_gpu_allocate(u64 bytes) {
  bendopt_Buffer* buffer = bendopt_buffer_create(bytes, false);
  return buffer != NULL ? buffer->address : 0;
}

static void* bendopt_gpu_share(u64 bytes, u64* address) {
  bendopt_Buffer* buffer = bendopt_buffer_create(bytes, true);
  if (buffer == NULL) err_fail("Vulkan cannot share host memory with the device");
  *address = buffer->address;
  return buffer->mapping;
}

#endif
