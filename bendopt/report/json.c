#include "report/json.h"

#include "base/arena.h"
#include "base/text.h"
#include "report/plain_text.h"

static void arena_keeps(void* memory) { (void)memory; }

void json_begin(void) {
  cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = arena_alloc, .free_fn = arena_keeps});
}

const char* json_end(const cJSON* document) {
  const char* text = document ? string_format("%s\n", cJSON_Print(document)) : NULL;
  cJSON_InitHooks(NULL);
  return text;
}

void json_add_text(cJSON* object, const char* key, const char* text) {
  cJSON_AddItemToObject(object, key,
                        text ? cJSON_CreateString(plain_text(text)) : cJSON_CreateNull());
}

void json_add_count(cJSON* object, const char* key, int count) {
  cJSON_AddItemToObject(object, key, count < 0 ? cJSON_CreateNull() : cJSON_CreateNumber(count));
}

void json_add_line(cJSON* array, const cJSON* item) {
  cJSON_AddItemToArray(array,
                       cJSON_CreateRaw(string_format("\n\t\t%s", cJSON_PrintUnformatted(item))));
}
