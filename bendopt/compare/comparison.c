#include "compare/comparison.h"

#include "base/map.h"
#include "compare/costs.h"
#include "compare/matching.h"
#include "compare/patch.h"

const char* const change_names[] = {"removed", "added", "changed"};

static void add_change(Changes* changes, ChangeKind kind, const Listing* old, const Listing* new) {
  bool has_text = (!old || old->text) && (!new || new->text);
  LIST_PUSH(changes, (Change){kind, listing_label(new ? new : old), old, new,
                              has_text ? patch_of(old, new) : NULL});
}

// A constructor that comes or goes is just one that the code starts or stops naming.
static Changes changes_of(Listings old, Listings new) {
  Changes changes = {0};
  FOR_EACH(listing, new) {
    if (listing->partner && !matching_is_same(listing))
      add_change(&changes, CHANGE_CHANGED, listing->partner, listing);
  }
  FOR_EACH(listing, new) {
    if (!listing->partner && listing->kind != LISTING_CONSTRUCTOR)
      add_change(&changes, CHANGE_ADDED, NULL, listing);
  }
  FOR_EACH(listing, old) {
    if (!listing->partner && listing->kind != LISTING_CONSTRUCTOR)
      add_change(&changes, CHANGE_REMOVED, listing, NULL);
  }
  return changes;
}

// The runtime's names are its interface to the program, so they count.
static void pair_by_symbol(Listings old, Listings new) {
  Map by_symbol = {0};
  FOR_EACH(listing, old) map_put(&by_symbol, listing->symbol, listing);
  FOR_EACH(listing, new) {
    listing->partner = map_get(&by_symbol, listing->symbol);
    if (listing->partner) listing->partner->partner = listing;
  }
}

bool measure_differs(const Measure* measure) {
  return measure->old != measure->new && measure->old != COST_UNKNOWN &&
         measure->new != COST_UNKNOWN;
}

static Measure judged(Measure measure, bool more_is_better) {
  measure.is_worse = measure_differs(&measure) && (measure.new > measure.old) != more_is_better;
  return measure;
}

static Measure measure_cost(const Snapshot* old, const Snapshot* new, Cost cost) {
  CostName name = cost_names[cost];
  Measure total = {name.flag, name.key, name.label, old->costs[cost], .new = new->costs[cost]};
  FOR_EACH(listing, new->program) {
    int before = listing->partner ? listing->partner->costs[cost] : 0;
    Measure part = {.key = listing_label(listing), .old = before, .new = listing->costs[cost]};
    if (measure_differs(&part)) LIST_PUSH(&total.parts, judged(part, name.more_is_better));
  }
  FOR_EACH(listing, old->program) {
    Measure part = {.key = listing->name, .old = listing->costs[cost]};
    if (!listing->partner && part.old) LIST_PUSH(&total.parts, judged(part, name.more_is_better));
  }
  return judged(total, name.more_is_better);
}

static int registers_of(const Snapshot* snapshot, const char* kernel_name) {
  FOR_EACH(kernel, snapshot->kernels) {
    if (string_is(kernel.name, kernel_name)) return kernel.registers;
  }
  return COST_UNKNOWN;
}

static void measure_kernels(Comparison* comparison) {
  const Snapshot *old = comparison->old, *new = comparison->new;
  bool is_comparable = string_is(old->gpu_arch, new->gpu_arch);
  for (int side = 0; side < 2; side++) {
    CudaKernels kernels = side ? old->kernels : new->kernels;
    FOR_EACH(kernel, kernels) {
      Measure measure = {"registers", kernel.name, string_format("registers of %s", kernel.name),
                         is_comparable ? registers_of(old, kernel.name) : COST_UNKNOWN,
                         .new = registers_of(new, kernel.name)};
      if (!side || (is_comparable && measure.new == COST_UNKNOWN))
        LIST_PUSH(&comparison->measures, judged(measure, false));
    }
  }
}

static int places_of(const Snapshot* snapshot, const char* pass_name) {
  FOR_EACH(pass, snapshot->passes) {
    if (string_is(pass.name, pass_name)) return pass.places;
  }
  return 0;
}

static void measure_passes(Comparison* comparison) {
  for (int side = 0; side < 2; side++) {
    const Snapshot* snapshot = side ? comparison->old : comparison->new;
    FOR_EACH(pass, snapshot->passes) {
      Measure measure = {"passes", pass.name, string_format("places where %s applied", pass.name),
                         places_of(comparison->old, pass.name),
                         .new = places_of(comparison->new, pass.name)};
      if (!side || !measure.new) LIST_PUSH(&comparison->measures, judged(measure, true));
    }
  }
}

Comparison comparison_of(Snapshot* old, Snapshot* new) {
  Comparison comparison = {old, new, .runtime_differs = old->runtime_hash != new->runtime_hash};
  matching_pair(old->program, new->program);
  comparison.program = changes_of(old->program, new->program);
  if (old->runtime.count && new->runtime.count) {
    pair_by_symbol(old->runtime, new->runtime);
    comparison.runtime = changes_of(old->runtime, new->runtime);
  }
  for (int cost = 0; cost < COSTS; cost++)
    LIST_PUSH(&comparison.measures, measure_cost(old, new, (Cost)cost));
  measure_kernels(&comparison);
  measure_passes(&comparison);
  comparison.differs = comparison.program.count || comparison.runtime_differs;
  FOR_EACH(measure, comparison.measures) comparison.differs |= measure_differs(&measure);
  return comparison;
}

Measures comparison_worse(const Comparison* comparison, Strings flags) {
  Measures worse = {0};
  FOR_EACH(measure, comparison->measures) {
    if (measure.is_worse && strings_have(flags, measure.flag)) LIST_PUSH(&worse, measure);
  }
  return worse;
}
