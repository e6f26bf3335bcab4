#include "toolchain/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "toolchain/files.h"

// Not in the arena: these are read after it is released.
typedef struct Folder {
  struct Folder* next;
  char path[];
} Folder;

enum { REMOVE_ATTEMPTS = 8, HANDLER_STACK_BYTES = 1 << 17 };

static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2,
                                     SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGILL,  SIGFPE};
static Folder* volatile folders;
static volatile pid_t child_group;
static pid_t owner;
static int hold_depth;
static sigset_t mask_before_hold;

// Runs in a signal handler, so it allocates nothing. It never follows a link. It tries again
// because a killed compiler's last file may land after the folder was read.
static void tree_remove(int parent, const char* name) {
  for (int attempt = 0; attempt < REMOVE_ATTEMPTS; attempt++) {
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) {
      unlinkat(parent, name, 0);
      return;
    }
    alignas(struct dirent64) char entries[1024];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
      for (ssize_t at = 0; at < size;) {
        const struct dirent64* entry = (const struct dirent64*)(entries + at);
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
          tree_remove(folder, entry->d_name);
        at += entry->d_reclen;
      }
    }
    close(folder);
    if (unlinkat(parent, name, AT_REMOVEDIR) == 0) return;
  }
}

static void clean_up(void) {
  if (getpid() != owner) return;
  if (child_group) {
    kill(-child_group, SIGKILL);
    waitpid(child_group, NULL, 0);
  }
  for (const Folder* folder = folders; folder; folder = folder->next)
    tree_remove(AT_FDCWD, folder->path);
}

// Dying of the signal itself tells a shell or make to stop too.
static void on_signal(int number) {
  clean_up();
  signal(number, SIG_DFL);
  raise(number);
}

// So that the folders go after a stack overflow too.
static void handler_stack_install(void) {
  static char bytes[HANDLER_STACK_BYTES];
  stack_t before;
  if (sigaltstack(NULL, &before) == 0 && before.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = sizeof bytes}, NULL);
}

// A signal that is ignored, as under nohup, or that a sanitizer handles stays as it is.
static void handlers_install(void) {
  if (owner) return;
  owner = getpid();
  atexit(clean_up);
  signal(SIGCHLD, SIG_DFL); // ignored, it would lose each child's exit status
  handler_stack_install();
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, before;
  sigfillset(&action.sa_mask);
  for (int i = 0; i < COUNT_OF(ending_signals); i++)
    if (sigaction(ending_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
      sigaction(ending_signals[i], &action, NULL);
}

void scratch_ignore_write_signals(void) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

void scratch_hold_signals(void) {
  handlers_install();
  sigset_t all;
  sigfillset(&all);
  if (hold_depth++ == 0) sigprocmask(SIG_BLOCK, &all, &mask_before_hold);
}

void scratch_release_signals(void) {
  if (--hold_depth == 0) sigprocmask(SIG_SETMASK, &mask_before_hold, NULL);
}

void scratch_watch_child(pid_t group) { child_group = group; }

void scratch_leave_to_parent(void) {
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_DFL);
  sigprocmask(SIG_SETMASK, &mask_before_hold, NULL);
}

static const char* folder_make(const char* parent, const char* name, const char** error) {
  const char* pattern = path_join(path_absolute(parent), name);
  size_t size = strlen(pattern) + 1;
  Folder* folder = malloc(sizeof(Folder) + size);
  scratch_hold_signals();
  const char* path = folder ? mkdtemp(memcpy(folder->path, pattern, size)) : NULL;
  if (path) {
    folder->next = folders;
    folders = folder;
  } else {
    *error = strerror(errno);
    free(folder);
  }
  scratch_release_signals();
  return path ? arena_string(path, size - 1) : NULL;
}

const char* scratch_folder_in(const char* parent, const char** error) {
  return folder_make(parent, ".bendopt-XXXXXX", error);
}

const char* scratch_folder(const char** error) {
  const char* parent = getenv("TMPDIR");
  if (!parent || !*parent) parent = "/tmp";
  const char* path = folder_make(parent, "bendopt-XXXXXX", error);
  if (!path) *error = string_format("%s: can't make a temporary folder: %s", parent, *error);
  return path;
}

void scratch_remove(const char* folder) {
  scratch_hold_signals();
  for (Folder* volatile* link = &folders; *link; link = &(*link)->next) {
    Folder* found = *link;
    if (!string_is(found->path, folder)) continue;
    tree_remove(AT_FDCWD, folder);
    *link = found->next;
    free(found);
    break;
  }
  scratch_release_signals();
}
