// A runtime that means something else: the entry fails, the passes that need it step aside with a
// remark, and the program still does what it did.
#include <string.h>

#include "base/arena.h"
#include "passes/pipeline.h"
#include "support/desk.h"
#include "support/runtimes.h"
#include "support/support.h"

// Short loops stay on the original code, so the arguments must make long ones.
static const char LONG_ENOUGH[] = "8 2";

typedef enum { MACRO, HOST, CUDA_HOST, DEVICE } Place;

// A macro's new body, or statements put at the start of a function: see support/runtimes.h.
typedef struct {
  const char* entry;
  Place place;
  const char* name;
  const char* code;
} Drift;

// An entry's first drift leaves a program that works on the CPU, and is built and run.
static const Drift DRIFTS[] = {
    {"words", HOST, "f32_rewrap", "if ($0 > 0.25f && $0 < 0.5f) $0 = 0.25f;"},
    {"words", HOST, "f32_to_u32", "if (f32_unbox($0) >= 4294967296.0f) return ~0u;"},
    {"words", HOST, "term_sink", "if ($1 == 42) $0.mem[0] = 1;"},
    {"words", HOST, "term_aux", "if ($0 >> 63) return 0;"},
    {"words", MACRO, "NAT_IMM", "($* / 2)"},
    {"words", MACRO, "U32_QUO", "(($* ) + ($1 == 1000003))"},
    {"words", MACRO, "TAB_AT", "$0[$1 < $2 ? $1 : 0]"},
    {"arrays", HOST, "blk_at", "$1 |= 1;"},
    {"arrays", HOST, "blk_at", "if ($1 == 0x9E3779B97F4Aull && $2 == 5) return 0;"},
    {"arrays", HOST, "blk_ptr", "$2 ^= 1;"},
    {"arrays", HOST, "blk_read", "static u32 reads; reads++;"},
    {"arrays", HOST, "blk_write", "if ($1) $0[1] = $2;"},
    {"arrays", MACRO, "blk_loc", "($* + 1)"},
    {"loops", MACRO, "WL_SPIN", "$* e.mem[H_ROOT_DONE + 8] += 1;"},
    {"loops", MACRO, "WL_AGAIN", "return 0; (void)"},
    {"polls", MACRO, "err_spun", "($* || (($0)[H_ROOT_DONE + 8] = 1, 0))"},
    {"polls", MACRO, "err_seen", "($* || ($0)[H_CAP] == 12345)"},
    {"polls", DEVICE, "err_post", "return;"},
    {"frames", MACRO, "WL_ROOM", "$* e.mem[STAT_OFF + 100] = 0"},
    {"frames", MACRO, "WL_POPN", "sp -= ($0 + ($0 == 2)) * LANE_STEP"},
    {"frames", MACRO, "WL_RETN", "{ r1 = 0; $* }"},
    {"heap", HOST, "term_drop", "if (term_tag($1) == TAG_ARR) return;"},
    {"heap", HOST, "rfc_bump", "*a32_at($0.mem, $1) += $2; return;"},
    {"heap", HOST, "rfc_wrap", "$2 -= 1;"},
    {"heap", HOST, "blk_span", "return blk_cls($0);"},
    {"heap", HOST, "term_triv", "if (term_tag($0) == TAG_CLO) return true;"},
    {"tasks", HOST, "task_node", "$3 |= 1u << 20;"},
    {"tasks", HOST, "task_deliver", "$2 += 1;"},
    {"tasks", MACRO, "fid_nofk", "(!$*)"},
    {"sinks", HOST, "term_triv", "if (term_tag($0) > TAG_ARR) return true;"},
    {"free_lists", DEVICE, "heap_free", "return;"},
    {"lending", HOST, "term_keep", "if (term_tag($1) == TAG_PAK && term_aux($1) == 31) return 0;"},
    {"bangs", CUDA_HOST, "corpus_eval", "io_gpu = false;"},
    {"bangs", DEVICE, "heap_alloc", "return HEAP_OFF;"},
    {"grid", MACRO, "CUBE_G", "(2u << CUBE_LOG >> 2)"},
    {"rings", MACRO, "STAT_OFF", "($* + 128)"},
    {"steering", MACRO, "WL_TAKE", "$* if (($0)[0] == 0x7E57ull << 32) r0 = 0;"},
};

static const char* apply(const Drift* drift, const char* text) {
  if (drift->place == MACRO) return test_redefine(text, drift->name, drift->code);
  return test_prepend(text, (ViewKind)(drift->place - HOST), drift->name, drift->code);
}

static Strings passes_needing(const char* entry) {
  Strings names = {0};
  for (const Pass* const* pass = pass_table; *pass; pass++)
    if (strings_have(string_split((*pass)->needs, " "), entry)) LIST_PUSH(&names, (*pass)->name);
  return names;
}

