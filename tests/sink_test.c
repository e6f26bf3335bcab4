// parallel-sink: the same output and the same live heap, whoever frees what.
#include "base/arena.h"
#include "support/gpu.h"
#include "support/ledger.h"
#include "support/support.h"

static const char PASS[] = "parallel-sink";

// Forks early, again from draining tasks, and tidies each time, so that small runs take every path.
static const char EAGER[] = "#define BENDOPT_SINK_BUDGET 5u\n#define BENDOPT_SINK_WORTH 24u\n"
                            "#define BENDOPT_SINK_GRAIN 3u\n#define BENDOPT_SINK_QUOTA 9u\n"
                            "#define BENDOPT_SINK_TIDY_EVERY 0u\n";

typedef struct {
  const char* name;
  const char* forks; // for each case, whether a large value makes sink tasks: y, n, or ? if it may
} Fixture;

static const Fixture shapes = {"sink_shapes", "yyyyn???y"};
static const Fixture owners = {"sink_owners", "yyyyyynyy"};
static const Fixture places = {"sink_places", "yyyyy?yy"};

static const char* optimized(TestForm form, const char* passes) {
  TestOptimized result = test_optimize(form.path, passes);
  cr_assert(test_applied(result, PASS) > 0 && test_missed(result, PASS) == 0, "%s: %s", form.label,
            result.remarks);
  return result.path;
}

static const char* build_with_ledger(const char* path, const char* macros) {
  return test_build(test_with_ledger(path, macros), WORDS("-O1"));
}

static TestLedger run(TestForm form, const char* binary, int threads, const char* arguments) {
  return test_read_ledger(test_run_threads(form, binary, threads, arguments),
                          string_format("%s, `%s`", form.label, arguments));
}

static void expect_same_heap(TestLedger before, TestLedger after, const char* label) {
  cr_expect(string_is(before.out, after.out), "%s: %s, then %s", label, before.out, after.out);
  cr_expect(string_is(before.live_words, after.live_words), "%s: live words were %s, and are %s",
            label, before.live_words, after.live_words);
}

static void expect_forks(TestLedger ledger, char forks, const char* label) {
  cr_expect(forks == '?' || (ledger.sink_tasks > 0) == (forks == 'y'), "%s: %ld sink tasks", label,
            ledger.sink_tasks);
}

static void check_on_threads(Fixture fixture) {
  TestForms forms = test_forms(fixture.name);
  FOR_EACH(form, forms) {
    const char* original = build_with_ledger(form.path, "");
    const char* eager = build_with_ledger(optimized(form, PASS), EAGER);
    for (int which = 0; fixture.forks[which]; which++) {
      for (int size = 0; size <= 12; size += 4) {
        const char* arguments = string_format("%d %d", size, which);
        const char* label = string_format("%s, `%s`", form.label, arguments);
        TestLedger before = run(form, original, 1, arguments);
        TestLedger alone = run(form, eager, 1, arguments);
        TestLedger shared = run(form, eager, 4, arguments);
        expect_same_heap(before, alone, label);
        expect_same_heap(before, shared, label);
        expect_forks(alone, 'n', label);
        if (size == 12) expect_forks(shared, fixture.forks[which], label);
      }
    }
  }
}

Test(sink, frees_every_shape_once) { check_on_threads(shapes); }
Test(sink, frees_shared_subtrees_arrays_and_closures_once) { check_on_threads(owners); }
Test(sink, resumes_wherever_the_sink_stands) { check_on_threads(places); }

Test(sink, only_large_values_make_tasks) {
  TestForms forms = test_forms(shapes.name);
  FOR_EACH(form, forms) {
    const char* original = build_with_ledger(form.path, "");
    const char* changed = build_with_ledger(optimized(form, PASS), "");
    static const struct {
      const char* arguments;
      char forks;
    } runs[] = {
        {"0 0", 'n'},  {"12 0", 'n'}, {"12 1", 'n'}, {"12 2", 'n'}, {"18 0", 'y'}, {"18 1", 'y'},
        {"18 2", 'y'}, {"18 8", 'y'}, {"20 4", 'n'}, {"20 5", '?'}, {"20 6", '?'}, {"20 7", '?'},
    };
    for (int i = 0; i < COUNT_OF(runs); i++) {
      const char* label = string_format("%s, `%s`", form.label, runs[i].arguments);
      TestLedger after = run(form, changed, 2, runs[i].arguments);
      expect_same_heap(run(form, original, 1, runs[i].arguments), after, label);
      expect_forks(after, runs[i].forks, label);
    }
  }
}

