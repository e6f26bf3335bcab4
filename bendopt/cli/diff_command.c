#include "cli/commands.h"

ExitCode diff_command(const Options* options) {
  return message_error("%s: diff is not built yet", options->files.items[0]);
}
