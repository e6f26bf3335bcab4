#include "support/gpu.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/files.h"

const char* test_mock_toolkit(void) {
  const char* build = getenv("BUILD");
  return test_absolute(string_format("%s/mock-cuda", build ? build : "build"));
}

const char* test_mock_build(const char* path) {
  const char* toolkit = test_mock_toolkit();
  const char* built =
      test_build(path, WORDS("-O1", "-DBEND_CUDA=1", "-I", string_format("%s/include", toolkit),
                             "-L", string_format("%s/lib64", toolkit), "-lcuda", "-lnvrtc",
                             string_format("-Wl,-rpath,%s/lib64", toolkit)));
  const char* binary = string_format("%s/program", test_folder());
  const char* device_program = string_format("%s.gpu", binary);
  const char* key = string_format("%s\n%s\n%s", built, test_read("tests/mock-cuda/nvrtc.c"),
                                  test_read("tests/mock-cuda/include/mock_device.hpp"));
  const char* kept = test_cache_path(key, "program.gpu");
  test_run_ok(WORDS("cp", built, binary));
  if (!test_exists(kept)) {
    test_run_ok(WORDS(binary, "+RTS", "--gpu-build"));
    test_keep(device_program, kept);
  }
  test_run_ok(WORDS("cp", kept, device_program));
  return binary;
}

static long number_after(const char* line, const char* words) {
  const char* at = strstr(line, words);
  cr_assert(at, "no `%s` in `%s`", words, line);
  return strtol(at + strlen(words), NULL, 10);
}

static void read_messages(TestMockRun* run) {
  Text own = {0};
  Strings lines = string_split(run->outcome.err, "\n");
  FOR_EACH(line, lines) {
    if (string_starts(line, "bendopt: ")) {
      run->turns = number_after(line, "bendopt: ");
      run->faults = number_after(line, " ms, ");
      run->bytes_up = number_after(line, " faults, ");
      run->bytes_down = number_after(line, " up, ");
    } else if (!string_starts(line, "bend: compiling the GPU program")) {
      text_printf(&own, "%s\n", line);
    }
  }
  run->outcome.err = text_string(&own);
}

TestMockRun test_mock_run(TestForm form, const char* binary, Strings runtime_flags,
                          const char* arguments, Strings settings) {
  const char* log = test_temporary("driver.log", "");
  Strings environment =
      WORDS("BENDOPT_GPU_TRAFFIC=1", "BENDOPT_GPU_LANES", string_format("MOCK_CUDA_LOG=%s", log));
  TestMockRun run = {0};
  run.outcome = test_run_with(test_command(form, binary, runtime_flags, arguments),
                              (TestSetting){.environment = test_concat(environment, settings)});
  run.log = test_read(log);
  read_messages(&run);
  return run;
}

TestMockRun test_mock_compare(TestForm form, const char* binary, Strings runs, Strings settings) {
  const char* original = test_build(form.path, NO_WORDS);
  TestMockRun run = {0};
  FOR_EACH(arguments, runs) {
    const char* label = string_format("%s on the mock, `%s`", form.label, arguments);
    run = test_mock_run(form, binary, WORDS("--threads", "4"), arguments, settings);
    test_expect_same(test_run_threads(form, original, 1, arguments), run.outcome, label);
    cr_expect(strstr(run.log, "launch "), "%s launched nothing", label);
  }
  return run;
}
