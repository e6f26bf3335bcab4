#include "report/baseline.h"

#include <inttypes.h>

#include "compare/costs.h"
#include "report/json.h"

static void add_hash(cJSON* object, const char* key, uint64_t hash) {
  json_add_text(object, key, string_format("%016" PRIx64, hash));
}

static cJSON* definition_json(const Listing* listing) {
  cJSON* object = cJSON_CreateObject();
  json_add_text(object, "name", listing->name);
  json_add_text(object, "symbol", listing->symbol);
  json_add_text(object, "kind", listing_kind_names[listing->kind]);
  add_hash(object, "hash", listing->hash);
  cJSON* references = cJSON_AddArrayToObject(object, "references");
  FOR_EACH(target, listing->references) {
    cJSON_AddItemToArray(references, cJSON_CreateString(target->symbol));
  }
  for (int cost = 0; cost < COSTS; cost++)
    if (listing->costs[cost]) json_add_count(object, cost_names[cost].key, listing->costs[cost]);
  return object;
}

static void add_measures(cJSON* document, const Snapshot* snapshot) {
  cJSON* counts = cJSON_AddObjectToObject(document, "counts");
  for (int cost = 0; cost < COSTS; cost++)
    json_add_count(counts, cost_names[cost].key, snapshot->costs[cost]);
  cJSON* passes = cJSON_AddObjectToObject(document, "optimized_with");
  FOR_EACH(pass, snapshot->passes) json_add_count(passes, pass.name, pass.places);
  json_add_text(document, "gpu_arch", snapshot->gpu_arch);
  cJSON* registers = cJSON_AddObjectToObject(document, "registers");
  FOR_EACH(kernel, snapshot->kernels) json_add_count(registers, kernel.name, kernel.registers);
}

static void add_prospects(cJSON* document, const Outcome* outcome, const char* target) {
  cJSON* contract = cJSON_AddObjectToObject(document, "contract");
  Strings entries = contract_entries();
  FOR_EACH(entry, entries) {
    cJSON_AddBoolToObject(contract, entry, !contract_failure(outcome->contract, entry));
  }
  json_add_text(document, "target", target);
  cJSON* passes = cJSON_AddArrayToObject(document, "passes");
  FOR_EACH(result, outcome->results) {
    cJSON* pass = cJSON_CreateObject();
    json_add_text(pass, "name", result.pass->name);
    json_add_count(pass, "applied", result.applied);
    json_add_count(pass, "missed", result.missed);
    json_add_line(passes, pass);
  }
}

const char* baseline_format(const Snapshot* snapshot, const Outcome* outcome, const char* target) {
  json_begin();
  cJSON* document = cJSON_CreateObject();
  json_add_count(document, "schema", BASELINE_SCHEMA);
  json_add_text(document, "document", "baseline");
  add_measures(document, snapshot);
  add_prospects(document, outcome, target);
  add_hash(document, "runtime", snapshot->runtime_hash);
  cJSON* definitions = cJSON_AddArrayToObject(document, "definitions");
  FOR_EACH(listing, snapshot->program) json_add_line(definitions, definition_json(listing));
  return json_end(document);
}
