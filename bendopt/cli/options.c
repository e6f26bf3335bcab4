// Not getopt_long: it takes any unique prefix, so a new option would break old build scripts.
#include "cli/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "cli/suggest.h"

// Finds the option of "--name", "--name=value", "-x" or "-xvalue".
static const Option* option_find(const char* word, const char** value) {
  const char* equals = strchr(word, '=');
  const char* name = equals ? arena_string(word, (size_t)(equals - word)) : word;
  for (const Option* option = option_table; option->help; option++) {
    if (string_is(option->name, name)) {
      *value = equals ? equals + 1 : NULL;
      return option;
    }
    if (option->letter && string_starts(word, option->letter)) {
      *value = word[2] ? word + 2 : NULL;
      if (!*value || option->kind != OPTION_SWITCH) return option;
    }
  }
  return NULL;
}

static const char* unknown_option(const char* word, CommandSet command) {
  Strings names = {0};
  for (const Option* option = option_table; option->help; option++)
    if (option->name && option->commands & command) LIST_PUSH(&names, option->name);
  const char* advice = command == FOR_VERIFY ? "the program's own arguments go after --"
                                             : "bendopt --help lists the options";
  return suggest_unknown("option", arena_string(word, strcspn(word, "=")), names, advice);
}

static const char* choice_check(const Option* option, const char* value) {
  if (!option->choices) return NULL;
  Strings choices = string_split(option->choices, ",");
  if (strings_have(choices, value)) return NULL;
  return suggest_unknown(string_format("%s value", option->name), value, choices,
                         string_format("it takes %s", strings_join(choices, ", ")));
}

static const char* list_store(Strings* list, const Option* option, const char* value) {
  Strings items = string_split(value, ", ");
  if (!items.count) return string_format("%s needs at least one name", option->name);
  FOR_EACH(item, items) {
    const char* error = choice_check(option, item);
    if (error) return error;
    LIST_PUSH(list, item);
  }
  return NULL;
}

static const char* option_store(Options* options, const Option* option, const char* word,
                                const char* value) {
  void* field = (char*)options + option->field;
  const char* spelling = word[1] == '-' ? option->name : option->letter;
  if (option->kind == OPTION_SWITCH) {
    *(bool*)field = true;
    return value ? string_format("%s takes no value", spelling) : NULL;
  }
  if (option->kind == OPTION_OPTIONAL && !value) {
    *(const char**)field = "";
    return NULL;
  }
  if (!value || !*value) return string_format("%s needs a value: %s", spelling, option->value_name);
  if (option->kind == OPTION_LIST) return list_store(field, option, value);
  if (option->kind == OPTION_FORWARDED)
    LIST_PUSH((Strings*)field, string_format("%s%s", option->letter, value));
  else
    *(const char**)field = value;
  return choice_check(option, value);
}

const char* options_parse(Options* options, CommandSet command, Strings words) {
  for (int i = 0; i < words.count; i++) {
    const char *word = words.items[i], *value = NULL;
    if (string_is(word, "--")) {
      Strings* rest = command == FOR_VERIFY ? &options->program_arguments : &options->files;
      while (++i < words.count) LIST_PUSH(rest, words.items[i]);
    } else if (word[0] != '-' || !word[1]) {
      LIST_PUSH(&options->files, word);
    } else {
      const Option* option = option_find(word, &value);
      if (!option) return unknown_option(word, command);
      if (!(option->commands & command))
        return string_format("%s belongs to another command; see bendopt --help", word);
      bool takes_next = !value && option->kind != OPTION_SWITCH && option->kind != OPTION_OPTIONAL;
      if (takes_next && i + 1 < words.count && !string_starts(words.items[i + 1], "--"))
        value = words.items[++i];
      const char* error = option_store(options, option, word, value);
      if (error) return error;
    }
  }
  return options->json && options->markdown ? "give --json or --markdown, not both" : NULL;
}

bool options_want_color(const Options* options) {
  if (options->color && !string_is(options->color, "auto"))
    return string_is(options->color, "always");
  const char* no_color = getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) && !(no_color && *no_color) && !string_is(getenv("TERM"), "dumb");
}
