#include "compare/patch.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/map.h"
#include "compare/matching.h"

// Past this many pairs of lines, what lies between the common start and end is shown as replaced.
enum { CONTEXT = 3, MOST_PAIRS = 1 << 24 };

typedef struct {
  char sign;    // ' ', '-' or '+'
  int lines[2]; // how many of each side come before it
} Row;
typedef LIST(Row) Rows;

typedef struct {
  Strings lines;
  Map references; // symbol -> as it is shown
  Map locals;     // likewise, where that is another name
} Side;

// Only 2.0.36 writes all names in capitals.
static int name_quality(const Listing* listing) {
  return listing_is_named(listing) +
         (strpbrk(listing->name, "abcdefghijklmnopqrstuvwxyz") != NULL) * listing_is_named(listing);
}

const char* listing_label(const Listing* listing) {
  const Listing* partner = listing->partner;
  return partner && name_quality(partner) > name_quality(listing) ? partner->name : listing->name;
}

static Side side_of(const Listing* listing, bool is_old) {
  Side side = {0};
  side.lines = string_split(listing ? listing->text : "", "\n");
  if (!listing) return side;
  FOR_EACH(target, listing->references) {
    const char* label = listing_label(is_old && target->partner ? target->partner : target);
    // Two definitions with one name must not read alike.
    if (!target->partner && listing->partner)
      label = string_format("%s'%s", label, is_old ? "old" : "new");
    map_put(&side.references, target->symbol, (void*)label);
  }
  return side;
}

// The line as it is shown, or with no names for its locals. Their own go to `locals`, if given.
static const char* render(const Side* side, const char* line, bool hides_locals, Strings* locals) {
  Text text = {0};
  for (const char* at = line; *at; at++) {
    size_t plain = strcspn(at, MARK_LOCAL MARK_REFERENCE);
    text_append(&text, at, plain);
    at += plain;
    if (!*at) break;
    bool is_local = *at == *MARK_LOCAL;
    const char* name = arena_string(at + 1, strcspn(at + 1, MARK_END));
    const char* shown = map_get(is_local ? &side->locals : &side->references, name);
    if (is_local && locals) LIST_PUSH(locals, name);
    text_add(&text, is_local && hides_locals ? MARK_LOCAL : shown ? shown : name);
    at += strlen(name) + 1;
  }
  return text_string(&text);
}

// Equal lines come out as the same pointer.
static Strings render_all(const Side* side, bool hides_locals, Map* seen) {
  Strings lines = {NEW_ARRAY(const char*, side->lines.count), 0, side->lines.count};
  FOR_EACH(line, side->lines) {
    const char* text = render(side, line, hides_locals, NULL);
    if (!map_get(seen, text)) map_put(seen, text, (void*)text);
    lines.items[lines.count++] = map_get(seen, text);
  }
  return lines;
}

// common[i * (count + 1) + j] is the longest common subsequence of old[i..] and new[j..].
static uint16_t* common_lengths(const char** old, int old_count, const char** new, int count) {
  size_t width = (size_t)count + 1, cells = ((size_t)old_count + 1) * width;
  uint16_t* common = cells <= MOST_PAIRS ? calloc(cells, sizeof *common) : NULL;
  for (int i = old_count - 1; common && i >= 0; i--) {
    uint16_t* row = common + (size_t)i * width;
    for (int j = count - 1; j >= 0; j--) {
      uint16_t longer = row[width + j] > row[j + 1] ? row[width + j] : row[j + 1];
      row[j] = old[i] == new[j] ? row[width + j + 1] + 1 : longer;
    }
  }
  return common;
}

static Rows align(Strings old, Strings new) {
  int start = 0, old_end = old.count, new_end = new.count;
  while (start < old_end && start < new_end && old.items[start] == new.items[start]) start++;
  while (start < old_end && start < new_end && old.items[old_end - 1] == new.items[new_end - 1])
    old_end--, new_end--;
  uint16_t* common =
      start < old_end && start < new_end
          ? common_lengths(old.items + start, old_end - start, new.items + start, new_end - start)
          : NULL;
  size_t width = (size_t)(new_end - start) + 1;
  Rows rows = {0};
  for (int i = 0, j = 0; i < old.count || j < new.count;) {
    char sign = '-';
    if (i < start || (i >= old_end && j >= new_end))
      sign = ' ';
    else if (i == old_end)
      sign = '+';
    else if (j < new_end && common) {
      const uint16_t* here = common + (size_t)(i - start) * width + (j - start);
      sign = (char)(old.items[i] == new.items[j] ? ' ' : here[width] >= here[1] ? '-' : '+');
    }
    LIST_PUSH(&rows, (Row){sign, {i, j}});
    i += sign != '+';
    j += sign != '-';
  }
  free(common);
  return rows;
}

// Pairs the locals of lines that are equal but for their locals.
static void rename_locals(const Side* old, Side* new, Rows rows) {
  Map taken = {0}, old_names = {0};
  Strings all_new = {0};
  FOR_EACH(row, rows) {
    Strings from = {0}, to = {0};
    if (row.sign != '+') render(old, old->lines.items[row.lines[0]], true, &to);
    if (row.sign != '-') render(new, new->lines.items[row.lines[1]], true, &from);
    FOR_EACH(name, to) map_put(&old_names, name, (void*)name);
    FOR_EACH(name, from) LIST_PUSH(&all_new, name);
    for (int i = 0; i < from.count && i < to.count; i++) {
      if (map_get(&new->locals, from.items[i]) || map_get(&taken, to.items[i])) continue;
      map_put(&new->locals, from.items[i], (void*)to.items[i]);
      map_put(&taken, to.items[i], (void*)to.items[i]);
    }
  }
  FOR_EACH(name, all_new) {
    if (!map_get(&new->locals, name) && map_get(&old_names, name))
      map_put(&new->locals, name, string_format("%s'", name));
  }
}

static void print_hunk(Text* text, const Row* rows, int count, const Strings lines[2]) {
  int sizes[2] = {0, 0};
  for (int i = 0; i < count; i++) {
    sizes[0] += rows[i].sign != '+';
    sizes[1] += rows[i].sign != '-';
  }
  text_printf(text, "@@ -%d,%d +%d,%d @@\n", rows->lines[0] + (sizes[0] > 0), sizes[0],
              rows->lines[1] + (sizes[1] > 0), sizes[1]);
  for (int i = 0; i < count; i++) {
    int side = rows[i].sign == '+';
    text_printf(text, "%c%s\n", rows[i].sign, lines[side].items[rows[i].lines[side]]);
  }
}

const char* patch_of(const Listing* old, const Listing* new) {
  Side sides[2] = {side_of(old, true), side_of(new, false)};
  Map seen = {0};
  Strings shapes = render_all(&sides[0], true, &seen);
  rename_locals(&sides[0], &sides[1], align(shapes, render_all(&sides[1], true, &seen)));
  Strings lines[2] = {render_all(&sides[0], false, &seen)};
  lines[1] = render_all(&sides[1], false, &seen);
  Rows rows = align(lines[0], lines[1]);

  Text text = {0};
  for (int first = 0; first < rows.count; first++) {
    if (rows.items[first].sign == ' ') continue;
    int last = first;
    for (int i = first; i < rows.count && i <= last + 2 * CONTEXT + 1; i++)
      if (rows.items[i].sign != ' ') last = i;
    int begin = first > CONTEXT ? first - CONTEXT : 0;
    int end = last + CONTEXT < rows.count ? last + CONTEXT + 1 : rows.count;
    print_hunk(&text, rows.items + begin, end - begin, lines);
    first = last;
  }
  return text_string(&text);
}
