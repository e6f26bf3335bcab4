#include "report/json_report.h"

#include "report/json.h"

enum { REPORT_SCHEMA = 1 };

static cJSON* remark_json(Program* program, const Remark* remark) {
  cJSON* object = cJSON_CreateObject();
  int column = 1, line = program_line(program, remark->offset, &column);
  json_add_text(object, "kind", remark->is_missed ? "missed" : "applied");
  json_add_text(object, "definition", remark->definition ? remark->definition->title : NULL);
  json_add_text(object, "symbol", remark->definition ? remark->definition->name : NULL);
  cJSON_AddNumberToObject(object, "line", line);
  cJSON_AddNumberToObject(object, "column", column);
  cJSON_AddNumberToObject(object, "count", remark->count);
  json_add_text(object, "message", remark->message);
  return object;
}

static cJSON* pass_json(Program* program, const PassResult* result, bool with_times) {
  cJSON* object = cJSON_CreateObject();
  json_add_text(object, "name", result->pass->name);
  cJSON_AddNumberToObject(object, "applied", result->applied);
  cJSON_AddNumberToObject(object, "missed", result->missed);
  json_add_text(object, "broken_contract_entry", result->broken_entry);
  if (with_times) cJSON_AddNumberToObject(object, "seconds", result->seconds);
  cJSON* remarks = cJSON_AddArrayToObject(object, "remarks");
  FOR_EACH(remark, result->remarks) {
    cJSON_AddItemToArray(remarks, remark_json(program, &remark));
  }
  return object;
}

const char* json_report_format(Program* program, const Outcome* outcome, const char* target,
                               bool with_times) {
  json_begin();
  cJSON* report = cJSON_CreateObject();
  cJSON_AddNumberToObject(report, "schema", REPORT_SCHEMA);
  json_add_text(report, "version", BENDOPT_VERSION);
  json_add_text(report, "input", program->path);
  json_add_text(report, "target", target);
  cJSON* passes = cJSON_AddArrayToObject(report, "passes");
  FOR_EACH(result, outcome->results) {
    cJSON_AddItemToArray(passes, pass_json(program, &result, with_times));
  }
  return json_end(report);
}
