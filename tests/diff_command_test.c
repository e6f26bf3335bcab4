// `bendopt diff` and `bendopt inspect` as a user runs them, and the baselines between the two.
#include <string.h>

#include "base/arena.h"
#include "support/desk.h"
#include "support/runtimes.h"
#include "support/support.h"
#include "toolchain/cuda.h"

static void desk_write(TestDesk desk, const char* name, const char* text) {
  test_write(string_format("%s/%s", desk.folder, name), text);
}

// in.c, and more.c, whose dot product reads through one more mask.
static TestDesk desk_with_an_edit(void) {
  TestDesk desk = test_desk("dot");
  desk_write(desk, "more.c",
             test_replace(test_desk_read(desk, "in.c"), "r5 = _c_1;",
                          "r5 = _c_1 ^ blk_read(e.mem, 0, _at_2, blk_at(_got_y_0, _c_0, 0));"));
  return desk;
}

// The item at a path such as "counts.0.old".
static const cJSON* at(const cJSON* item, const char* path) {
  Strings steps = string_split(path, ".");
  FOR_EACH(step, steps) {
    item = cJSON_IsArray(item) ? cJSON_GetArrayItem(item, *step - '0')
                               : cJSON_GetObjectItem(item, step);
  }
  cr_assert_not_null(item, "no %s", path);
  return item;
}

Test(diff_command, says_nothing_of_equal_files) {
  TestOutcome outcome = test_desk_ok(test_desk("dot"), "bendopt diff in.c - <in.c");
  cr_expect_str_empty(outcome.out);
  cr_expect_str_empty(outcome.err);
}

Test(diff_command, shows_the_definition_and_its_counts) {
  TestDesk desk = desk_with_an_edit();
  TestOutcome outcome = test_desk_run(desk, "bendopt diff in.c more.c");
  cr_expect_eq(outcome.status, 1);
  test_expect_holds(outcome.out,
                    "runtime: no difference\n\nprogram: 1 changed\n\nchanged spin dot\n@@ ");
  test_expect_holds(outcome.out, "     6      7  worse\n  dot ");
  cr_expect_null(strchr(outcome.out, '\033'));
  test_expect_holds(test_desk_run(desk, "bendopt diff in.c more.c --color=always").out,
                    "\n\033[32m+ ");
}

Test(diff_command, fails_only_on_the_counts_asked_for) {
  TestDesk desk = desk_with_an_edit();
  test_desk_ok(
      desk, "bendopt diff in.c more.c --fail-on=polls,allocs,serial-sinks,leaf-kernels,registers");
  test_desk_ok(desk, "bendopt diff more.c in.c --fail-on=masks");
  TestOutcome outcome = test_desk_run(desk, "bendopt diff in.c more.c --fail-on=allocs,masks");
  cr_expect_eq(outcome.status, 1);
  test_expect_holds(outcome.err, "more.c: masks in loops went from 6 to 7\n");
}

