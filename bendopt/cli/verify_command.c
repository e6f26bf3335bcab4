#include "cli/commands.h"

ExitCode verify_command(const Options* options) {
  return message_error("%s: verify is not built yet", options->files.items[0]);
}
