// Options, inputs, outputs, remarks and reports.
#include <string.h>

#include "base/arena.h"
#include "cli/request.h"
#include "passes/pipeline.h"
#include "report/plain_text.h"
#include "support/desk.h"
#include "support/support.h"

static Request request_of(const char* line, Strings earlier_passes) {
  Options options = {0};
  Request request = {0};
  cr_assert_null(options_parse(&options, FOR_OPTIMIZE, string_split(line, " ")));
  cr_assert_null(request_make(&request, &options, earlier_passes));
  return request;
}

static const char* passes_of(const char* line) {
  return strings_join(request_of(line, NO_WORDS).passes, ",");
}

Test(cli, chooses_passes_in_the_tables_order) {
  const char* defaults = strings_join(pipeline_default_passes(TARGET_CPU), ",");
  cr_expect_str_eq(passes_of("in.c"), defaults);
  cr_expect_str_eq(passes_of("in.c --passes=default"), defaults);
  cr_expect_str_empty(passes_of("in.c --passes=none"));
  cr_expect_str_eq(passes_of("in.c --passes=strip-masks,hoist-masks,strip-masks"),
                   "hoist-masks,strip-masks");
  cr_expect_str_eq(passes_of("in.c --passes strip-masks --passes=vectorize --skip=strip-masks"),
                   "vectorize");
  cr_expect_null(strstr(passes_of("in.c --skip=vectorize"), "vectorize"));
  test_expect_holds(passes_of("in.c --target=cuda"), "device-heap");
  test_expect_holds(passes_of("in.c --target=vulkan --passes=vectorize"), "vulkan");
}

Test(cli, targets_the_cpu_unless_a_gpu_is_asked_for) {
  cr_expect_eq(request_of("in.c", NO_WORDS).target, TARGET_CPU);
  cr_expect_eq(request_of("in.c --passes=batch-poll", NO_WORDS).target, TARGET_CPU);
  cr_expect_eq(request_of("in.c --passes=device-heap", NO_WORDS).target, TARGET_CUDA);
  cr_expect_eq(request_of("in.c --gpu-arch=sm_90", NO_WORDS).target, TARGET_CUDA);
  cr_expect_eq(request_of("in.c --passes=device-heap,vulkan", NO_WORDS).target, TARGET_VULKAN);
  cr_expect_eq(request_of("in.c", WORDS("device-heap")).target, TARGET_CUDA);
  cr_expect_eq(request_of("in.c --target=cpu", WORDS("device-heap")).target, TARGET_CPU);
}

Test(cli, describes_itself) {
  TestDesk desk = test_desk("dot");
  cr_expect_str_eq(test_desk_ok(desk, "bendopt --version").out, "bendopt " BENDOPT_VERSION "\n");
  const char* help = test_desk_ok(desk, "bendopt --help").out;
  for (const Option* option = option_table; option->help; option++)
    test_expect_holds(help, option->name ? option->name : option->letter);
  Strings lines = string_split(help, "\n");
  FOR_EACH(line, lines) { cr_expect_leq(strlen(line), 80, "too wide: %s", line); }
  const char* verify_help = test_desk_ok(desk, "bendopt verify -h").out;
  test_expect_holds(verify_help, "--time-limit");
  cr_expect_null(strstr(verify_help, "--fail-on"));
  const char* passes = test_desk_ok(desk, "bendopt --list-passes").out;
  for (const Pass* const* pass = pass_table; *pass; pass++)
    test_expect_holds(passes, (*pass)->summary);
}

Test(cli, explains_wrong_arguments) {
  static const char* const cases[][2] = {
      {"", "an input file is missing"},
      {"in.c", "no output"},
      {"in.c in.c -o out.c", "unexpected 'in.c'"},
      {"in.c -o", "-o needs a value"},
      {"in.c -o --remarks", "-o needs a value"},
      {"in.c -o out.c --passes=", "--passes needs a value"},
      {"in.c -o out.c --passes=,", "at least one name"},
      {"in.c -o out.c --passes=vectorise", "did you mean 'vectorize'?"},
      {"in.c -o out.c --skip=strip_masks", "did you mean 'strip-masks'?"},
      {"in.c -o out.c --require=sink", "did you mean 'parallel-sink'?"},
      {"in.c -o out.c --passes=qqqqq", "--list-passes"},
      {"in.c -o out.c --passes=none,vectorize", "--passes=none"},
      {"in.c -o out.c --pases=none", "did you mean '--passes'?"},
      {"in.c -o out.c -remarks", "did you mean '--remarks'?"},
      {"in.c -o out.c --remarks=mised", "did you mean 'missed'?"},
      {"in.c -o out.c --target=metal", "cpu, cuda, vulkan"},
      {"in.c -o out.c --gpu-arch=90", "such as sm_90"},
      {"in.c -o out.c --gpu-arch=sm_90 --target=vulkan", "is for --target=cuda"},
      {"in.c -o out.c --time-passes=1", "takes no value"},
      {"in.c -o out.c --markdown", "another command"},
      {"in.c -o out.js", "not a .js file"},
      {"in.c -o out.c --report=./out.c", "a file of its own"},
      {"in.c -o out.c --report=in.c", "a file of its own"},
      {"verfy in.c", "did you mean 'verify'?"},
      {"-v verify in.c", "must come before"},
      {"verify in.c --threads 1", "after --"},
      {"verify in.c 6 3", "after --"},
      {"verify in.c --time-limit=soon", "number of seconds"},
      {"diff in.c in.c --fail-on=mask", "did you mean 'masks'?"},
  };
  TestDesk desk = test_desk("dot");
  for (int i = 0; i < COUNT_OF(cases); i++)
    test_expect_error(test_desk_run(desk, "bendopt %s", cases[i][0]), cases[i][1]);
  cr_expect_str_eq(test_desk_listing(desk), "in.c");
}