static void expect_few_pages(TestLedger after, TestLedger before, const char* label) {
  cr_expect(10 * after.pages <= 11 * before.pages, "%s: %ld pages against %ld", label, after.pages,
            before.pages);
}

static const char* build_with_page_count(const char* path) {
  return test_build(test_with_ledger(path, "#define LEDGER_PAGES_ONLY\n"), NO_WORDS);
}

// Each thread keeps some free nodes to itself, so the tree must be large beside those.
Test(sink, high_water_mark_is_flat_over_200_rounds) {
  TestForms forms = test_forms("tree_drop");
  TestForm form = LIST_LAST(forms);
  const char* changed = build_with_page_count(optimized(form, PASS));
  TestLedger late = run(form, changed, 2, "20 200");
  expect_forks(late, 'y', form.label);
  expect_few_pages(late, run(form, changed, 2, "20 2"), form.label);
  expect_few_pages(late, run(form, build_with_page_count(form.path), 2, "20 4"), form.label);
}

Test(sink, a_join_frees_before_it_goes_on_into_a_call) {
  TestForm form = test_form(places.name);
  TestLedger after = run(form, build_with_ledger(optimized(form, PASS), EAGER), 2, "17 2");
  expect_forks(after, 'y', form.label);
  expect_few_pages(after, run(form, build_with_ledger(form.path, ""), 2, "17 2"), form.label);
}

// When a grow is slow, Bend's scheduler reads ring positions plainly that other threads are
// storing.
static const char IGNORE_RINGS[] = "const char* __tsan_default_suppressions(void) {\n"
                                   "  return \"race_top:row_grow\\nrace_top:monk_step\\n\";\n}\n";

Test(sink, has_no_data_race) {
  const Fixture fixtures[] = {shapes, owners, places};
  for (int i = 0; i < COUNT_OF(fixtures); i++) {
    TestForms forms = test_forms(fixtures[i].name);
    FOR_EACH(form, forms) {
      const char* text =
          string_format("%s%s%s", EAGER, test_read(optimized(form, PASS)), IGNORE_RINGS);
      const char* checked =
          test_build(test_temporary("eager.c", text), WORDS("-O1", "-fsanitize=thread"));
      const char* original = test_build(form.path, WORDS("-O1"));
      for (int which = 0; fixtures[i].forks[which]; which++) {
        const char* arguments = string_format("10 %d", which);
        test_expect_same(test_run_threads(form, original, 1, arguments),
                         test_run_threads(form, checked, 4, arguments), form.label);
      }
    }
  }
}

Test(sink, leaves_programs_alone_that_free_nothing_after_a_fork) {
  Strings fixtures = WORDS("tree_owned", "dot", "empty_bang", "orbit");
  FOR_EACH(fixture, fixtures) {
    TestForms forms = test_forms(fixture);
    FOR_EACH(form, forms) {
      cr_expect(string_is(test_read(test_optimize(form.path, PASS).path), test_read(form.path)),
                "%s", form.label);
    }
  }
}

Test(sink, works_beside_the_other_passes_and_builds_with_older_clang) {
  TestForms forms = test_forms("tree_drop");
  FOR_EACH(form, forms) {
    TestOptimized result = test_compare(form, NULL, WORDS("6 3", "18 2"));
    cr_expect(test_applied(result, PASS) == 1, "%s: %s", form.label, result.remarks);
    if (!test_which("clang-14")) continue;
    const char* older = test_build_by("clang-14", result.path, NO_WORDS);
    test_expect_same(test_run_threads(form, test_build(form.path, NO_WORDS), 2, "18 2"),
                     test_run_threads(form, older, 2, "18 2"), form.label);
  }
}

// Bend emits nothing like these today, so they are made by changing tree_drop's join.
static TestOptimized optimize_with_join(const char* old, const char* replacement) {
  TestForms forms = test_stored_forms("tree_drop");
  const char* text = test_replace(test_read(forms.items[0].path), old, replacement);
  return test_optimize(test_temporary("odd.c", text), PASS);
}

