#include "compare/snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "compare/body.h"
#include "compare/loop_costs.h"
#include "compare/tokens.h"

typedef struct {
  const Program* program;
  Constants* constants;
  Snapshot* snapshot;
  Map by_symbol;
  LIST(Strings) references; // of each of Snapshot.program
} Builder;

static Listing* add_listing(Builder* builder, Listing model, const char* text) {
  Listing* listing = NEW(Listing);
  *listing = model;
  LIST_PUSH(&builder->references, listing_set_text(listing, text));
  LIST_PUSH(&builder->snapshot->program, listing);
  map_put(&builder->by_symbol, listing->symbol, listing);
  return listing;
}

static void add_definition(Builder* builder, const Definition* definition, LoopCosts* costs) {
  Steps steps = {0};
  Text text = {0};
  bool is_known = body_read(builder->program, definition, builder->constants, &steps);
  if (is_known)
    body_prune(&steps);
  else
    tokens_print(&text, builder->program->text, definition->range, builder->constants);
  Listing model = {.kind = definition->kind == DEFINITION_SPIN ? LISTING_SPIN : LISTING_SEGMENT,
                   .symbol = definition->name,
                   .name = definition->title};
  Listing* listing = add_listing(builder, model, is_known ? body_print(steps) : text_string(&text));
  loop_costs_note(costs, definition, listing, is_known ? &steps : NULL);
}

static void add_settings(Builder* builder, Items items) {
  Text text = {0};
  FOR_EACH(item, items) {
    if (item->role == ITEM_SETTING)
      tokens_print(&text, builder->program->text, item->range, builder->constants);
  }
  Listing model = {.kind = LISTING_SETTINGS, .symbol = "(settings)", .name = "(settings)"};
  add_listing(builder, model, text_string(&text));
}

// A constructor is listed only if a definition names it: the rest are the runtime's.
static Listing* find_or_add(Builder* builder, const char* symbol) {
  Listing* listing = map_get(&builder->by_symbol, symbol);
  if (listing) return listing;
  const Constructor* constructor = constants_constructor(builder->constants, symbol);
  Listing model = {.kind = LISTING_CONSTRUCTOR, .symbol = symbol, .name = symbol + strlen("CID_")};
  return add_listing(builder, model,
                     string_format("has %s\n%s", plural(constructor->arity, "word"),
                                   constructor->is_hot ? "may be shared\n" : ""));
}

static int by_name(const void* left, const void* right) {
  return strcmp((*(Listing* const*)left)->symbol, (*(Listing* const*)right)->symbol);
}

// Items of one name, such as a macro's definition for each target, make one listing.
static void add_runtime(Builder* builder, Items items) {
  Snapshot* snapshot = builder->snapshot;
  Map texts = {0};
  FOR_EACH(item, items) {
    if (item->role != ITEM_RUNTIME) continue;
    const char* symbol = string_starts(item->name, "FID_") ? upper_case(item->name) : item->name;
    Text* text = map_get(&texts, symbol);
    if (!text) {
      map_put(&texts, symbol, text = NEW(Text));
      LIST_PUSH(&snapshot->runtime, NEW(Listing));
      *LIST_LAST(snapshot->runtime) = (Listing){LISTING_RUNTIME, symbol, .name = item->name};
    }
    FOR_EACH(condition, item->conditions)
    tokens_print(text, builder->program->text, condition, NULL);
    tokens_print(text, builder->program->text, item->range, NULL);
  }
  if (snapshot->runtime.count)
    qsort((void*)snapshot->runtime.items, (size_t)snapshot->runtime.count, sizeof(Listing*),
          by_name);
  FOR_EACH(listing, snapshot->runtime) {
    listing_set_text(listing, text_string(map_get(&texts, listing->symbol)));
    snapshot->runtime_hash =
        hash_bytes(snapshot->runtime_hash, &listing->hash, sizeof listing->hash);
  }
}

Snapshot* snapshot_of(const Program* program) {
  Items items = items_read(program);
  Snapshot* snapshot = NEW(Snapshot);
  snapshot->title = program->path;
  Builder builder = {program, constants_read(program, items), .snapshot = snapshot};
  LoopCosts* costs = loop_costs_new(program);
  add_settings(&builder, items);
  FOR_EACH(definition, program->definitions) {
    if (!definition->is_runtime) add_definition(&builder, definition, costs);
  }
  loop_costs_finish(costs);
  for (int i = 0; i < snapshot->program.count; i++) {
    Listing* listing = snapshot->program.items[i];
    Strings symbols = builder.references.items[i];
    FOR_EACH(symbol, symbols) LIST_PUSH(&listing->references, find_or_add(&builder, symbol));
  }
  add_runtime(&builder, items);
  return snapshot;
}
