// cJSON in the arena, which never returns NULL: no part of a document can silently go missing.
#pragma once

#include <cjson/cJSON.h>

// Every cJSON call stands between these two. json_end gives the document as text, if there is one.
void json_begin(void);
const char* json_end(const cJSON* document);

void json_add_text(cJSON* object, const char* key, const char* text); // made plain; NULL is null
void json_add_count(cJSON* object, const char* key, int count);       // a negative one is null
void json_add_line(cJSON* array, const cJSON* item); // printed on one line of its own
