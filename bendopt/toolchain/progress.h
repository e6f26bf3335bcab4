// A status line on standard error for steps that take over two seconds, on a terminal only.
#pragma once

// Steps nest. With a NULL `activity` the step around it stays on show.
void progress_begin(const char* activity);
void progress_end(void);

// Writes to standard error without running into the status line.
void progress_print(const char* text);

double progress_clock(void); // monotonic seconds
