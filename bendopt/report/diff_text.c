#include <string.h>

#include "report/diff_report.h"
#include "report/plain_text.h"

enum { LABEL_WIDTH = 40, MOST_PARTS = 10 };

typedef struct {
  const char *bold, *red, *green, *cyan, *plain;
} Palette;

const char* diff_count_text(int count) {
  return count == COST_UNKNOWN ? "-" : string_format("%d", count);
}

const char* diff_changes_summary(Changes changes) {
  Strings parts = {0};
  for (int kind = CHANGE_CHANGED; kind >= 0; kind--) {
    int count = 0;
    FOR_EACH(change, changes) count += (int)change.kind == kind;
    if (count) LIST_PUSH(&parts, string_format("%d %s", count, change_names[kind]));
  }
  return parts.count ? strings_join(parts, ", ") : "no difference";
}

const char* diff_runtime_summary(const Comparison* comparison) {
  if (comparison->runtime_differs && !comparison->runtime.count)
    return "changed (a baseline holds only its hash)";
  return diff_changes_summary(comparison->runtime);
}

static void print_patch(Text* text, const char* patch, const Palette* palette) {
  for (const char* line = patch; *line; line += strcspn(line, "\n") + 1) {
    const char* color = *line == '-' ? palette->red : *line == '+' ? palette->green : "";
    if (*line == '@') color = palette->cyan;
    text_printf(text, "%s%.*s%s\n", color, (int)strcspn(line, "\n"), line,
                *color ? palette->plain : "");
  }
}

static void print_changes(Text* text, const char* title, Changes changes, const Palette* palette) {
  text_printf(text, "%s%s%s\n", palette->bold, title, palette->plain);
  FOR_EACH(change, changes) {
    const Listing* listing = change.new ? change.new : change.old;
    text_printf(text, "%s%s%s %s%s%s%s\n", change.patch ? "\n" : "", palette->bold,
                change_names[change.kind],
                listing->kind >= LISTING_SETTINGS ? "" : listing_kind_names[listing->kind],
                listing->kind >= LISTING_SETTINGS ? "" : " ", plain_text(change.name),
                palette->plain);
    if (change.patch) print_patch(text, change.patch, palette);
  }
  text_add(text, "\n");
}

static void print_measure(Text* text, const char* label, const Measure* measure,
                          const Palette* palette) {
  text_printf(text, "%-*s %6s %6s", LABEL_WIDTH, plain_text(label), diff_count_text(measure->old),
              diff_count_text(measure->new));
  if (measure_differs(measure))
    text_printf(text, "  %s%s%s", measure->is_worse ? palette->red : palette->green,
                measure->is_worse ? "worse" : "better", palette->plain);
  text_add(text, "\n");
}

const char* diff_format_text(const Comparison* comparison, bool has_color) {
  if (!comparison->differs) return "";
  Palette palette = has_color ? (Palette){"\033[1m", "\033[31m", "\033[32m", "\033[36m", "\033[0m"}
                              : (Palette){"", "", "", "", ""};
  Text text = {0};
  text_printf(&text, "--- %s\n+++ %s\n\n", plain_text(comparison->old->title),
              plain_text(comparison->new->title));
  // What is most likely wanted comes last, where a terminal leaves it in sight.
  print_changes(&text, string_format("runtime: %s", diff_runtime_summary(comparison)),
                comparison->runtime, &palette);
  print_changes(&text, string_format("program: %s", diff_changes_summary(comparison->program)),
                comparison->program, &palette);
  text_printf(&text, "%s%-*s %6s %6s%s\n", palette.bold, LABEL_WIDTH, "counts", "old", "new",
              palette.plain);
  FOR_EACH(measure, comparison->measures) {
    print_measure(&text, measure.label, &measure, &palette);
    for (int i = 0; i < measure.parts.count && i < MOST_PARTS; i++)
      print_measure(&text, string_format("  %s", measure.parts.items[i].key),
                    &measure.parts.items[i], &palette);
    if (measure.parts.count > MOST_PARTS)
      text_printf(&text, "  and %d more\n", measure.parts.count - MOST_PARTS);
  }
  return text_string(&text);
}
