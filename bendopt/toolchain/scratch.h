// Temporary folders. They go, with all they hold, when bendopt exits or a signal ends it.
#pragma once

#include <sys/types.h>

// A new private folder, as an absolute path. NULL, with the cause in `error`, if none can be made.
const char* scratch_folder(const char** error); // under $TMPDIR, else /tmp
const char* scratch_folder_in(const char* parent, const char** error);

void scratch_remove(const char* folder); // sooner than at exit

// Makes a closed pipe or a file size limit a write error rather than a signal.
void scratch_ignore_write_signals(void);

// Between these a signal waits, so that what is done there is done whole. They nest.
void scratch_hold_signals(void);
void scratch_release_signals(void);

// For process.c: the process group to end before the folders go (0 for none), and what a forked
// child calls to get ordinary signals back.
void scratch_watch_child(pid_t group);
void scratch_leave_to_parent(void);
