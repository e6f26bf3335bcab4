#include "passes/vulkan/image.h"

#include <string.h>

enum { WORDS_PER_LINE = 12 };

static void add_words(Text* text, const char* name, const void* words, size_t count) {
  text_printf(text, "static const u32 %s[] = {", name);
  for (size_t i = 0; i < count; i++) {
    uint32_t word = 0;
    memcpy(&word, (const char*)words + i * sizeof word, sizeof word);
    text_printf(text, "%s%u,", i % WORDS_PER_LINE ? "" : "\n  ", word);
  }
  text_add(text, "\n};\n");
}

static void add_entries(Text* text, const SlangProgram* program) {
  text_add(text, "static const bendopt_Entry bendopt_image_entries[] = {\n");
  FOR_EACH(kernel, program->kernels) {
    text_printf(text, "  {\"%s\", %d, {", kernel.name, kernel.parameters.count);
    FOR_EACH(parameter, kernel.parameters) {
      text_printf(text, "{%d, %d}, ", parameter.offset, parameter.size);
    }
    text_add(text, "{0, 0}}},\n");
  }
  text_add(text, "};\n");
}

const char* image_text(const SlangProgram* program, SpirV module) {
  Text text = {0};
  size_t table_words = program->tables.length / sizeof(uint32_t);
  text_add(&text, "#if BENDOPT_GPU_VULKAN\n");
  add_words(&text, "bendopt_image_code", module.items, (size_t)module.count);
  add_words(&text, "bendopt_image_tables", program->tables.bytes, table_words);
  add_entries(&text, program);
  text_printf(&text,
              "static const bendopt_Image bendopt_image = {\n"
              "  bendopt_image_code, %d, bendopt_image_tables, %zu, bendopt_image_entries, %d};\n"
              "#endif\n",
              module.count, table_words, program->kernels.count);
  return text.bytes;
}
