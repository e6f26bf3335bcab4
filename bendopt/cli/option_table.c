#include "cli/options.h"

#define FIELD(name) offsetof(Options, name)
#define RUNS_PASSES (FOR_OPTIMIZE | FOR_VERIFY | FOR_INSPECT)
#define BUILDS (FOR_OPTIMIZE | FOR_VERIFY)

// clang-format off
const Option option_table[] = {
  {"-o", "--output", OPTION_VALUE, FIELD(output), FOR_OPTIMIZE, "FILE", NULL,
   "a .c file, - for standard output, or a program to build"},
  {NULL, "--passes", OPTION_LIST, FIELD(passes), RUNS_PASSES, "A,B", NULL,
   "run these, not the defaults; also 'default' and 'none'"},
  {NULL, "--skip", OPTION_LIST, FIELD(skip), RUNS_PASSES, "A,B", NULL,
   "leave these passes out"},
  {NULL, "--require", OPTION_LIST, FIELD(require), BUILDS, "A,B", NULL,
   "exit 1 if one of these passes applied nowhere"},
  {NULL, "--target", OPTION_VALUE, FIELD(target), RUNS_PASSES, "TARGET", "cpu,cuda,vulkan",
   "cpu, cuda or vulkan: where ! calls run"},
  {NULL, "--gpu-arch", OPTION_VALUE, FIELD(gpu_arch), FOR_ALL, "ARCH", NULL,
   "compile CUDA code for ARCH, such as sm_90; needs no GPU"},
  {"-I", NULL, OPTION_FORWARDED, FIELD(parser_flags), FOR_ALL, "DIR", NULL,
   "look for the headers of foreign C effects in DIR"},
  {"-D", NULL, OPTION_FORWARDED, FIELD(parser_flags), FOR_ALL, "NAME[=VALUE]", NULL,
   "define a macro for parsing and building"},
  {NULL, "--remarks", OPTION_OPTIONAL, FIELD(remarks), BUILDS, "KIND", "all,applied,missed",
   "say what the passes did: all, applied or missed"},
  {NULL, "--report", OPTION_VALUE, FIELD(report), FOR_OPTIMIZE, "FILE", NULL,
   "write the remarks as JSON"},
  {NULL, "--time-passes", OPTION_SWITCH, FIELD(time_passes), FOR_OPTIMIZE, NULL, NULL,
   "print the time that each pass took"},
  {NULL, "--keep-temps", OPTION_OPTIONAL, FIELD(keep_temps), BUILDS, "DIR", NULL,
   "keep intermediate files in DIR (default: NAME.temps)"},
  {NULL, "--time-limit", OPTION_VALUE, FIELD(time_limit), FOR_VERIFY, "SECONDS", NULL,
   "stop each run after this long (default: 60)"},
  {NULL, "--stdin", OPTION_VALUE, FIELD(program_input), FOR_VERIFY, "FILE", NULL,
   "give each run this standard input (default: none)"},
  {NULL, "--json", OPTION_SWITCH, FIELD(json), FOR_INSPECT | FOR_DIFF, NULL, NULL,
   "print JSON; that of inspect is a baseline for diff"},
  {NULL, "--markdown", OPTION_SWITCH, FIELD(markdown), FOR_DIFF, NULL, NULL,
   "print Markdown, for a pull request's summary"},
  {NULL, "--fail-on", OPTION_LIST, FIELD(fail_on), FOR_DIFF, "A,B",
   "masks,polls,serial-sinks,allocs,leaf-kernels,registers,passes",
   "exit 1 only if one of these got worse: masks, polls,\n"
   "serial-sinks, allocs, leaf-kernels, registers, passes"},
  {NULL, "--color", OPTION_VALUE, FIELD(color), FOR_DIFF, "WHEN", "auto,always,never",
   "auto, always or never"},
  {"-v", "--verbose", OPTION_SWITCH, FIELD(is_verbose), FOR_ALL, NULL, NULL,
   "print each command that is started"},
  {NULL, "--list-passes", OPTION_SWITCH, FIELD(list_passes), FOR_OPTIMIZE, NULL, NULL,
   "list the passes and exit"},
  {"-h", "--help", OPTION_SWITCH, FIELD(help), FOR_ALL, NULL, NULL,
   "show this text and exit"},
  {NULL, "--version", OPTION_SWITCH, FIELD(version), FOR_OPTIMIZE, NULL, NULL,
   "print the version and exit"},
  {0},
};
// clang-format on
