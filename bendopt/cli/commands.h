// The commands, and the table that main dispatches on.
#pragma once

#include "cli/messages.h"
#include "cli/options.h"

typedef struct {
  const char* name; // NULL for the command that has none
  CommandSet kind;
  int file_count;
  const char* usage;
  const char* summary;
  ExitCode (*run)(const Options* options); // Options.files holds `file_count` paths
} Subcommand;

extern const Subcommand subcommand_table[]; // a NULL `run` ends it

// The command that `word` names, or else the one without a name.
const Subcommand* subcommand_find(const char* word);

ExitCode optimize_command(const Options* options);
ExitCode verify_command(const Options* options);
ExitCode inspect_command(const Options* options);
ExitCode diff_command(const Options* options);
