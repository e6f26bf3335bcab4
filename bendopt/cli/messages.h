// Exit codes, and what bendopt says to its user.
#pragma once

typedef enum { EXIT_DONE = 0, EXIT_FINDING = 1, EXIT_ERROR = 2 } ExitCode;

// Each is one line on standard error, with control characters spelled out.
ExitCode message_error(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
ExitCode message_finding(const char* pattern, ...) __attribute__((format(printf, 1, 2)));
void message_warning(const char* pattern, ...) __attribute__((format(printf, 1, 2)));

// Writes to standard output. Returns `code`, or EXIT_ERROR if the text could not be written.
ExitCode message_output(const char* text, ExitCode code);
