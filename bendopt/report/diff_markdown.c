#include <string.h>

#include "report/diff_report.h"
#include "report/plain_text.h"

// A comment on GitHub holds 65,536 characters.
enum { PATCH_ROOM = 48000, LIST_ROOM = 60000, MOST_PARTS = 10 };

// A run of backticks, at least `least` long, that is longer than any in `text`.
static const char* fence_for(const char* text, size_t least) {
  Text fence = {0};
  for (const char* at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
    if (strspn(at, "`") >= least) least = strspn(at, "`") + 1;
  while (fence.length < least) text_add(&fence, "`");
  return fence.bytes;
}

// A code span, in which nothing is markup, a link or a mention. A bar would still end a table's
// cell.
static const char* code(const char* name) {
  Text text = {0};
  for (const char* at = plain_text(name); *at; at++)
    text_append(&text, *at == '|' ? "\\x7C" : at, *at == '|' ? strlen("\\x7C") : 1);
  const char* fence = fence_for(text_string(&text), 1);
  const char* gap = fence[1] || !text.length ? " " : "";
  return string_format("%s%s%s%s%s", fence, gap, text_string(&text), gap, fence);
}

static void print_row(Text* text, const char* label, const Measure* measure) {
  const char* verdict = measure->is_worse ? "**worse**" : measure_differs(measure) ? "better" : "";
  text_printf(text, "| %s | %s | %s | %s |\n", label, diff_count_text(measure->old),
              diff_count_text(measure->new), verdict);
}

static void print_measures(Text* text, Measures measures) {
  text_add(text, "| Count | Old | New | |\n| --- | ---: | ---: | --- |\n");
  for (int row = 0; row < measures.count; row++) {
    const Measure* measure = &measures.items[row];
    print_row(text, row < COSTS ? measure->label : code(measure->label), measure);
    for (int i = 0; i < measure->parts.count && i < MOST_PARTS; i++)
      print_row(text, string_format("in %s", code(measure->parts.items[i].key)),
                &measure->parts.items[i]);
  }
}

static void print_changes(Text* text, Changes changes) {
  for (int i = 0; i < changes.count; i++) {
    Change change = changes.items[i];
    if (text->length > LIST_ROOM) {
      text_printf(text, "\nAnd %d more.\n", changes.count - i);
      return;
    }
    text_printf(text, "\n%s %s\n", change_names[change.kind], code(change.name));
    if (!change.patch || text->length + strlen(change.patch) > PATCH_ROOM) continue;
    const char* fence = fence_for(change.patch, 3);
    text_printf(text, "\n%sdiff\n%s%s\n", fence, change.patch, fence);
  }
}

static void print_section(Text* text, const char* title, const char* summary, Changes changes) {
  if (!changes.count) {
    text_printf(text, "\n%s: %s\n", title, summary);
    return;
  }
  text_printf(text, "\n<details><summary>%s: %s</summary>\n", title, summary);
  print_changes(text, changes);
  text_add(text, "\n</details>\n");
}

const char* diff_format_markdown(const Comparison* comparison) {
  Text text = {0};
  text_printf(&text, "### bendopt diff: %s to %s\n\n", code(comparison->old->title),
              code(comparison->new->title));
  print_measures(&text, comparison->measures);
  print_section(&text, "Program", diff_changes_summary(comparison->program), comparison->program);
  print_section(&text, "Runtime", diff_runtime_summary(comparison), comparison->runtime);
  return text_string(&text);
}
