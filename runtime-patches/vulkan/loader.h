// Opens the Vulkan loader at run time, so that the program starts on a machine without one.

#if BENDOPT_GPU_VULKAN

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdarg.h>
#include <vulkan/vulkan_core.h>

// clang-format off
#define BENDOPT_VULKAN_FUNCTIONS(X) \
  X(AllocateCommandBuffers) X(AllocateMemory) X(BeginCommandBuffer) X(BindBufferMemory) \
  X(CmdBindPipeline) X(CmdCopyBuffer) X(CmdDispatch) X(CmdFillBuffer) X(CmdPipelineBarrier) \
  X(CmdPushConstants) X(CreateBuffer) X(CreateCommandPool) X(CreateComputePipelines) \
  X(CreateDevice) X(CreateFence) X(CreatePipelineCache) X(CreatePipelineLayout) \
  X(CreateShaderModule) X(DestroyBuffer) X(DestroyShaderModule) X(EndCommandBuffer) \
  X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) X(GetBufferDeviceAddress) \
  X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetFenceStatus) \
  X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceMemoryProperties2) \
  X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
  X(GetPhysicalDeviceQueueFamilyProperties) X(GetPipelineCacheData) X(MapMemory) \
  X(QueueSubmit) X(ResetCommandPool) X(ResetFences) X(WaitForFences)
// clang-format on

static struct {
  VkInstance instance;
#define BENDOPT_DECLARE(name) PFN_vk##name name;
  BENDOPT_VULKAN_FUNCTIONS(BENDOPT_DECLARE)
#undef BENDOPT_DECLARE
} bendopt_vk;

// The message lasts until the next one, which may quote it.
__attribute__((format(printf, 1, 2))) static const char* bendopt_vulkan_say(const char* pattern,
                                                                            ...) {
  static char message[1024];
  char next[sizeof message];
  va_list arguments;
  va_start(arguments, pattern);
  vsnprintf(next, sizeof next, pattern, arguments);
  va_end(arguments);
  return strcpy(message, next);
}

static const char* bendopt_vulkan_failure(VkResult result, const char* action) {
  switch (result) {
  case VK_SUCCESS: return NULL;
  case VK_ERROR_DEVICE_LOST:
    return "the Vulkan device was lost: a kernel faulted, or ran past the driver's time limit";
  case VK_ERROR_OUT_OF_HOST_MEMORY:
    return bendopt_vulkan_say("Vulkan cannot %s: out of host memory", action);
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return bendopt_vulkan_say("Vulkan cannot %s: out of device memory", action);
  case VK_ERROR_INCOMPATIBLE_DRIVER: return "no Vulkan device: the loader found no driver";
  default: return bendopt_vulkan_say("Vulkan cannot %s: error %d", action, (int)result);
  }
}

static void bendopt_vulkan_check(VkResult result, const char* action) {
  if (result != VK_SUCCESS) err_fail(bendopt_vulkan_failure(result, action));
}

// NULL, or why there is no instance.
static const char* bendopt_vulkan_open_loader(void) {
  void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  PFN_vkGetInstanceProcAddr find =
      library ? (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr") : NULL;
  if (find == NULL) return bendopt_vulkan_say("no Vulkan loader: %s", dlerror());
  if (find(NULL, "vkEnumerateInstanceVersion") == NULL)
    return "the Vulkan loader is older than 1.2";
  VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "bendopt",
                                   .apiVersion = VK_API_VERSION_1_2};
  VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pApplicationInfo = &application};
  PFN_vkCreateInstance create = (PFN_vkCreateInstance)find(NULL, "vkCreateInstance");
  VkResult result = create(&instance, NULL, &bendopt_vk.instance);
  if (result != VK_SUCCESS) return bendopt_vulkan_failure(result, "start");
#define BENDOPT_FIND(name)                                                                         \
  if (!(bendopt_vk.name = (PFN_vk##name)find(bendopt_vk.instance, "vk" #name)))                    \
    return "the Vulkan loader is older than 1.2";
  BENDOPT_VULKAN_FUNCTIONS(BENDOPT_FIND)
#undef BENDOPT_FIND
  return NULL;
}

#endif
