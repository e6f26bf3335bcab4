#include <fcntl.h>
#include <unistd.h>

#include "base/arena.h"
#include "cli/help.h"
#include "cli/suggest.h"
#include "toolchain/files.h"
#include "toolchain/process.h"
#include "toolchain/scratch.h"

// A closed standard stream would lend its number to the next file we open. What stands in for it
// is open the wrong way round, so using it still fails.
static void standard_streams_reserve(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static ExitCode wrong_file_count(const Subcommand* command, Strings files) {
  Strings names = {0};
  for (const Subcommand* each = subcommand_table; each->run; each++)
    if (each->name) LIST_PUSH(&names, each->name);
  if (!command->name && files.count && !file_exists(files.items[0])) {
    if (strings_have(names, files.items[0]))
      return message_error("'%s' must come before the options", files.items[0]);
    if (suggest_nearest(files.items[0], names))
      return message_error("%s", suggest_unknown("command", files.items[0], names, ""));
  }
  if (files.count > command->file_count && command->kind == FOR_VERIFY)
    return message_error("unexpected '%s'; the program's own arguments go after --",
                         files.items[1]);
  if (files.count > command->file_count)
    return message_error("unexpected '%s'; usage: %s", files.items[command->file_count],
                         command->usage);
  return message_error("an input file is missing; usage: %s (see --help)", command->usage);
}

static ExitCode run(char** words) {
  const Subcommand* command = subcommand_find(words[0]);
  if (command->name) words++;
  Options options = {0};
  const char* error =
      options_parse(&options, command->kind, process_arguments((const char* const*)words));
  if (error) return message_error("%s", error);
  if (options.help) return message_output(help_format(command), EXIT_DONE);
  if (options.version) return message_output("bendopt " BENDOPT_VERSION "\n", EXIT_DONE);
  if (options.list_passes) return message_output(help_format_passes(), EXIT_DONE);
  if (options.files.count != command->file_count) return wrong_file_count(command, options.files);
  return command->run(&options);
}

int main(int argc, char** argv) {
  standard_streams_reserve();
  scratch_ignore_write_signals();
  ExitCode code = run(argv + (argc > 0));
  arena_release();
  return (int)code;
}
