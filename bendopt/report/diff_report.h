// A comparison as text, Markdown and JSON. docs/diff.md shows each.
#pragma once

#include "compare/comparison.h"

const char* diff_format_text(const Comparison* comparison, bool has_color); // "" if nothing differs
const char* diff_format_markdown(const Comparison* comparison);
const char* diff_format_json(const Comparison* comparison, Strings fail_on);

const char* diff_count_text(int count);            // "-" if it is not known
const char* diff_changes_summary(Changes changes); // "2 changed, 1 added", or "no difference"
const char* diff_runtime_summary(const Comparison* comparison);
