// Keeps compiled pipelines in <binary>.gpu, where Bend keeps its own GPU programs. The driver
// checks that the data is its own; a checksum keeps a damaged or stale file away from it.

#if BENDOPT_GPU_VULKAN

static struct {
  VkPipelineCache handle;
  size_t saved_bytes;
} bendopt_cache;

static u64 bendopt_checksum(u64 sum, const void* data, size_t bytes) {
  for (size_t i = 0; i < bytes; i++) sum = (sum ^ ((const u8*)data)[i]) * 1099511628211ull;
  return sum;
}

static u64 bendopt_cache_key(const void* data, size_t bytes) {
  u64 sum = bendopt_checksum(1, bendopt_image.code, bendopt_image.code_words * sizeof(u32));
  sum = bendopt_checksum(sum, bendopt_device.properties.pipelineCacheUUID, VK_UUID_SIZE);
  return bendopt_checksum(sum, data, bytes);
}

static const char* bendopt_cache_path(void) {
  static char path[4096];
  if (path[0] == 0) snprintf(path, sizeof path, "%s", gpu_path());
  return path;
}

// The file's data, to be freed, or NULL.
static void* bendopt_cache_read(size_t* bytes) {
  FILE* file = fopen(bendopt_cache_path(), "rb");
  if (file == NULL) return NULL;
  u64 key;
  long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) - (long)sizeof key : 0;
  void* data = size > 0 ? malloc((size_t)size) : NULL;
  rewind(file);
  bool is_sound = data != NULL && fread(&key, sizeof key, 1, file) == 1 &&
                  fread(data, (size_t)size, 1, file) == 1 &&
                  key == bendopt_cache_key(data, (size_t)size);
  fclose(file);
  if (is_sound) {
    *bytes = (size_t)size;
    return data;
  }
  free(data);
  return NULL;
}

static void bendopt_cache_open(void) {
  void* data = bendopt_cache_read(&bendopt_cache.saved_bytes);
  VkPipelineCacheCreateInfo cache = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                     .initialDataSize = bendopt_cache.saved_bytes,
                                     .pInitialData = data};
  bendopt_vulkan_check(
      bendopt_vk.CreatePipelineCache(bendopt_device.handle, &cache, NULL, &bendopt_cache.handle),
      "create a pipeline cache");
  free(data);
}

// The file is replaced whole, as another run of the program may be reading it.
static bool bendopt_cache_write(const void* data, size_t bytes) {
  char draft[4200];
  snprintf(draft, sizeof draft, "%s.%ld", bendopt_cache_path(), (long)getpid());
  FILE* file = fopen(draft, "wbx");
  if (file == NULL) return false;
  u64 key = bendopt_cache_key(data, bytes);
  bool is_written = fwrite(&key, sizeof key, 1, file) == 1 && fwrite(data, bytes, 1, file) == 1;
  if (fclose(file) == 0 && is_written && rename(draft, bendopt_cache_path()) == 0) return true;
  remove(draft);
  return false;
}

// Writes the cache if it has grown. False if it could not.
static bool bendopt_cache_save(void) {
  VkDevice device = bendopt_device.handle;
  size_t bytes = 0;
  bendopt_vk.GetPipelineCacheData(device, bendopt_cache.handle, &bytes, NULL);
  if (bytes <= bendopt_cache.saved_bytes) return true;
  void* data = malloc(bytes);
  bool is_saved =
      data != NULL &&
      bendopt_vk.GetPipelineCacheData(device, bendopt_cache.handle, &bytes, data) == VK_SUCCESS &&
      bendopt_cache_write(data, bytes);
  if (is_saved) bendopt_cache.saved_bytes = bytes;
  free(data);
  return is_saved;
}

#endif
