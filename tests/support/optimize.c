#include "support/optimize.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/files.h"

const char* test_bendopt(void) {
  const char* path = getenv("BENDOPT");
  return test_absolute(path ? path : "build/bendopt");
}

TestOutcome test_run_bendopt(Strings arguments) {
  return test_run(test_concat(WORDS(test_bendopt()), arguments));
}

const cJSON* test_json(const char* text) {
  static LIST(cJSON*) parsed; // keeps them reachable, for the leak checker
  cJSON* json = cJSON_Parse(text);
  cr_assert(json, "not JSON: %.500s", text);
  LIST_PUSH(&parsed, json);
  return json;
}

TestOptimized test_optimize_with(const char* path, Strings flags) {
  const char* folder = test_folder();
  const char* output = string_format("%s/optimized.c", folder);
  const char* report = string_format("%s/report.json", folder);
  Strings command =
      WORDS(test_bendopt(), path, "-o", output, "--remarks", string_format("--report=%s", report));
  TestOutcome outcome = test_run_ok(test_concat(command, flags));
  return (TestOptimized){output, test_json(test_read(report)), outcome.err};
}

TestOptimized test_optimize(const char* path, const char* passes) {
  return test_optimize_with(path, passes ? WORDS(string_format("--passes=%s", passes)) : NO_WORDS);
}

static bool field_is(const cJSON* object, const char* field, const char* value) {
  return string_is(cJSON_GetStringValue(cJSON_GetObjectItem(object, field)), value);
}

static const cJSON* pass_field(TestOptimized optimized, const char* pass, const char* field) {
  const cJSON* row = NULL;
  cJSON_ArrayForEach(row, cJSON_GetObjectItem(optimized.report, "passes")) {
    if (field_is(row, "name", pass)) return cJSON_GetObjectItem(row, field);
  }
  return NULL;
}

int test_applied(TestOptimized optimized, const char* pass) {
  const cJSON* count = pass_field(optimized, pass, "applied");
  return count ? count->valueint : 0;
}

int test_missed(TestOptimized optimized, const char* pass) {
  const cJSON* count = pass_field(optimized, pass, "missed");
  return count ? count->valueint : 0;
}

bool test_applied_to(TestOptimized optimized, const char* pass, const char* definition) {
  const cJSON* remarks = pass_field(optimized, pass, "remarks");
  const cJSON* remark = NULL;
  cJSON_ArrayForEach(remark, remarks) {
    if (field_is(remark, "kind", "applied") && field_is(remark, "definition", definition))
      return true;
  }
  return false;
}

bool test_remarked(TestOptimized optimized, const char* pass, const char* part) {
  const char* tag = string_format("[%s]", pass);
  Strings lines = string_split(optimized.remarks, "\n");
  FOR_EACH(line, lines) {
    const char* remark = strstr(line, ": "); // past the path, which holds the fixture's name
    if (remark && strstr(remark, tag) && strstr(remark, part)) return true;
  }
  return false;
}