Test(cli, refuses_bad_input_and_keeps_the_old_output) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "echo old >out.c; : >empty.c; mkdir folder.c; echo 'Dear all,' >prose.c;"
                     "echo 'int main(void) { return 0; }' >other.c; head -c 9000 /bin/sh >binary.c;"
                     "head -c $(($(wc -c <in.c) / 2)) in.c >half.c; head -c -40 in.c >most.c");
  Strings names = string_split("missing empty folder prose other binary half most", " ");
  FOR_EACH(name, names) {
    test_expect_error(test_desk_run(desk, "bendopt %s.c -o out.c", name),
                      string_format("%s.c: ", name));
  }
  test_expect_error(test_desk_run(desk, "bendopt other.c -o out.c --passes=none"), "other.c: ");
  test_expect_error(test_desk_run(desk, "bendopt - -o out.c </dev/null"), "<stdin>: ");
  test_expect_error(test_desk_run(desk, "bendopt $'a\\n\\e[31m.c' -o out.c"), "a\\x0a\\x1b[31m.c");
  cr_expect_str_eq(test_desk_read(desk, "out.c"), "old\n");
}

Test(cli, refuses_input_over_the_size_limit) {
  TestDesk desk = test_desk("dot");
  test_expect_error(test_desk_run(desk, "truncate -s 257M big.c; bendopt big.c -o out.c"),
                    "big.c: larger than the limit of 256 MB");
  test_expect_error(test_desk_run(desk, "bendopt - -o out.c </dev/zero"), "limit of 256 MB");
}

// Puts 100,000 of `piece` at the top of a spin, in deep.c.
static void write_deep(TestDesk desk, const char* piece) {
  test_desk_ok(desk,
               "awk '{ print } !done && /^INLINE Term spin_dot.*{$/ { done = 1;"
               " for (i = 0; i < 100000; i++) print \"%s\"; print \"1;\" }' in.c >deep.c",
               piece);
}

Test(cli, refuses_input_over_the_nesting_limit) {
  TestDesk desk = test_desk("dot");
  write_deep(desk, "(");
  test_expect_error(test_desk_run(desk, "bendopt deep.c -o out.c"), "deeper than the limit");
}

Test(cli, survives_what_overflows_the_parsers_stack) {
  TestDesk desk = test_desk("dot");
  write_deep(desk, "(int)");
  // libclang frees nothing after a crash.
  TestOutcome outcome = test_desk_ok(desk, "ASAN_OPTIONS=detect_leaks=0 bendopt deep.c -o out.c"
                                           " --passes=strip-masks --remarks=missed");
  test_expect_holds(outcome.err, "code that bendopt can't read");
  test_desk_ok(desk, "test $(grep -c -x -F '(int)' out.c) = 100000");
}

Test(cli, writes_the_same_bytes_wherever_they_go) {
  TestDesk desk = test_desk("dot");
  TestOutcome plain = test_desk_ok(desk, "bendopt in.c -o out.c");
  cr_expect_str_empty(plain.out);
  cr_expect_str_empty(plain.err);
  test_desk_ok(desk, "! cmp -s in.c out.c");
  test_desk_ok(desk, "cat in.c | bendopt - -o - | cmp - out.c");
  test_desk_ok(desk, "bendopt - <in.c | cmp - out.c");
  test_desk_ok(desk, "bendopt out.c -o again.c && cmp again.c out.c");
  test_desk_ok(desk, "cp in.c 'é b.c' && bendopt 'é b.c' -o 'é b.c' && cmp 'é b.c' out.c");
  test_desk_ok(desk, "cp in.c ./-x.c && bendopt -o dash.c -- -x.c && cmp dash.c out.c");
  test_desk_ok(desk, "bendopt in.c -o copy.c --passes=none && cmp copy.c in.c");
  test_desk_ok(desk, "bendopt out.c -o copy.c --passes=none && cmp copy.c out.c");
}

