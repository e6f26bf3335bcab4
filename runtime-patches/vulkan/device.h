// Chooses a Vulkan device, checks that it can run the kernels, and opens it.

#if BENDOPT_GPU_VULKAN

#define BENDOPT_MOST_DEVICES 32
#define BENDOPT_MOST_FAMILIES 16
#define BENDOPT_NO_FAMILY (~0u)
#define BENDOPT_GUESSED_MULTIPROCESSORS 32

static struct {
  VkPhysicalDevice physical;
  VkPhysicalDeviceProperties properties;
  VkPhysicalDeviceVulkan11Properties properties_11;
  VkPhysicalDeviceVulkan12Properties properties_12;
  u32 family, multiprocessors;
  bool is_software, has_budget;
  VkDevice handle;
  VkQueue queue;
} bendopt_device;

static u32 bendopt_device_family(VkPhysicalDevice physical) {
  VkQueueFamilyProperties families[BENDOPT_MOST_FAMILIES];
  u32 count = BENDOPT_MOST_FAMILIES;
  bendopt_vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
  // A queue that only computes doesn't hold up the desktop.
  for (u32 i = 0; i < count; i++)
    if ((families[i].queueFlags & (VK_QUEUE_COMPUTE_BIT | VK_QUEUE_GRAPHICS_BIT)) ==
        VK_QUEUE_COMPUTE_BIT)
      return i;
  for (u32 i = 0; i < count; i++)
    if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) return i;
  return BENDOPT_NO_FAMILY;
}

// On Mesa 22.3's lavapipe, Bend's kernel loses tasks. The cause may lie in the compiler that all of
// Mesa's drivers share, so none from before 23 is trusted.
static bool bendopt_device_has_old_mesa(VkPhysicalDevice physical) {
  VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
  bendopt_vk.GetPhysicalDeviceProperties2(physical, &all);
  int release;
  return sscanf(driver.driverInfo, "Mesa %d", &release) == 1 && release < 23;
}

// The first thing that the kernels need and the device lacks, or NULL.
static const char* bendopt_device_lack(VkPhysicalDevice physical,
                                       const VkPhysicalDeviceProperties* properties) {
  if (properties->apiVersion < VK_API_VERSION_1_2) return "Vulkan 1.2";
  if (bendopt_device_has_old_mesa(physical)) return "a driver from Mesa 23 or later";
  VkPhysicalDeviceVulkan12Features newer = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceFeatures2 older = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer};
  bendopt_vk.GetPhysicalDeviceFeatures2(physical, &older);
  if (!older.features.shaderInt64) return "shaderInt64";
  if (!newer.bufferDeviceAddress) return "bufferDeviceAddress";
  if (!newer.vulkanMemoryModel) return "vulkanMemoryModel";
  if (!newer.vulkanMemoryModelDeviceScope) return "vulkanMemoryModelDeviceScope";
  if (properties->limits.maxComputeWorkGroupInvocations < 256 ||
      properties->limits.maxComputeWorkGroupSize[0] < 256)
    return "groups of 256 threads";
  return bendopt_device_family(physical) == BENDOPT_NO_FAMILY ? "a compute queue" : NULL;
}

// Higher is better. 0 is a device that may not be used.
static int bendopt_device_rank(const VkPhysicalDeviceProperties* properties, u32 index,
                               const char* wanted) {
  if (wanted != NULL) {
    bool is_index = wanted[strspn(wanted, "0123456789")] == 0 && strlen(wanted) <= 2;
    if (is_index ? (u32)atoi(wanted) != index : strcasestr(properties->deviceName, wanted) == NULL)
      return 0;
  }
  switch (properties->deviceType) {
  case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
  case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
  case VK_PHYSICAL_DEVICE_TYPE_CPU: return wanted != NULL;
  default: return 2;
  }
}

