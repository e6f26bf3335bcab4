#include "report/inspection.h"

#include <string.h>

#include "compare/costs.h"
#include "report/plain_text.h"

enum { MOST_NAMES = 4, MOST_OBSTACLES = 2, NAME_WIDTH = 14 };

// A guess for people, from spellings. Passes go by the contract instead.
static const char* layout_of(const Program* program) {
  if (map_get(&program->macros, "WL_NSPIN"))
    return "named definitions, polls split (after Bend 2.0.39)";
  if (map_get(&program->macros, "fid_bangs")) return "numbered spins (Bend 2.0.36)";
  return "named definitions (Bend 2.0.40 and later)";
}

static const char* some_names(Strings names) {
  if (names.count <= MOST_NAMES) return strings_join(names, ", ");
  int more = names.count - MOST_NAMES;
  names.count = MOST_NAMES;
  return string_format("%s and %d more", strings_join(names, ", "), more);
}

static void print_file(Text* text, const Program* program, const Snapshot* snapshot) {
  int counts[2] = {0, 0}, loops = 0;
  Strings bangs = {0}, passes = {0};
  FOR_EACH(definition, program->definitions) {
    if (definition->is_runtime) continue;
    counts[definition->kind]++;
    loops += definition->loops;
    if (definition->is_bang) LIST_PUSH(&bangs, definition->title);
  }
  FOR_EACH(pass, snapshot->passes) LIST_PUSH(&passes, pass.name);
  text_printf(text, "%s: %d KB of Bend's C%s%s\n", plain_text(program->path),
              (program->length + 512) / 1024, passes.count ? ", optimized with " : "",
              strings_join(passes, ", "));
  text_printf(text, "  %-*s %s\n", NAME_WIDTH, "layout", layout_of(program));
  text_printf(text, "  %-*s %s, %s, %s among them%s\n", NAME_WIDTH, "program",
              plural(counts[DEFINITION_SPIN], "spin"),
              plural(counts[DEFINITION_SEGMENT], "segment"), plural(loops, "loop"),
              program->shares_arrays ? "; it shares arrays" : "");
  text_printf(text, "  %-*s %s\n", NAME_WIDTH, "bangs", bangs.count ? some_names(bangs) : "none");
}

static void print_counts(Text* text, const Snapshot* snapshot) {
  text_add(text, "\ncounts\n");
  for (int cost = 0; cost < COSTS; cost++) {
    Strings names = {0};
    FOR_EACH(listing, snapshot->program) {
      if (listing->costs[cost]) LIST_PUSH(&names, listing->name);
    }
    text_printf(text, "  %5d %s%s%s\n", snapshot->costs[cost], cost_names[cost].label,
                names.count ? ": " : "", some_names(names));
  }
  FOR_EACH(kernel, snapshot->kernels) {
    text_printf(text, "  %5d registers in %s on %s, with %d bytes spilled\n", kernel.registers,
                plain_text(kernel.name), snapshot->gpu_arch, kernel.spill_bytes);
  }
  const char* why = snapshot->why_no_kernels;
  if (why)
    text_printf(text, "  %5s registers: %s\n", "?",
                plain_text(string_format("%.*s", (int)strcspn(why, "\n"), why)));
}

static void print_contract(Text* text, Contract* contract) {
  Strings entries = contract_entries(), holding = {0};
  Text failures = {0};
  FOR_EACH(entry, entries) {
    const char* failure = contract_failure(contract, entry);
    if (failure)
      text_printf(&failures, "  %-*s %s: %s\n  %-*s %s\n", NAME_WIDTH, "FAILS", entry,
                  contract_summary(entry), NAME_WIDTH, "", plain_text(failure));
    else
      LIST_PUSH(&holding, entry);
  }
  text_printf(text, "\ncontract\n  %-*s %s\n%s", NAME_WIDTH, "holds",
              holding.count ? strings_join(holding, " ") : "nothing", text_string(&failures));
}

static void print_pass(Text* text, const PassResult* result) {
  Strings changed = {0};
  FOR_EACH(remark, result->remarks) {
    const char* name = remark.definition ? remark.definition->title : "the whole file";
    if (!remark.is_missed && (!changed.count || LIST_LAST(changed) != name))
      LIST_PUSH(&changed, name);
  }
  text_printf(text, "  %-*s ", NAME_WIDTH, result->pass->name);
  if (result->broken_entry) {
    text_printf(text, "can't run: it needs the entry %s\n", result->broken_entry);
    return;
  }
  if (changed.count)
    text_printf(text, "applies to %s\n", some_names(changed));
  else
    text_add(text, result->missed ? "applies nowhere\n" : "finds nothing to work on\n");
  int shown = 0;
  FOR_EACH(remark, result->remarks) {
    if (remark.is_missed && shown++ < MOST_OBSTACLES)
      text_printf(text, "  %-*s missed: %s\n", NAME_WIDTH, "", plain_text(remark.message));
  }
  if (shown > MOST_OBSTACLES)
    text_printf(text, "  %-*s and %d more; --remarks=missed lists them\n", NAME_WIDTH, "",
                shown - MOST_OBSTACLES);
}

static void print_passes(Text* text, const Outcome* outcome, const char* target) {
  Strings run = {0}, others = {0};
  text_printf(text, "\npasses for --target=%s\n", target);
  FOR_EACH(result, outcome->results) {
    print_pass(text, &result);
    LIST_PUSH(&run, result.pass->name);
  }
  for (const Pass* const* pass = pass_table; *pass; pass++)
    if (!strings_have(run, (*pass)->name)) LIST_PUSH(&others, (*pass)->name);
  if (others.count)
    text_printf(text, "  %-*s %s\n", NAME_WIDTH, "not asked for", strings_join(others, " "));
}

const char* inspection_format(const Program* program, const Snapshot* snapshot,
                              const Outcome* outcome, const char* target) {
  Text text = {0};
  print_file(&text, program, snapshot);
  print_counts(&text, snapshot);
  print_contract(&text, outcome->contract);
  print_passes(&text, outcome, target);
  return text_string(&text);
}
