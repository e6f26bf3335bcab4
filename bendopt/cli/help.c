#include "cli/help.h"

#include "cli/request.h"

enum { OPTION_COLUMNS = 22 };

static const char* option_spelling(const Option* option) {
  if (!option->name) return string_format("%s %s", option->letter, option->value_name);
  Text text = {0};
  if (option->letter) text_printf(&text, "%s, ", option->letter);
  text_add(&text, option->name);
  if (option->kind == OPTION_OPTIONAL)
    text_printf(&text, "[=%s]", option->value_name);
  else if (option->value_name)
    text_printf(&text, "=%s", option->value_name);
  return text_string(&text);
}

// The options of `wanted` that no command of `listed` has.
static void add_options(Text* text, const char* heading, CommandSet wanted, int listed) {
  text_printf(text, "\n%s:\n", heading);
  for (const Option* option = option_table; option->help; option++) {
    if (!(option->commands & wanted) || option->commands & listed) continue;
    const char* left = option_spelling(option);
    Strings lines = string_split(option->help, "\n");
    FOR_EACH(line, lines) {
      text_printf(text, "  %-*s %s\n", OPTION_COLUMNS, left, line);
      left = "";
    }
  }
}

static const char* const INPUT_NOTE =
    "INPUT is the C file that bend emits, a .bend file, or - for standard input.\n";

const char* help_format(const Subcommand* command) {
  Text text = {0};
  if (command->name) {
    text_printf(&text, "usage: %s\n       %s\n", command->usage, command->summary);
    add_options(&text, "options", command->kind, 0);
    return text_string(&text);
  }
  text_add(&text, "bendopt makes the C that Bend emits faster, with the same results.\n\nusage:\n");
  for (const Subcommand* each = subcommand_table; each->run; each++)
    text_printf(&text, "  %s\n      %s\n", each->usage, each->summary);
  text_printf(&text, "\n%s", INPUT_NOTE);
  add_options(&text, "options", FOR_OPTIMIZE, 0);
  for (const Subcommand* each = subcommand_table; each->run; each++)
    if (each->name)
      add_options(&text, string_format("for %s", each->name), each->kind, FOR_OPTIMIZE);
  text_add(&text, "\nExit code 0: done. 1: a finding (a difference, or a required pass that\n"
                  "applied nowhere). 2: an error. More: bendopt COMMAND --help, man bendopt.\n");
  return text_string(&text);
}

const char* help_format_passes(void) {
  Text text = {0};
  for (const Pass* const* pass = pass_table; *pass; pass++) {
    Strings targets = {0};
    for (int target = TARGET_CPU; target <= TARGET_VULKAN; target <<= 1)
      if ((*pass)->default_for & target) LIST_PUSH(&targets, request_target_name((Target)target));
    text_printf(&text, "%-14s %s (default for: %s)\n", (*pass)->name, (*pass)->summary,
                targets.count ? strings_join(targets, ", ") : "none");
  }
  return text_string(&text);
}