static const char* bendopt_device_choose(void) {
  VkPhysicalDevice devices[BENDOPT_MOST_DEVICES];
  u32 count = BENDOPT_MOST_DEVICES;
  if (bendopt_vk.EnumeratePhysicalDevices(bendopt_vk.instance, &count, devices) < 0 || count == 0)
    return "no Vulkan device: the drivers found none";
  const char* wanted = getenv("BEND_VK_DEVICE");
  if (wanted != NULL && *wanted == 0) wanted = NULL;
  char seen[512] = "";
  const char* refusal = NULL;
  int best = 0;
  for (u32 i = 0; i < count; i++) {
    VkPhysicalDeviceProperties properties;
    bendopt_vk.GetPhysicalDeviceProperties(devices[i], &properties);
    size_t used = strlen(seen);
    snprintf(seen + used, sizeof seen - used, "%s%u: %s", i ? ", " : "", i, properties.deviceName);
    int rank = bendopt_device_rank(&properties, i, wanted);
    if (rank <= best) continue;
    const char* lack = bendopt_device_lack(devices[i], &properties);
    if (lack != NULL) {
      refusal = bendopt_vulkan_say("the Vulkan device %s lacks %s", properties.deviceName, lack);
    } else {
      best = rank;
      bendopt_device.physical = devices[i];
    }
  }
  if (best > 0) return NULL;
  if (refusal != NULL) return refusal;
  if (wanted != NULL)
    return bendopt_vulkan_say("BEND_VK_DEVICE=%s names none of the Vulkan devices (%s)", wanted,
                              seen);
  return bendopt_vulkan_say(
      "no Vulkan device but software ones (%s); name one in BEND_VK_DEVICE to use it", seen);
}

static bool bendopt_device_offers(const char* extension) {
  u32 count = 0;
  bendopt_vk.EnumerateDeviceExtensionProperties(bendopt_device.physical, NULL, &count, NULL);
  VkExtensionProperties* offered = calloc(count + 1, sizeof *offered);
  if (offered == NULL) return false;
  bendopt_vk.EnumerateDeviceExtensionProperties(bendopt_device.physical, NULL, &count, offered);
  bool is_offered = false;
  for (u32 i = 0; i < count; i++) is_offered |= strcmp(offered[i].extensionName, extension) == 0;
  free(offered);
  return is_offered;
}

static void bendopt_device_ask(void* question) {
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, question};
  bendopt_vk.GetPhysicalDeviceProperties2(bendopt_device.physical, &all);
  bendopt_device.properties = all.properties;
}

// Only two makers' extensions tell.
static u32 bendopt_device_count_multiprocessors(void) {
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  if (bendopt_device_offers(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) bendopt_device_ask(&nvidia);
  if (bendopt_device_offers(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME))
    bendopt_device_ask(&amd);
  u32 count = nvidia.shaderSMCount + amd.activeComputeUnitCount;
  return count > 0 ? count : BENDOPT_GUESSED_MULTIPROCESSORS;
}

static void bendopt_device_describe(void) {
  bendopt_device.properties_11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES;
  bendopt_device.properties_12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
  bendopt_device_ask(&bendopt_device.properties_11);
  bendopt_device_ask(&bendopt_device.properties_12);
  bendopt_device.family = bendopt_device_family(bendopt_device.physical);
  bendopt_device.multiprocessors = bendopt_device_count_multiprocessors();
  bendopt_device.is_software = bendopt_device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
  bendopt_device.has_budget = bendopt_device_offers(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
}

// NULL, or why no device could be opened.
static const char* bendopt_device_open(void) {
  const char* failure = bendopt_vulkan_open_loader();
  if (failure == NULL) failure = bendopt_device_choose();
  if (failure != NULL) return failure;
  bendopt_device_describe();
  VkPhysicalDeviceVulkan12Features newer = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = VK_TRUE,
      .vulkanMemoryModel = VK_TRUE, .vulkanMemoryModelDeviceScope = VK_TRUE};
  VkPhysicalDeviceFeatures older = {.shaderInt64 = VK_TRUE};
  VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .queueFamilyIndex = bendopt_device.family, .queueCount = 1,
                                   .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &newer,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                               .pEnabledFeatures = &older};
  VkResult result =
      bendopt_vk.CreateDevice(bendopt_device.physical, &device, NULL, &bendopt_device.handle);
  if (result != VK_SUCCESS) return bendopt_vulkan_failure(result, "open the device");
  bendopt_vk.GetDeviceQueue(bendopt_device.handle, bendopt_device.family, 0, &bendopt_device.queue);
  return NULL;
}

static u32 bendopt_gpu_multiprocessors(void) { return bendopt_device.multiprocessors; }

#endif
