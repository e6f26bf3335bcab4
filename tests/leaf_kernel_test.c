// leaf-kernel and spread on the mock driver: the CPU's results, from the kernels that should run.

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "support/gpu.h"
#include "support/support.h"

static const char PASSES[] = "device-heap,leaf-kernel,spread";

typedef struct {
  TestForm form;
  TestOptimized optimized;
  const char* binary;
} Built;
typedef LIST(Built) Builds;

static Builds builds_of(const char* fixture, const char* passes) {
  Builds builds = {0};
  TestForms forms = test_forms(fixture);
  FOR_EACH(form, forms) {
    TestOptimized optimized = passes ? test_optimize(form.path, passes)
                                     : test_optimize_with(form.path, WORDS("--target=cuda"));
    LIST_PUSH(&builds, (Built){form, optimized, test_mock_build(optimized.path)});
  }
  return builds;
}

static TestMockRun compare(Built built, Strings runs) {
  return test_mock_compare(built.form, built.binary, runs, NO_WORDS);
}

// Bend 2.0.36 writes the names of defs in capitals.
static int launches(TestMockRun run, const char* kernel) {
  const char* line = string_format("launch %s", kernel);
  int count = 0;
  for (const char* at = strcasestr(run.log, line); at; at = strcasestr(at + 1, line)) count++;
  return count;
}

static void expect_launches(Built built, TestMockRun run, const char* kernel, int count) {
  cr_expect_eq(launches(run, kernel), count, "%s: %d launches of %s, not %d", built.form.label,
               launches(run, kernel), kernel, count);
}

static void expect_remark(Built built, const char* part) {
  cr_expect(strcasestr(built.optimized.remarks, part), "%s: no `%s` in\n%s", built.form.label, part,
            built.optimized.remarks);
}

Test(leaf_kernel, joins_run_in_the_trees_order_at_every_depth) {
  Builds builds = builds_of("kernel_joins", PASSES);
  FOR_EACH(built, builds) {
    cr_expect_eq(test_applied(built.optimized, "leaf-kernel"), 4, "%s", built.optimized.remarks);
    TestMockRun run = compare(built, WORDS("0 1", "1 2", "2 3", "7 4", "10 5", "17 6"));
    expect_launches(built, run, "bend_dev", 0);
    expect_launches(built, run, "bendopt_tree_tally_leaves 256 128", 1); // 4 leaves a thread
    expect_launches(built, run, "bendopt_tree_tally_joins", 2);
    expect_launches(built, run, "bendopt_tree_thirds_leaves 81 81", 1);
    cr_expect_eq(run.turns, 0, "trees of scalars need no heap");
    test_mock_compare(built.form, built.binary, WORDS("11 1"), WORDS("MOCK_CUDA_REVERSE=1"));
  }
}

Test(leaf_kernel, the_grid_follows_the_card_and_not_the_leaves) {
  Builds builds = builds_of("empty_bang", PASSES);
  FOR_EACH(built, builds) {
    TestMockRun deep = compare(built, WORDS("22 1")), shallow = compare(built, WORDS("15 1"));
    cr_expect_str_eq(deep.log, shallow.log, "the same launches and allocations for both depths");
    Strings card = WORDS("MOCK_CUDA_MULTIPROCESSORS=16");
    expect_launches(built, test_mock_compare(built.form, built.binary, WORDS("18 1"), card),
                    "bendopt_tree_spread_leaves 1024 128", 1);
    expect_launches(built, test_mock_compare(built.form, built.binary, WORDS("6 1"), card),
                    "bendopt_tree_spread_leaves 16 4", 1);
  }
}

Test(leaf_kernel, trees_are_found_behind_wrappers_in_sequence_and_in_loops) {
  Builds builds = builds_of("kernel_wrappers", PASSES);
  FOR_EACH(built, builds) {
    TestMockRun run = compare(built, WORDS("0 2", "9 1", "4 3"));
    expect_launches(built, run, "bendopt_tree_first_leaves", 3);
    expect_launches(built, run, "bendopt_tree_second_leaves", 3);
    cr_expect_gt(launches(run, "bend_dev"), 0, "the other forks run on Bend's kernel");
    expect_remark(built, "lopsided: fork tree left to Bend's kernel: no argument counts down");
  }
}