Test(diff_command, each_count_has_its_flag) {
  TestDesk desk = test_desk("dot");
  const char* baseline = test_desk_ok(desk, "bendopt inspect in.c --json").out;
  desk_write(desk, "old.json", baseline);
  static const char* const cases[][3] = {
      {"\"polls\":\t0", "\"polls\":\t1", "polls"},
      {"\"serial_sinks\":\t0", "\"serial_sinks\":\t1", "serial-sinks"},
      {"\"allocations\":\t1", "\"allocations\":\t2", "allocs"},
      {"\"count_operations\":\t1", "\"count_operations\":\t2", "allocs"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    desk_write(desk, "new.json", test_replace(baseline, cases[i][0], cases[i][1]));
    cr_expect_eq(
        test_desk_run(desk, "bendopt diff old.json new.json --fail-on=%s", cases[i][2]).status, 1);
    test_desk_ok(desk, "bendopt diff new.json old.json --fail-on=%s", cases[i][2]);
    test_desk_ok(desk, "bendopt diff old.json new.json --fail-on=masks");
  }
  desk_write(desk, "new.json",
             test_replace(baseline, "\"leaf_kernels\":\t0", "\"leaf_kernels\":\t1"));
  test_desk_ok(desk, "bendopt diff old.json new.json --fail-on=leaf-kernels");
  cr_expect_eq(test_desk_run(desk, "bendopt diff new.json old.json --fail-on=leaf-kernels").status,
               1);
}

Test(diff_command, compares_registers_only_for_one_architecture) {
  TestDesk desk = test_desk("dot");
  const char* baseline = test_desk_ok(desk, "bendopt inspect in.c --json").out;
  const char* more = test_replace(baseline, "\"registers\":\t{", "\"registers\":{\"bend_dev\":94");
  desk_write(desk, "old.json", test_replace(more, ":94", ":56"));
  desk_write(desk, "new.json", more);
  desk_write(desk, "other.json", test_replace(more, "sm_90", "sm_80"));
  TestOutcome outcome = test_desk_run(desk, "bendopt diff old.json new.json --fail-on=registers");
  cr_expect_eq(outcome.status, 1);
  test_expect_holds(outcome.err, "registers of bend_dev went from 56 to 94");
  test_expect_holds(test_desk_ok(desk, "bendopt diff old.json other.json --fail-on=registers").err,
                    "registers were not compared");
}

Test(diff_command, has_registers_when_nvrtc_is_there) {
  const char* error = NULL;
  if (!cuda_toolkit(&error)) cr_skip_test("%s", error);
  const cJSON* json =
      test_json(test_desk_ok(test_desk("matmul"), "bendopt diff in.c in.c --json").out);
  cr_expect_gt(at(json, "registers.0.old")->valueint, 0);
  cr_expect_eq(at(json, "registers.0.old")->valueint, at(json, "registers.0.new")->valueint);
}

Test(diff_command, catches_a_pass_that_stops_applying) {
  TestDesk desk = test_desk("dot");
  test_desk_ok(desk, "bendopt in.c -o all.c && bendopt inspect all.c --json >all.json");
  test_desk_ok(desk, "bendopt in.c -o some.c --skip=vectorize");
  test_desk_ok(desk, "bendopt diff all.json all.c");
  TestOutcome outcome = test_desk_run(desk, "bendopt diff all.json some.c --fail-on=passes");
  cr_expect_eq(outcome.status, 1);
  test_expect_holds(outcome.out, "program: no difference");
  test_expect_holds(outcome.err, "places where vectorize applied went from ");
  cr_expect_eq(test_desk_run(desk, "bendopt diff all.json in.c --fail-on=masks").status, 1);
}

Test(diff_command, prints_json) {
  TestOutcome outcome =
      test_desk_run(desk_with_an_edit(), "bendopt diff in.c more.c --json --fail-on=masks");
  const cJSON* json = test_json(outcome.out);
  cr_expect(at(json, "schema")->valueint == 1 && cJSON_IsTrue(at(json, "differs")));
  cr_expect_str_eq(at(json, "failed.0")->valuestring, "masks");
  cr_expect_eq(at(json, "counts.0.new")->valueint, 7);
  cr_expect_str_eq(at(json, "counts.0.definitions.0.name")->valuestring, "dot");
  cr_expect_str_eq(at(json, "program.definitions.0.old_symbol")->valuestring, "spin_dot");
  test_expect_holds(at(json, "program.definitions.0.diff")->valuestring, "\n+ ");
  cr_expect(cJSON_IsFalse(at(json, "runtime.differs")));
}

Test(diff_command, prints_markdown) {
  const char* text = test_desk_run(desk_with_an_edit(), "bendopt diff in.c more.c --markdown").out;
  test_expect_holds(text,
                    "| masks in loops | 6 | 7 | **worse** |\n| in `dot` | 2 | 3 | **worse** |\n");
  test_expect_holds(text, "\nchanged `dot`\n\n```diff\n@@ ");
}

Test(diff_command, a_baseline_stands_in_on_either_side) {
  TestDesk desk = desk_with_an_edit();
  test_desk_ok(desk, "bendopt inspect in.c --json >in.json && bendopt diff in.json in.c");
  cr_expect_lt(strlen(test_desk_read(desk, "in.json")), strlen(test_desk_read(desk, "in.c")) / 8);
  test_expect_holds(test_desk_run(desk, "bendopt diff in.json more.c").out,
                    "program: 1 changed\nchanged spin dot\n");
  test_expect_holds(test_desk_run(desk, "bendopt diff more.c in.json").out,
                    "     7      6  better\n");
  desk_write(desk, "numbered.c", test_read(LIST_LAST(test_stored_forms("dot")).path));
  test_expect_holds(
      test_desk_run(desk, "bendopt diff in.json numbered.c").out,
      "runtime: changed (a baseline holds only its hash)\n\nprogram: no difference\n");
}

Test(diff_command, names_stay_plain_text) {
  TestDesk desk = test_desk("dot");
  const char* baseline = test_desk_ok(desk, "bendopt inspect in.c --json").out;
  const char* odd = "{\"name\":\"\\u001b[2J`<b>|\\n@x\",\"symbol\":\"s\",\"kind\":\"spin\","
                    "\"hash\":\"0123456789abcdef\",\"references\":[],\"masks\":1},";
  desk_write(
      desk, "odd.json",
      test_replace(baseline, "\"definitions\":\t[", string_format("\"definitions\":[%s", odd)));
  test_expect_holds(test_desk_run(desk, "bendopt diff odd.json in.c").out,
                    "removed spin \\x1b[2J`<b>|\\x0a@x\n");
  test_expect_holds(test_desk_run(desk, "bendopt diff odd.json in.c --markdown").out,
                    "| in `` \\x1b[2J`<b>\\x7C\\x0a@x `` | 1 | 0 |");
  const cJSON* json = test_json(test_desk_run(desk, "bendopt diff odd.json in.c --json").out);
  cr_expect_str_eq(at(json, "program.definitions.0.name")->valuestring, "\\x1b[2J`<b>|\\x0a@x");

  desk_write(
      desk, "text.c",
      string_format("%s\nconst char* s = \"\033[2J```\001\";\n", test_desk_read(desk, "in.c")));
  test_expect_holds(test_desk_run(desk, "bendopt diff in.c text.c --markdown").out,
                    "````diff\n@@ -0,0 +1,1 @@\n+const char* s = \"\\x1b[2J```\\x01\";\n````\n");
}

Test(diff_command, refuses_a_baseline_that_is_not_whole) {
  TestDesk desk = test_desk("dot");
  const char* baseline = test_desk_ok(desk, "bendopt inspect in.c --json").out;
  static const char* const cases[][3] = {
      {"\"schema\":\t1", "\"schema\":2", "its schema is 2, and this bendopt reads 1"},
      {"\"baseline\"", "\"diff\"", "it is JSON, but not a baseline"},
      {"\"masks\":\t6", "\"masks\":-1", "counts.masks must be a whole number"},
      {"\"masks\":\t6", "\"masks\":1.5", "counts.masks must be a whole number"},
      {"\"masks\":\t6", "\"masks\":1e400", "counts.masks must be a whole number"},
      {"\"masks\":\t6", "\"mask\":6", "counts.masks is missing"},
      {"\"runtime\":\t\"", "\"runtime\":\"0", "runtime must be 16 hexadecimal digits"},
      {"\"kind\":\"spin\"", "\"kind\":\"loop\"", "definitions[1].kind must be spin"},
      {"\"symbol\":\"spin_dot\"", "\"symbol\":\"spin_noise\"", "symbol is that of an earlier one"},
      {"[\"FID_main\"]", "[\"FID_gone\"]", "definitions[0].references must hold symbols"},
      {"\"definitions\":\t[", "\"definitions\":[7,", "definitions[0].name is missing"},
      {"\"counts\":", "\"counts\"", "it is not valid JSON, from line 4"},
      {"]\n}", "]\n}}", "it is not valid JSON"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    desk_write(desk, "bad.json", test_replace(baseline, cases[i][0], cases[i][1]));
    test_expect_error(test_desk_run(desk, "bendopt diff bad.json in.c"), cases[i][2]);
  }
}

Test(diff_command, refuses_bad_input) {
  TestDesk desk = test_desk("dot");
  desk_write(desk, "other.c", "int main(void) { return 0; }\n");
  test_expect_error(test_desk_run(desk, "bendopt diff in.c gone.c"), "gone.c: No such file");
  test_expect_error(test_desk_run(desk, "bendopt diff in.c other.c"),
                    "other.c: it is not C that Bend emitted");
  test_expect_error(test_desk_run(desk, "bendopt diff - -"), "standard input");
  test_expect_error(test_desk_run(desk, "bendopt diff in.c in.c --json --markdown"), "not both");
  test_expect_error(test_desk_run(desk, "bendopt inspect other.c"),
                    "other.c: it is not C that Bend emitted");
}

Test(inspect, fits_one_screen) {
  TestForms forms = test_forms("dot");
  FOR_EACH(form, forms) {
    const char* text = test_run_bendopt(WORDS("inspect", form.path)).out;
    test_expect_holds(text, form.is_numbered ? "numbered spins" : "named definitions");
    test_expect_holds(text, "11 spins, 17 segments, 5 loops");
    test_expect_holds(text, "      6 masks in loops: ");
    test_expect_holds(text, "  strip-masks    applies to ");
    test_expect_holds(text, "  holds          arrays ");
    cr_expect_leq(test_count(text, "\n"), 40, "%s", text);
  }
}

Test(inspect, says_what_stands_in_the_way) {
  TestDesk desk = test_desk("dot");
  test_expect_holds(test_desk_ok(desk, "bendopt inspect in.c").out, " missed: ");
  desk_write(desk, "new.c",
             test_prepend(test_desk_read(desk, "in.c"), VIEW_HOST, "blk_at", "$1 += 1;"));
  const char* text = test_desk_ok(desk, "bendopt inspect new.c").out;
  test_expect_holds(text, "FAILS          arrays: ");
  test_expect_holds(text, "expected that blk_at takes the index modulo");
  test_expect_holds(text, "strip-masks    can't run: it needs the entry arrays\n");
  test_expect_holds(test_desk_ok(desk, "bendopt inspect in.c --passes=none").out, "not asked for");
}
