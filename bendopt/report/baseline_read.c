#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "compare/costs.h"
#include "report/baseline.h"
#include "report/json.h"
#include "report/plain_text.h"

enum { HASH_DIGITS = 16, LARGEST_COUNT = 1000000000 };

// After the first fault the readers below give harmless values, so only the end has to check.
typedef struct {
  const char* place; // of the object being read, such as "definitions[3]."
  const char* error;
} Reading;

static void fault(Reading* reading, const char* key, const char* complaint) {
  if (!reading->error) reading->error = string_format("%s%s %s", reading->place, key, complaint);
}

static const cJSON* field(Reading* reading, const cJSON* object, const char* key,
                          cJSON_bool (*is_right)(const cJSON*), const char* complaint) {
  const cJSON* item = cJSON_GetObjectItemCaseSensitive(object, key);
  if (is_right(item)) return item;
  fault(reading, key, item ? complaint : "is missing");
  return NULL;
}

static const char* text_field(Reading* reading, const cJSON* object, const char* key) {
  const cJSON* item = field(reading, object, key, cJSON_IsString, "must be a string");
  return item ? plain_text(item->valuestring) : "";
}

static int count_of(Reading* reading, const cJSON* item, const char* key) {
  double number = cJSON_IsNumber(item) ? item->valuedouble : -1;
  if (number >= 0 && number <= LARGEST_COUNT && number == (int)number) return (int)number;
  fault(reading, key, item ? "must be a whole number from 0 to 10^9" : "is missing");
  return 0;
}

static uint64_t hash_field(Reading* reading, const cJSON* object, const char* key) {
  const char* text = text_field(reading, object, key);
  if (strlen(text) != HASH_DIGITS || strspn(text, "0123456789abcdef") != HASH_DIGITS)
    fault(reading, key, "must be 16 hexadecimal digits");
  return strtoull(text, NULL, HASH_DIGITS);
}

static Listing* read_definition(Reading* reading, const cJSON* object) {
  Listing* listing = NEW(Listing);
  listing->name = text_field(reading, object, "name");
  listing->symbol = text_field(reading, object, "symbol");
  const char* kind = text_field(reading, object, "kind");
  while (listing->kind < LISTING_RUNTIME && !string_is(listing_kind_names[listing->kind], kind))
    listing->kind++;
  if (listing->kind == LISTING_RUNTIME)
    fault(reading, "kind", "must be spin, segment, constructor or settings");
  listing->hash = hash_field(reading, object, "hash");
  for (int cost = 0; cost < COSTS; cost++) {
    const cJSON* count = cJSON_GetObjectItemCaseSensitive(object, cost_names[cost].key);
    if (count) listing->costs[cost] = count_of(reading, count, cost_names[cost].key);
  }
  return listing;
}

static void read_references(Reading* reading, const cJSON* object, Listing* listing,
                            const Map* all) {
  const cJSON* references = field(reading, object, "references", cJSON_IsArray, "must be an array");
  const cJSON* symbol;
  cJSON_ArrayForEach(symbol, references) {
    Listing* target = cJSON_IsString(symbol) ? map_get(all, plain_text(symbol->valuestring)) : NULL;
    if (target)
      LIST_PUSH(&listing->references, target);
    else
      fault(reading, "references", "must hold symbols of definitions");
  }
}

static void read_definitions(Reading* reading, const cJSON* document, Snapshot* snapshot) {
  const cJSON* definitions =
      field(reading, document, "definitions", cJSON_IsArray, "must be an array");
  const cJSON* object;
  Map by_symbol = {0};
  cJSON_ArrayForEach(object, definitions) {
    reading->place = string_format("definitions[%d].", snapshot->program.count);
    Listing* listing = read_definition(reading, object);
    if (map_get(&by_symbol, listing->symbol)) fault(reading, "symbol", "is that of an earlier one");
    if (reading->error) return;
    map_put(&by_symbol, listing->symbol, listing);
    LIST_PUSH(&snapshot->program, listing);
  }
  int index = 0;
  cJSON_ArrayForEach(object, definitions) {
    reading->place = string_format("definitions[%d].", index);
    read_references(reading, object, snapshot->program.items[index++], &by_symbol);
  }
}

// An object of a few names and their counts.
static const cJSON* short_table(Reading* reading, const cJSON* document, const char* key) {
  enum { MOST_ROWS = 4096 };
  reading->place = "";
  const cJSON* table = field(reading, document, key, cJSON_IsObject, "must be an object");
  if (cJSON_GetArraySize(table) > MOST_ROWS) fault(reading, key, "has too many members");
  reading->place = string_format("%s.", key);
  return reading->error ? NULL : table;
}

static void read_measures(Reading* reading, const cJSON* document, Snapshot* snapshot) {
  const cJSON* counts = short_table(reading, document, "counts");
  for (int cost = 0; cost < COSTS; cost++) {
    const cJSON* count = cJSON_GetObjectItemCaseSensitive(counts, cost_names[cost].key);
    snapshot->costs[cost] = count_of(reading, count, cost_names[cost].key);
  }
  const cJSON *passes = short_table(reading, document, "optimized_with"), *row;
  cJSON_ArrayForEach(row, passes) {
    LIST_PUSH(&snapshot->passes,
              (AppliedPass){plain_text(row->string), count_of(reading, row, row->string)});
  }
  const cJSON* registers = short_table(reading, document, "registers");
  cJSON_ArrayForEach(row, registers) {
    LIST_PUSH(&snapshot->kernels, (CudaKernel){plain_text(row->string),
                                               .registers = count_of(reading, row, row->string)});
  }
  reading->place = "";
  snapshot->gpu_arch = text_field(reading, document, "gpu_arch");
}

static const char* read_document(const cJSON* document, Snapshot* snapshot) {
  Reading reading = {.place = ""};
  if (!string_is(text_field(&reading, document, "document"), "baseline"))
    return "it is JSON, but not a baseline (make one with `bendopt inspect --json`)";
  int schema = count_of(&reading, cJSON_GetObjectItemCaseSensitive(document, "schema"), "schema");
  if (!reading.error && schema != BASELINE_SCHEMA)
    return string_format("its schema is %d, and this bendopt reads %d (make it again with `bendopt "
                         "inspect --json`)",
                         schema, BASELINE_SCHEMA);
  snapshot->runtime_hash = hash_field(&reading, document, "runtime");
  read_measures(&reading, document, snapshot);
  read_definitions(&reading, document, snapshot);
  return reading.error ? string_format("it is not a whole baseline: %s", reading.error) : NULL;
}

bool baseline_is_likely(Text text) {
  const char* start = text_string(&text);
  if (string_starts(start, "\xEF\xBB\xBF")) start += 3;
  start += strspn(start, " \t\r\n");
  return *start == '{' || *start == '[';
}

Snapshot* baseline_read(const char* title, Text text, const char** error) {
  Snapshot* snapshot = NEW(Snapshot);
  snapshot->title = title;
  const char *start = text_string(&text), *end = start;
  json_begin();
  const cJSON* document = cJSON_ParseWithOpts(start, &end, true);
  if (document && end == start + text.length) {
    *error = read_document(document, snapshot);
  } else {
    int line = 1;
    for (const char* at = start; at < end; at++) line += *at == '\n';
    *error = string_format("it is not valid JSON, from line %d", line);
  }
  json_end(NULL);
  return *error ? NULL : snapshot;
}