Test(cli, keeps_the_outputs_mode_and_link) {
  TestDesk desk = test_desk("dot");
  TestOutcome modes =
      test_desk_ok(desk, "umask 022; : >old.c; chmod 640 old.c; ln -s old.c link.c;"
                         "bendopt in.c -o link.c --passes=none &&"
                         "bendopt in.c -o new.c --passes=none &&"
                         "test -L link.c && cmp old.c in.c && stat -c %%a old.c new.c");
  cr_expect_str_eq(modes.out, "640\n644\n");
}

Test(cli, remarks_and_report_agree) {
  TestDesk desk = test_desk("dot");
  const char* remarks =
      test_desk_ok(desk, "bendopt in.c --passes=strip-masks --remarks --report=r.json").err;
  cr_expect_str_eq(test_desk_listing(desk), "in.c r.json");
  const cJSON* report = test_json(test_desk_read(desk, "r.json"));
  cr_expect_eq(cJSON_GetObjectItem(report, "schema")->valueint, 1);
  const cJSON* passes = cJSON_GetObjectItem(report, "passes");
  cr_assert_eq(cJSON_GetArraySize(passes), 1);
  cr_expect_str_eq(cJSON_GetObjectItem(passes->child, "name")->valuestring, "strip-masks");
  Text all = {0}, missed = {0};
  const cJSON* remark;
  cJSON_ArrayForEach(remark, cJSON_GetObjectItem(passes->child, "remarks")) {
    const char* line = string_format("in.c:%d:%d: remark: %s [strip-masks]\n",
                                     cJSON_GetObjectItem(remark, "line")->valueint,
                                     cJSON_GetObjectItem(remark, "column")->valueint,
                                     cJSON_GetObjectItem(remark, "message")->valuestring);
    text_add(&all, line);
    if (string_is(cJSON_GetObjectItem(remark, "kind")->valuestring, "missed"))
      text_add(&missed, line);
  }
  int applied = cJSON_GetObjectItem(passes->child, "applied")->valueint;
  cr_expect_gt(applied, 0);
  cr_expect_eq(applied, test_count(remarks, "\n") - test_count(text_string(&missed), "\n"));
  cr_expect_str_eq(remarks, text_string(&all));
  cr_expect_str_eq(test_desk_ok(desk, "bendopt in.c --passes=strip-masks --remarks=missed").err,
                   text_string(&missed));
  test_desk_ok(desk, "bendopt in.c --passes=strip-masks --report=- | cmp - r.json");
}

Test(cli, times_each_pass) {
  TestOutcome timed =
      test_desk_ok(test_desk("dot"), "bendopt in.c --passes=strip-masks --time-passes --report=-");
  test_expect_holds(timed.err, "%  strip-masks\n");
  test_expect_holds(timed.err, "100.0%  total\n");
  test_expect_holds(timed.out, "\"seconds\"");
}

Test(cli, a_required_pass_must_apply) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "bendopt in.c -o out.c --require=strip-masks");
  test_desk_ok(desk, "bendopt out.c -o out.c --require=strip-masks && echo old >out.c");
  TestOutcome idle = test_desk_run(
      desk, "bendopt in.c -o out.c --passes=leaf-kernel --require=leaf-kernel --report=r.json");
  cr_expect_eq(idle.status, 1);
  test_expect_holds(idle.err, "in.c: required pass leaf-kernel applied nowhere");
  test_expect_holds(test_desk_read(desk, "r.json"), "leaf-kernel");
  TestOutcome absent =
      test_desk_run(desk, "bendopt in.c -o out.c --skip=strip-masks --require=strip-masks");
  cr_expect_eq(absent.status, 1);
  cr_expect_str_eq(test_desk_read(desk, "out.c"), "old\n");
}

Test(cli, warns_once_when_no_pass_can_run) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "sed -i 's/\\bblk_at\\b/blk_cell/g' in.c");
  const char* command = "bendopt in.c -o out.c --passes=hoist-masks,strip-masks,vectorize";
  TestOutcome copied = test_desk_ok(desk, "%s && cmp in.c out.c", command);
  cr_expect_eq(test_count(copied.err, "\n"), 1, "%s", copied.err);
  test_expect_holds(copied.err, "warning: in.c: no pass can run");
  TestOutcome required = test_desk_run(desk, "%s --require=strip-masks", command);
  cr_expect_eq(required.status, 1);
  test_expect_holds(required.err, "contract entry");
}

Test(cli, spells_out_what_is_not_printable) {
  cr_expect_str_eq(plain_text("déjà vu \xf0\x9f\x99\x82"), "déjà vu \xf0\x9f\x99\x82");
  cr_expect_str_eq(plain_text("\x1b[0m\r\x7f"), "\\x1b[0m\\x0d\\x7f");
  cr_expect_str_eq(plain_text("\xc2\x9b \xe9 \xed\xa0\x80 \xe2\x82"),
                   "\\xc2\\x9b \\xe9 \\xed\\xa0\\x80 \\xe2\\x82");
}
