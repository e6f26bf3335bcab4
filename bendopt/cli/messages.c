#include "cli/messages.h"

#include <string.h>

#include "base/text.h"
#include "report/plain_text.h"
#include "toolchain/files.h"
#include "toolchain/progress.h"

static void say(const char* label, const char* pattern, va_list arguments) {
  Text text = {0};
  text_vprintf(&text, pattern, arguments);
  progress_print(string_format("bendopt: %s%s\n", label, plain_text(text_string(&text))));
}

ExitCode message_error(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  say("error: ", pattern, arguments);
  va_end(arguments);
  return EXIT_ERROR;
}

ExitCode message_finding(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  say("", pattern, arguments);
  va_end(arguments);
  return EXIT_FINDING;
}

void message_warning(const char* pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  say("warning: ", pattern, arguments);
  va_end(arguments);
}

ExitCode message_output(const char* text, ExitCode code) {
  const char* error = file_write("-", text, strlen(text));
  return error ? message_error("%s", error) : code;
}
