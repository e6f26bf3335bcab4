// Pairs are made from the surest evidence down: names, then equal text, then callers that are
// already paired. Each pair made may settle what its two sides refer to.
#include "compare/matching.h"

#include <ctype.h>
#include <string.h>

#include "base/arena.h"
#include "compare/constants.h"

typedef struct {
  Listings sides[2];
  Listings paired; // from the old side
  int followed;    // how many of them have had their references looked at
} Matching;

// What two listings must share to be paired; NULL if this one has nothing to go by.
typedef const char* Key(const Listing* listing);

bool listing_is_named(const Listing* listing) {
  return listing->kind != LISTING_SPIN || !string_is(listing->name, listing->symbol);
}

// The length of a segment's name without the number of its `_k3`, `_j0` or `_c12`.
static size_t stem_length(const Listing* listing) {
  const char* name = listing->name;
  const char* suffix = strrchr(name, '_');
  bool is_part = listing->kind == LISTING_SEGMENT && suffix && suffix[1] &&
                 strchr("kjcKJC", suffix[1]) && suffix[2] &&
                 !suffix[2 + strspn(suffix + 2, "0123456789")];
  return is_part ? (size_t)(suffix + 2 - name) : strlen(name);
}

static const char* by_stem(const Listing* listing) {
  if (!listing_is_named(listing)) return NULL;
  return upper_case(
      string_format("%d %.*s", listing->kind, (int)stem_length(listing), listing->name));
}

static const char* by_exact_name(const Listing* listing) {
  bool is_numbered = !listing_is_named(listing) || listing->name[stem_length(listing)];
  return is_numbered ? NULL : string_format("%d %s", listing->kind, listing->name);
}

static const char* by_name(const Listing* listing) {
  return by_exact_name(listing) ? by_stem(listing) : NULL;
}

static const char* by_text(const Listing* listing) {
  return string_format("%d %llx", listing->kind, (unsigned long long)listing->hash);
}

static const char* by_stem_and_text(const Listing* listing) {
  const char* stem = by_stem(listing);
  return stem ? string_format("%s %s", stem, by_text(listing)) : NULL;
}

// Bend numbers the instances of a template, and names that clash, as it meets them.
static const char* by_plain_name(const Listing* listing) {
  const char* name = by_exact_name(listing);
  const char* suffix = name ? strrchr(name, '_') : NULL;
  return suffix && isdigit((unsigned char)suffix[1]) && listing->kind != LISTING_RUNTIME ? NULL
                                                                                         : name;
}

static const char* by_plain_name_in_any_case(const Listing* listing) {
  return by_plain_name(listing) ? by_stem(listing) : NULL;
}

static void pair(Matching* matching, Listing* old, Listing* new) {
  old->partner = new;
  new->partner = old;
  LIST_PUSH(&matching->paired, old);
}

// Pairs the unpaired that have a key to themselves on both sides, or else all with one, in order.
static void pair_by(Matching* matching, const Listings sides[2], Key* key, bool must_be_unique) {
  Map groups = {0};
  LIST(Listings*) order = {0};
  for (int side = 0; side < 2; side++) {
    FOR_EACH(listing, sides[side]) {
      const char* text = listing->partner ? NULL : key(listing);
      Listings* group = text ? map_get(&groups, text) : NULL;
      if (text && !group) {
        map_put(&groups, text, group = NEW_ARRAY(Listings, 2));
        LIST_PUSH(&order, group);
      }
      if (group) LIST_PUSH(&group[side], listing);
    }
  }
  FOR_EACH(group, order) {
    if (must_be_unique && (group[0].count != 1 || group[1].count != 1)) continue;
    for (int i = 0; i < group[0].count && i < group[1].count; i++)
      pair(matching, group[0].items[i], group[1].items[i]);
  }
}

// Where two paired texts are equal, what they refer to in the same place is the same.
static void follow_equal_texts(Matching* matching, bool only_equal_targets) {
  for (; matching->followed < matching->paired.count; matching->followed++) {
    const Listing* old = matching->paired.items[matching->followed];
    Listings theirs = old->partner->references;
    if (old->hash != old->partner->hash || old->references.count != theirs.count) continue;
    for (int i = 0; i < theirs.count; i++) {
      Listing *from = old->references.items[i], *to = theirs.items[i];
      if (from->partner || to->partner || from->kind != to->kind) continue;
      if (!only_equal_targets || from->hash == to->hash) pair(matching, from, to);
    }
  }
}

static const char* by_being_a_spin(const Listing* listing) {
  return listing->kind == LISTING_SPIN ? "spin" : NULL;
}

// Of what a changed pair refers to, the rest go by text, by name, and spins with no name by order.
static void follow_changed_texts(Matching* matching) {
  for (int i = 0; i < matching->paired.count; i++) {
    const Listing* old = matching->paired.items[i];
    const Listings targets[2] = {old->references, old->partner->references};
    bool is_settled = true, lacks_names = false;
    for (int side = 0; side < 2; side++) {
      FOR_EACH(target, targets[side]) {
        is_settled &= target->partner != NULL;
        lacks_names |= !listing_is_named(target);
      }
    }
    if (is_settled) continue;
    pair_by(matching, targets, by_text, false);
    pair_by(matching, targets, by_stem, false);
    if (lacks_names) pair_by(matching, targets, by_being_a_spin, false);
    follow_equal_texts(matching, false);
  }
}

void matching_pair(Listings old, Listings new) {
  Matching matching = {.sides = {old, new}};
  pair_by(&matching, matching.sides, by_plain_name, true);
  pair_by(&matching, matching.sides, by_plain_name_in_any_case, true);
  pair_by(&matching, matching.sides, by_text, true);
  follow_equal_texts(&matching, true);
  pair_by(&matching, matching.sides, by_stem_and_text, true);
  follow_equal_texts(&matching, true);
  pair_by(&matching, matching.sides, by_name, true);
  matching.followed = 0;
  follow_equal_texts(&matching, false);
  follow_changed_texts(&matching);
  pair_by(&matching, matching.sides, by_text, false);
  pair_by(&matching, matching.sides, by_stem, false);
}

bool matching_is_same(const Listing* listing) {
  const Listing* partner = listing->partner;
  if (listing->hash != partner->hash || listing->references.count != partner->references.count)
    return false;
  for (int i = 0; i < listing->references.count; i++)
    if (listing->references.items[i]->partner != partner->references.items[i]) return false;
  return true;
}