Test(leaf_kernel, only_a_call_with_a_bang_is_launched) {
  Builds builds = builds_of("kernel_bare", PASSES);
  FOR_EACH(built, builds) {
    TestMockRun run = compare(built, WORDS(""));
    expect_launches(built, run, "bendopt_tree_count_leaves", 1);
    expect_launches(built, run, "bend_dev", 0);
  }
}

Test(leaf_kernel, a_tree_of_trees_is_one_kernel) {
  Builds builds = builds_of("kernel_nested", PASSES);
  FOR_EACH(built, builds) {
    TestMockRun run = compare(built, WORDS("0 0", "0 3", "3 0", "2 3", "8 8"));
    expect_launches(built, run, "bendopt_tree_rows_leaves", 1);
    expect_launches(built, run, "bendopt_spread_paint_steps", 1);
    expect_launches(built, run, "bend_dev", 0);
    cr_expect_eq(test_missed(built.optimized, "leaf-kernel"), 0, "%s", built.optimized.remarks);
  }
}

Test(leaf_kernel, leaves_and_joins_may_allocate) {
  Builds builds = builds_of("kernel_heap", PASSES);
  FOR_EACH(built, builds) {
    TestMockRun run = compare(built, WORDS("0 2", "5 3", "15 2"));
    expect_launches(built, run, "bendopt_tree_scratch_leaves", 2);
    expect_launches(built, run, "bendopt_tree_grow_leaves", 2);
    expect_launches(built, run, "bendopt_pack_banks", 4);
    expect_launches(built, run, "bend_dev", 0);
  }
}

static long pages_used(TestForm form, const char* binary, const char* arguments) {
  TestOutcome outcome = test_mock_run(form, binary, NO_WORDS, arguments, NO_WORDS).outcome;
  cr_assert(outcome.status == 0 && string_starts(outcome.err, "pages "), "%s", outcome.err);
  return strtol(outcome.err + strlen("pages "), NULL, 10);
}

// A count that ends too low changes the hash, and one that ends too high leaks an array a round.
Test(leaf_kernel, counts_of_shared_arrays_end_right) {
  enum { ARRAY_PAGES = 256 };
  static const char PROBE[] =
      "#if !DEVICE\n"
      "__attribute__((destructor)) static void print_pages(void) {\n"
      "  if (CORPUS) fprintf(stderr, \"pages %u\\n\", (u32)CORPUS[H_BUMP]);\n"
      "}\n#endif\n";
  Builds builds = builds_of("kernel_shared", PASSES);
  FOR_EACH(built, builds) {
    TestMockRun run = compare(built, WORDS("0 3", "1 3", "9 3"));
    expect_launches(built, run, "bend_dev", 0);
    expect_launches(built, run, "bendopt_pack_banks", 3); // only `claim` touches a count
    cr_expect_eq(test_count(built.optimized.remarks, "1 shared value lent"), 3);
    const char* probed = string_format("%s%s", test_read(built.optimized.path), PROBE);
    const char* binary = test_mock_build(test_temporary("probed.c", probed));
    for (int depth = 0; depth <= 3; depth += 3) {
      long few = pages_used(built.form, binary, string_format("%d 4", depth));
      long many = pages_used(built.form, binary, string_format("%d 24", depth));
      cr_expect(few >= ARRAY_PAGES && many < few + ARRAY_PAGES, "%s: %ld pages, then %ld",
                built.form.label, few, many);
    }
  }
}

static void expect_failure(Built built, const char* arguments, const char* cause) {
  TestMockRun run =
      test_mock_run(built.form, built.binary, WORDS("--gpu", "1GB"), arguments, NO_WORDS);
  cr_expect(run.outcome.status == 1 && !*run.outcome.out && strstr(run.outcome.err, cause),
            "%s `%s`: exit %d, %s", built.form.label, arguments, run.outcome.status,
            run.outcome.err);
}

Test(leaf_kernel, a_device_error_gives_bends_message) {
  Builds builds = builds_of("kernel_errors", PASSES);
  FOR_EACH(built, builds) {
    compare(built, WORDS("0 0", "0 5", "1 3", "1 17", "2 4", "2 16"));
    expect_failure(built, "1 3", "Nat");
    expect_failure(built, "2 4", "Nat");
    expect_failure(built, "3 0", "out of memory");
    expect_failure(built, "3 9", "out of memory");
    expect_failure(built, "4 2", "stack");
  }
}

