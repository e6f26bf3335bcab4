// A libvulkan.so.1 that passes everything to the real one, named by REAL_LOADER, but for the one
// fault that FAULT names: no_int64, no_addresses, old_device, old_mesa, no_memory, lost or
// bad_rounding, which refuses a module that asks for a rounding. Or it flatters the device: with
// `gpu` it claims to be a discrete one, with `new_mesa` a recent one, and with `nvidia` NVIDIA's,
// bad_rounding included.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

static PFN_vkGetInstanceProcAddr find_real;
static VkInstance the_instance;

#define REAL(name) ((PFN_##name)find_real(the_instance, #name))

static bool is_fault(const char* name) {
  const char* fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

static void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  REAL(vkGetPhysicalDeviceFeatures2)(device, features);
  if (is_fault("no_int64")) features->features.shaderInt64 = VK_FALSE;
  if (is_fault("no_addresses"))
    ((VkPhysicalDeviceVulkan12Features*)features->pNext)->bufferDeviceAddress = VK_FALSE;
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  REAL(vkGetPhysicalDeviceProperties)(device, properties);
  if (is_fault("old_device")) properties->apiVersion = VK_API_VERSION_1_1;
  if (is_fault("gpu")) properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static void get_more_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  REAL(vkGetPhysicalDeviceProperties2)(device, properties);
  get_properties(device, &properties->properties);
  VkPhysicalDeviceVulkan12Properties* newer = properties->pNext;
  if (is_fault("nvidia") && newer &&
      newer->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES)
    newer->driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  VkPhysicalDeviceDriverProperties* driver = properties->pNext;
  if (!driver || driver->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES) return;
  if (is_fault("old_mesa")) memcpy(driver->driverInfo, "Mesa 22.3", sizeof "Mesa 22.3");
  if (is_fault("new_mesa")) memcpy(driver->driverInfo, "Mesa 26.2", sizeof "Mesa 26.2");
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* request,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  if (is_fault("no_memory") && request->allocationSize > 1U << 28)
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return REAL(vkAllocateMemory)(device, request, allocator, memory);
}

static VkResult load(VkDevice device, const VkShaderModuleCreateInfo* request,
                     const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  static const uint32_t rounding[] = {2 << 16 | 17, 4467}; // OpCapability RoundingModeRTE
  if ((is_fault("bad_rounding") || is_fault("nvidia")) &&
      memmem(request->pCode, request->codeSize, rounding, sizeof rounding))
    return VK_ERROR_INITIALIZATION_FAILED;
  return REAL(vkCreateShaderModule)(device, request, allocator, module);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  return is_fault("lost") ? VK_ERROR_DEVICE_LOST : REAL(vkQueueSubmit)(queue, count, work, fence);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  if (!find_real) {
    void* real = dlopen(getenv("REAL_LOADER"), RTLD_NOW | RTLD_DEEPBIND);
    find_real = (PFN_vkGetInstanceProcAddr)dlsym(real, "vkGetInstanceProcAddr");
  }
  if (instance) the_instance = instance;
  if (strcmp(name, "vkGetPhysicalDeviceFeatures2") == 0) return (PFN_vkVoidFunction)get_features;
  if (strcmp(name, "vkGetPhysicalDeviceProperties") == 0) return (PFN_vkVoidFunction)get_properties;
  if (strcmp(name, "vkGetPhysicalDeviceProperties2") == 0)
    return (PFN_vkVoidFunction)get_more_properties;
  if (strcmp(name, "vkAllocateMemory") == 0) return (PFN_vkVoidFunction)allocate;
  if (strcmp(name, "vkCreateShaderModule") == 0) return (PFN_vkVoidFunction)load;
  if (strcmp(name, "vkQueueSubmit") == 0) return (PFN_vkVoidFunction)submit;
  return find_real(instance, name);
}
