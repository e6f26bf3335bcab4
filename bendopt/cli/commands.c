#include "cli/commands.h"

const Subcommand subcommand_table[] = {
    {NULL, FOR_OPTIMIZE, 1, "bendopt INPUT -o OUTPUT [options]",
     "optimize; build a program unless OUTPUT ends in .c", optimize_command},
    {"inspect", FOR_INSPECT, 1, "bendopt inspect INPUT [options]",
     "show what a file is and what each pass would do", inspect_command},
    {"verify", FOR_VERIFY, 1, "bendopt verify INPUT [options] [-- ARGS]",
     "build before and after, run both, compare", verify_command},
    {"diff", FOR_DIFF, 2, "bendopt diff OLD NEW [options]",
     "compare two files or baselines by definition", diff_command},
    {0},
};

const Subcommand* subcommand_find(const char* word) {
  for (const Subcommand* command = subcommand_table; command->run; command++)
    if (string_is(command->name, word)) return command;
  return &subcommand_table[0];
}