Test(leaf_kernel, other_trees_stay_on_bends_kernel_with_a_remark) {
  Builds builds = builds_of("kernel_missed", PASSES);
  FOR_EACH(built, builds) {
    cr_expect_eq(test_applied(built.optimized, "leaf-kernel"), 0);
    expect_remark(
        built,
        "recursive_leaves: fork tree left to Bend's kernel: its leaves or joins need a call stack");
    expect_remark(built, "pruned: fork tree left to Bend's kernel: some nodes above depth 0");
    expect_remark(built, "under_a_fork: fork tree left to Bend's kernel: it runs only under");
    expect_remark(built, "aim calls sin on the way to it");
    expect_launches(built, compare(built, WORDS("4 3")), "bendopt_tree", 0);
  }
}

Test(leaf_kernel, it_needs_the_device_heap) {
  TestOptimized optimized = test_optimize(test_form("stencil").path, "leaf-kernel,spread");
  cr_expect(test_remarked(optimized, "leaf-kernel", "needs the device-heap pass"));
  cr_expect(test_remarked(optimized, "spread", "needs the device-heap pass"));
  cr_expect_eq(test_applied(optimized, "leaf-kernel") + test_applied(optimized, "spread"), 0);
}

Test(leaf_kernel, the_same_file_runs_on_the_cpu) {
  Builds builds = builds_of("kernel_wrappers", PASSES);
  FOR_EACH(built, builds) {
    test_compare_file(built.form, built.optimized.path, NO_WORDS, WORDS("6 2"));
    TestMockRun off =
        test_mock_run(built.form, built.binary, WORDS("--gpu", "off"), "6 2", NO_WORDS);
    cr_expect_str_eq(off.outcome.out, compare(built, WORDS("6 2")).outcome.out);
    expect_launches(built, off, "", 0);
  }
}

Test(leaf_kernel, workloads_take_one_launch_a_round_under_all_passes) {
  static const struct {
    const char *fixture, *arguments, *kernel;
  } workloads[] = {
      {"matmul", "3 2", "bendopt_tree_tiles_leaves 128 128"},
      {"orbit", "6 2", "bendopt_tree_orbits_leaves 128 128"},
      {"stencil", "10 2", "bendopt_spread_sweep_steps"},
      {"plasma", "20 2", "bendopt_spread_paint_steps"},
      {"tree_drop", "8 2", "bendopt_tree_hang_leaves"},
  };
  for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++) {
    Builds builds = builds_of(workloads[i].fixture, NULL);
    FOR_EACH(built, builds) {
      expect_launches(built, compare(built, WORDS("2 1", workloads[i].arguments)),
                      workloads[i].kernel, 2);
    }
  }
}

static void expect_spread(Built built, const char* arguments, int in_place, int next_cell) {
  TestMockRun run =
      test_mock_compare(built.form, built.binary, WORDS(arguments), WORDS("MOCK_CUDA_REVERSE=1"));
  expect_launches(built, run, "bendopt_spread_in_place_steps", in_place);
  expect_launches(built, run, "bendopt_spread_next_cell_steps", next_cell);
  expect_launches(built, run, "bendopt_spread_copy_steps", 1); // not where both arrays are one
  expect_launches(built, run, "bendopt_tree_copy_leaves", 1);
}

Test(spread, steps_are_spread_only_where_they_touch_separate_cells) {
  Builds builds = builds_of("kernel_steps", PASSES);
  FOR_EACH(built, builds) {
    expect_spread(built, "100 0", 0, 0);
    expect_spread(built, "500 1", 1, 0);
    expect_spread(built, "255 2", 1, 1);
    expect_spread(built, "37 5", 1, 1);
    expect_spread(built, "2 4096", 0, 0); // the stride wraps to 0
    expect_launches(built, compare(built, WORDS("0 2", "1 2")), "bendopt_spread", 0);
    expect_remark(built, "running: each leaf stays on one thread: its loop carries more than");
  }
}

Test(spread, alone_it_leaves_the_rest_to_bends_kernel) {
  Builds builds = builds_of("kernel_steps", "device-heap,spread");
  FOR_EACH(built, builds) {
    TestMockRun run = compare(built, WORDS("100 1"));
    expect_launches(built, run, "bendopt_spread_in_place_steps", 1);
    expect_launches(built, run, "bendopt_tree", 0);
    cr_expect_gt(launches(run, "bend_dev"), 0);
  }
}
