#include "report/diff_report.h"
#include "report/json.h"

enum { DIFF_SCHEMA = 1 };

static void add_changes(cJSON* document, const char* key, bool differs, Changes changes) {
  cJSON* part = cJSON_AddObjectToObject(document, key);
  cJSON_AddBoolToObject(part, "differs", differs);
  cJSON* array = cJSON_AddArrayToObject(part, "definitions");
  FOR_EACH(change, changes) {
    cJSON* object = cJSON_CreateObject();
    json_add_text(object, "name", change.name);
    json_add_text(object, "kind", listing_kind_names[(change.new ? change.new : change.old)->kind]);
    json_add_text(object, "change", change_names[change.kind]);
    json_add_text(object, "old_symbol", change.old ? change.old->symbol : NULL);
    json_add_text(object, "new_symbol", change.new ? change.new->symbol : NULL);
    cJSON_AddItemToObject(object, "diff",
                          change.patch ? cJSON_CreateString(change.patch) : cJSON_CreateNull());
    cJSON_AddItemToArray(array, object);
  }
}

static cJSON* measure_json(const Measure* measure) {
  cJSON* object = cJSON_CreateObject();
  json_add_text(object, "name", measure->key);
  json_add_count(object, "old", measure->old);
  json_add_count(object, "new", measure->new);
  cJSON_AddBoolToObject(object, "worse", measure->is_worse);
  return object;
}

static void add_measures(cJSON* document, Measures measures) {
  cJSON* counts = cJSON_AddArrayToObject(document, "counts");
  cJSON_AddArrayToObject(document, "registers");
  cJSON_AddArrayToObject(document, "passes");
  for (int row = 0; row < measures.count; row++) {
    const Measure* measure = &measures.items[row];
    cJSON* object = measure_json(measure);
    cJSON_AddItemToArray(row < COSTS ? counts : cJSON_GetObjectItem(document, measure->flag),
                         object);
    if (row >= COSTS) continue;
    cJSON* parts = cJSON_AddArrayToObject(object, "definitions");
    FOR_EACH(part, measure->parts) cJSON_AddItemToArray(parts, measure_json(&part));
  }
}

const char* diff_format_json(const Comparison* comparison, Strings fail_on) {
  json_begin();
  cJSON* document = cJSON_CreateObject();
  json_add_count(document, "schema", DIFF_SCHEMA);
  json_add_text(document, "document", "diff");
  json_add_text(document, "old", comparison->old->title);
  json_add_text(document, "new", comparison->new->title);
  cJSON_AddBoolToObject(document, "differs", comparison->differs);
  cJSON* failed = cJSON_AddArrayToObject(document, "failed");
  Strings flags = {0};
  Measures worse = comparison_worse(comparison, fail_on);
  FOR_EACH(measure, worse) {
    if (strings_have(flags, measure.flag)) continue;
    LIST_PUSH(&flags, measure.flag);
    cJSON_AddItemToArray(failed, cJSON_CreateString(measure.flag));
  }
  add_measures(document, comparison->measures);
  add_changes(document, "program", comparison->program.count > 0, comparison->program);
  add_changes(document, "runtime", comparison->runtime_differs, comparison->runtime);
  return json_end(document);
}
