// The options of every command. One table drives parsing, checking and --help.
#pragma once

#include "base/text.h"

typedef enum {
  FOR_OPTIMIZE = 1,
  FOR_VERIFY = 2,
  FOR_INSPECT = 4,
  FOR_DIFF = 8,
  FOR_ALL = 15
} CommandSet;

// A value that was not given is NULL, false or empty. One with a list of choices is among them.
typedef struct {
  Strings files;
  Strings program_arguments; // after `--`, for verify

  const char* output;
  Strings passes, skip, require;
  const char* target;
  const char* gpu_arch;
  Strings parser_flags; // -I and -D, each joined to its value
  const char* remarks;  // "" if given without a value
  const char* report;
  bool time_passes;
  const char* keep_temps; // "" if given without a value

  const char* time_limit;
  const char* program_input;

  Strings fail_on;
  bool json, markdown;
  const char* color;

  bool is_verbose, list_passes, help, version;
} Options;

typedef enum {
  OPTION_SWITCH,   // bool
  OPTION_VALUE,    // const char*; the last one given counts
  OPTION_OPTIONAL, // const char*; a value needs `=`
  OPTION_LIST,     // Strings, separated by commas; repeats add up
  OPTION_FORWARDED // Strings, as clang takes them
} OptionKind;

typedef struct {
  const char* letter; // "-o", or NULL
  const char* name;   // "--output", or NULL
  OptionKind kind;
  size_t field; // in Options
  CommandSet commands;
  const char* value_name;
  const char* choices; // separated by commas, or NULL for any value
  const char* help;
} Option;

extern const Option option_table[]; // a NULL `help` ends it

// NULL, or what is wrong with `words`, which start after the command's name.
const char* options_parse(Options* options, CommandSet command, Strings words);

// Whether standard output gets colour: --color, else a terminal without NO_COLOR.
bool options_want_color(const Options* options);
