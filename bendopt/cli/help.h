// The texts of --help and --list-passes.
#pragma once

#include "cli/commands.h"

const char* help_format(const Subcommand* command); // all commands, for the one without a name
const char* help_format_passes(void);
