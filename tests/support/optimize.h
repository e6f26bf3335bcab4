// Runs the bendopt under test and reads its report.
#pragma once

#include <cjson/cJSON.h>

#include "support/process.h"

const char* test_bendopt(void); // its absolute path
TestOutcome test_run_bendopt(Strings arguments);

typedef struct {
  const char* path;    // the C file that it wrote
  const cJSON* report; // from --report; never free it
  const char* remarks; // from --remarks
} TestOptimized;

// Fails the test unless bendopt exits with 0. `passes` is "a,b", or NULL for the default ones.
TestOptimized test_optimize(const char* path, const char* passes);
TestOptimized test_optimize_with(const char* path, Strings flags);

// A pass's counts in the report; 0 if it did not run.
int test_applied(TestOptimized optimized, const char* pass);
int test_missed(TestOptimized optimized, const char* pass);

// Whether the report says that `pass` changed this definition, named as remarks name it.
bool test_applied_to(TestOptimized optimized, const char* pass, const char* definition);

// Whether some remark of `pass` holds `part`, such as the name of a definition.
bool test_remarked(TestOptimized optimized, const char* pass, const char* part);

// Fails the test unless `text` is JSON. The result lives as long as the test.
const cJSON* test_json(const char* text);
