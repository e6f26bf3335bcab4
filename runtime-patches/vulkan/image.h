// The shape of the device program that the vulkan pass embeds.

#if BENDOPT_GPU_VULKAN

#define BENDOPT_MOST_PARAMETERS 30
#define BENDOPT_VULKAN_CUBE_LOG 7 // what the device view is parsed with

typedef struct {
  const char* name;
  u32 parameter_count;
  struct {
    u8 offset, size; // in bytes, among the push constants that follow the tables' address
  } parameters[BENDOPT_MOST_PARAMETERS + 1];
} bendopt_Entry;

typedef struct {
  const u32* code; // SPIR-V
  u64 code_words;
  const u32* tables; // the device's global variables, as they start
  u64 table_words;
  const bendopt_Entry* entries;
  u32 entry_count;
} bendopt_Image;

#endif
