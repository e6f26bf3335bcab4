#include "cli/commands.h"

ExitCode inspect_command(const Options* options) {
  return message_error("%s: inspect is not built yet", options->files.items[0]);
}