Test(sink, says_why_it_leaves_a_sink) {
  static const char* const cases[][2] = {
      {"r1 = 0; term_sink(e, _h_3);", "half set up"},
      {"term_sink(e, _h_3); r1 = STK(0);", "the stack is read"},
      {"u64* heap = e.mem; term_sink(e, _h_3); r1 = heap[0];", "heap can't be kept"},
      {"Term many[300]; term_sink(e, _h_3); r1 = many[0];", "302 words are in use"},
  };
  for (int i = 0; i < COUNT_OF(cases); i++) {
    TestOptimized result = optimize_with_join("term_sink(e, _h_3);", cases[i][0]);
    cr_expect(test_applied(result, PASS) == 0 && test_remarked(result, PASS, cases[i][1]), "%s: %s",
              cases[i][0], result.remarks);
  }
}

Test(sink, ignores_scalars) {
  TestOptimized result = optimize_with_join("term_sink(e, _h_3);", "term_sink(e, _h_3 != 0);");
  cr_expect(test_applied(result, PASS) == 0 && test_missed(result, PASS) == 0, "%s",
            result.remarks);
}

static const char* build_for_mock(TestForm form, const char* passes, const char* macros) {
  TestOptimized result =
      test_optimize_with(form.path, WORDS("--target=cuda", string_format("--passes=%s", passes)));
  return test_mock_build(test_with_ledger(result.path, macros));
}

static TestLedger run_on_mock(TestForm form, const char* binary, const char* arguments) {
  return test_read_ledger(test_mock_run(form, binary, NO_WORDS, arguments, NO_WORDS).outcome,
                          string_format("%s, `%s`", form.label, arguments));
}

// A sink on the host is one more `!`, so there only the last count can be compared.
static void check_on_mock(Fixture fixture, int case_on_host) {
  TestForms forms = test_forms(fixture.name);
  FOR_EACH(form, forms) {
    const char* original = build_for_mock(form, "device-heap", "");
    const char* eager = build_for_mock(form, "device-heap,parallel-sink", EAGER);
    for (int which = 0; fixture.forks[which]; which++) {
      const char* arguments = string_format("12 %d", which);
      const char* label = string_format("%s on the mock, `%s`", form.label, arguments);
      TestLedger before = run_on_mock(form, original, arguments);
      TestLedger after = run_on_mock(form, eager, arguments);
      cr_expect(before.last_live_words == after.last_live_words, "%s", label);
      if (which == case_on_host) after.live_words = before.live_words;
      expect_same_heap(before, after, label);
      expect_forks(after, fixture.forks[which], label);
    }
  }
}

Test(sink, gpu_frees_every_shape_within_the_bang) { check_on_mock(shapes, -1); }
Test(sink, gpu_frees_shared_subtrees_arrays_and_closures) { check_on_mock(owners, -1); }
Test(sink, gpu_resumes_wherever_the_sink_stands) { check_on_mock(places, 7); }

static int launches(TestForm form, const char* binary, const char* arguments) {
  return test_count(test_mock_run(form, binary, NO_WORDS, arguments, NO_WORDS).log, "launch ");
}

Test(sink, gpu_launches_nothing_more_for_a_small_tree) {
  TestForms forms = test_forms("tree_drop");
  FOR_EACH(form, forms) {
    const char* original = build_for_mock(form, "device-heap", "");
    const char* changed = build_for_mock(form, "device-heap,parallel-sink", "");
    cr_expect(launches(form, original, "8 2") == launches(form, changed, "8 2"), "%s", form.label);
    expect_forks(run_on_mock(form, changed, "8 2"), 'n', form.label);
    TestLedger large = run_on_mock(form, changed, "13 2");
    expect_forks(large, 'y', form.label);
    expect_same_heap(run_on_mock(form, original, "13 2"), large, form.label);
  }
}

// Tidying allocates every free node and frees it again. Only a runtime with a bank gets it.
Test(sink, gpu_tidying_loses_no_free_node) {
  TestForms forms = test_real_forms("tree_drop");
  if (!forms.count) cr_skip_test("no Bend: the test runtime has no bank to tidy");
  FOR_EACH(form, forms) {
    const char* passes = "device-heap,parallel-sink";
    const char* never = build_for_mock(form, passes, "#define BENDOPT_SINK_TIDY_EVERY 9999u\n");
    const char* always = build_for_mock(form, passes, "#define BENDOPT_SINK_TIDY_EVERY 0u\n");
    TestLedger plain = run_on_mock(form, never, "14 5"), tidy = run_on_mock(form, always, "14 5");
    expect_same_heap(plain, tidy, form.label);
    cr_expect(tidy.sink_tasks > 2 * plain.sink_tasks, "%s was not tidied", form.label);
  }
}
