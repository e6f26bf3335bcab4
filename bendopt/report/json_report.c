#include "report/json_report.h"

#include <cjson/cJSON.h>

#include "base/arena.h"
#include "report/plain_text.h"

enum { REPORT_SCHEMA = 1 };

static void add_text(cJSON* object, const char* key, const char* text) {
  cJSON_AddItemToObject(object, key,
                        text ? cJSON_CreateString(plain_text(text)) : cJSON_CreateNull());
}

static cJSON* remark_json(Program* program, const Remark* remark) {
  cJSON* object = cJSON_CreateObject();
  int column = 1, line = program_line(program, remark->offset, &column);
  add_text(object, "kind", remark->is_missed ? "missed" : "applied");
  add_text(object, "definition", remark->definition ? remark->definition->title : NULL);
  add_text(object, "symbol", remark->definition ? remark->definition->name : NULL);
  cJSON_AddNumberToObject(object, "line", line);
  cJSON_AddNumberToObject(object, "column", column);
  cJSON_AddNumberToObject(object, "count", remark->count);
  add_text(object, "message", remark->message);
  return object;
}

static cJSON* pass_json(Program* program, const PassResult* result, bool with_times) {
  cJSON* object = cJSON_CreateObject();
  add_text(object, "name", result->pass->name);
  cJSON_AddNumberToObject(object, "applied", result->applied);
  cJSON_AddNumberToObject(object, "missed", result->missed);
  add_text(object, "broken_contract_entry", result->broken_entry);
  if (with_times) cJSON_AddNumberToObject(object, "seconds", result->seconds);
  cJSON* remarks = cJSON_AddArrayToObject(object, "remarks");
  FOR_EACH(remark, result->remarks) {
    cJSON_AddItemToArray(remarks, remark_json(program, &remark));
  }
  return object;
}

static void arena_keeps(void* memory) { (void)memory; }

const char* json_report_format(Program* program, const Outcome* outcome, const char* target,
                               bool with_times) {
  // The arena never returns NULL, so no part of the report can silently go missing.
  cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = arena_alloc, .free_fn = arena_keeps});
  cJSON* report = cJSON_CreateObject();
  cJSON_AddNumberToObject(report, "schema", REPORT_SCHEMA);
  add_text(report, "version", BENDOPT_VERSION);
  add_text(report, "input", program->path);
  add_text(report, "target", target);
  cJSON* passes = cJSON_AddArrayToObject(report, "passes");
  FOR_EACH(result, outcome->results) {
    cJSON_AddItemToArray(passes, pass_json(program, &result, with_times));
  }
  const char* text = string_format("%s\n", cJSON_Print(report));
  cJSON_InitHooks(NULL);
  return text;
}