static bool holds(const char* text, const char* entry) {
  Program* program = test_program(text);
  const char* failure = contract_failure(contract_open(program), entry);
  program_close(program);
  return !failure;
}

// The CPU's passes run too, so the output mixes what they changed with the changed runtime.
static void expect_passes_step_aside(TestForm form, const char* text, const char* entry) {
  form.path = test_temporary("drifted.c", text);
  Strings passes = passes_needing(entry);
  TestOptimized optimized = test_compare(
      form, string_format("default,%s", strings_join(passes, ",")), WORDS(LONG_ENOUGH));
  FOR_EACH(pass, passes) {
    cr_expect_eq(test_applied(optimized, pass), 0, "%s: %s", form.label, pass);
    cr_expect(test_remarked(optimized, pass, "contract entry"), "%s: %s", form.label, pass);
  }
}

// One stored form is enough: they share a runtime.
static void check_entry(const char* entry, const char* fixture) {
  TestForms forms = test_real_forms(fixture);
  LIST_PUSH(&forms, test_form(fixture));
  FOR_EACH(form, forms) {
    const char* text = test_read(form.path);
    if (!form.compiler && !holds(text, entry)) {
      test_note("the test runtime does not meet `%s`; set BEND to see it drift", entry);
      continue;
    }
    bool is_first = true;
    for (const Drift* drift = DRIFTS; drift < DRIFTS + COUNT_OF(DRIFTS); drift++) {
      if (!string_is(drift->entry, entry)) continue;
      const char* drifted = apply(drift, text);
      cr_expect(!holds(drifted, entry), "%s: %s holds with %s: %s", form.label, entry, drift->name,
                drift->code);
      if (is_first) expect_passes_step_aside(form, drifted, entry);
      is_first = false;
    }
  }
}

Test(drift, words) { check_entry("words", "matmul"); }
Test(drift, arrays) { check_entry("arrays", "matmul"); }
Test(drift, loops) { check_entry("loops", "matmul"); }
Test(drift, polls) { check_entry("polls", "matmul"); }
Test(drift, frames) { check_entry("frames", "tree_drop"); }
Test(drift, heap) { check_entry("heap", "tree_drop"); }
Test(drift, tasks) { check_entry("tasks", "tree_drop"); }
Test(drift, sinks) { check_entry("sinks", "tree_drop"); }
Test(drift, free_lists) { check_entry("free_lists", "tree_drop"); }
Test(drift, lending) { check_entry("lending", "matmul"); }
Test(drift, bangs) { check_entry("bangs", "matmul"); }
Test(drift, grid) { check_entry("grid", "matmul"); }
Test(drift, rings) { check_entry("rings", "matmul"); }
Test(drift, steering) { check_entry("steering", "matmul"); }

Test(drift, every_entry_has_one) {
  Strings entries = contract_entries(), drifted = {0};
  for (int i = 0; i < COUNT_OF(DRIFTS); i++) LIST_PUSH(&drifted, DRIFTS[i].entry);
  FOR_EACH(entry, entries) cr_expect(strings_have(drifted, entry), "%s has no drift", entry);
}

// Without the check, the same drift would change the result: the tests above can fail.
Test(drift, a_changed_mask_changes_what_the_program_prints) {
  TestForm form = test_form("dot");
  const char* optimized = test_read(test_optimize(form.path, "strip-masks").path);
  const char* drift = "u32 blk_at(Term array, u64 index, u32 lgs) {";
  const char* skewed = string_format("%s index |= 1;", drift);
  const char* outputs[2];
  for (int i = 0; i < 2; i++) {
    const char* text = test_replace(i ? optimized : test_read(form.path), drift, skewed);
    const char* binary = test_build(test_temporary("skewed.c", text), NO_WORDS);
    outputs[i] = test_run_threads(form, binary, 1, LONG_ENOUGH).out;
  }
  cr_expect_str_neq(outputs[0], outputs[1]);
}

Test(drift, a_file_that_no_pass_can_touch_is_copied_with_one_warning) {
  TestDesk desk = test_desk("dot");
  const char* drifted = test_prepend(test_desk_read(desk, "in.c"), VIEW_HOST, "blk_at", "$1 += 1;");
  test_write(string_format("%s/in.c", desk.folder), drifted);
  const char* command = "bendopt in.c -o out.c --passes=hoist-masks,strip-masks";
  TestOutcome outcome = test_desk_ok(desk, "%s", command);
  cr_expect_eq(test_count(outcome.err, "\n"), 1, "%s", outcome.err);
  test_expect_holds(outcome.err, "copied unchanged");
  cr_expect_str_eq(test_desk_read(desk, "out.c"), drifted);

  outcome = test_desk_run(desk, "%s --require=strip-masks", command);
  cr_expect_eq(outcome.status, 1);
  test_expect_holds(outcome.err, "blk_at takes the index modulo");
}
