#include "toolchain/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "toolchain/files.h"
#include "toolchain/progress.h"
#include "toolchain/scratch.h"

enum { KEPT_BYTES = 64 << 20, READ_BYTES = 1 << 16, EXIT_NOT_STARTED = 127 };
enum { OUTPUT, ERRORS, START_ERROR, PIPE_COUNT };
enum { READ_END, WRITE_END };

Strings process_arguments(const char* const* until_null) {
  Strings arguments = {0};
  for (; *until_null; until_null++) LIST_PUSH(&arguments, *until_null);
  return arguments;
}

void process_add_arguments(Strings* arguments, Strings more) {
  FOR_EACH(argument, more) { LIST_PUSH(arguments, argument); }
}

// So that a printed command can be pasted into a shell.
static const char* quoted(const char* word) {
  const char* plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
  if (*word && !word[strspn(word, plain)]) return word;
  Text text = {0};
  for (; *word; word++) text_add(&text, *word == '\'' ? "'\\''" : arena_string(word, 1));
  return string_format("'%s'", text_string(&text));
}

static void command_print(const Command* command) {
  Strings words = {0};
  FOR_EACH(argument, command->arguments) {
    LIST_PUSH(&words, quoted(command->program && !words.count ? command->program : argument));
  }
  progress_print(string_format("%s\n", strings_join(words, " ")));
}

static char** null_terminated(Strings strings) {
  char** vector = NEW_ARRAY(char*, strings.count + 1);
  for (int i = 0; i < strings.count; i++) vector[i] = (char*)strings.items[i];
  return vector;
}

static Strings environment_with(Strings settings) {
  Strings environment = {0};
  process_add_arguments(&environment, settings);
  for (char** inherited = environ; *inherited; inherited++) {
    size_t name_length = strcspn(*inherited, "=") + 1;
    bool is_set = false;
    FOR_EACH(setting, settings) { is_set |= strncmp(setting, *inherited, name_length) == 0; }
    if (!is_set) LIST_PUSH(&environment, *inherited);
  }
  return environment;
}

// In a group of its own, so that one signal reaches a compiler's assembler and linker too.
static _Noreturn void child_become(const Command* command, char** arguments, char** environment,
                                   int pipes[PIPE_COUNT][2]) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  scratch_leave_to_parent();
  int input = open(command->input_path ? command->input_path : "/dev/null", O_RDONLY);
  if (input >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
      dup2(pipes[OUTPUT][WRITE_END], STDOUT_FILENO) >= 0 &&
      dup2(pipes[ERRORS][WRITE_END], STDERR_FILENO) >= 0 &&
      (!command->folder || chdir(command->folder) == 0)) {
    if (input > STDERR_FILENO) close(input);
    execvpe(command->program ? command->program : command->arguments.items[0], arguments,
            environment);
  }
  int cause = errno;
  (void)!write(pipes[START_ERROR][WRITE_END], &cause, sizeof cause);
  _exit(EXIT_NOT_STARTED);
}

static pid_t child_start(const Command* command, int pipes[PIPE_COUNT][2]) {
  char** arguments = null_terminated(command->arguments);
  char** environment = null_terminated(environment_with(command->environment));
  scratch_hold_signals();
  pid_t child = fork();
  if (child == 0) child_become(command, arguments, environment, pipes);
  if (child > 0) {
    setpgid(child, child);
    scratch_watch_child(child);
  }
  scratch_release_signals();
  return child;
}

// False at the end of the stream.
static bool capture_read(Capture* capture, int stream) {
  char bytes[READ_BYTES];
  ssize_t count = read(stream, bytes, sizeof bytes);
  if (count <= 0) return count < 0 && errno == EINTR;
  for (ssize_t i = 0; i < count; i++) // FNV-1a
    capture->hash = (capture->hash ^ (unsigned char)bytes[i]) * 0x100000001b3;
  if (capture->size < KEPT_BYTES) text_append(&capture->text, bytes, (size_t)count);
  capture->size += (uint64_t)count;
  return true;
}

// Leaves the child a zombie, so that its group's number stays ours to signal.
static bool child_has_ended(pid_t child) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

// The streams can close before the child ends, or be held open after it by something it started.
static void child_follow(pid_t child, int pipes[PIPE_COUNT][2], double deadline,
                         ProcessResult* result) {
  struct pollfd streams[] = {{.fd = pipes[OUTPUT][READ_END], .events = POLLIN},
                             {.fd = pipes[ERRORS][READ_END], .events = POLLIN}};
  Capture* captures[] = {&result->output, &result->errors};
  for (;;) {
    bool has_ended = child_has_ended(child);
    bool is_open = streams[OUTPUT].fd >= 0 || streams[ERRORS].fd >= 0;
    int milliseconds = is_open ? 100 : 1;
    if (poll(streams, COUNT_OF(streams), has_ended ? 0 : milliseconds) == 0 && has_ended) return;
    for (int i = 0; i < COUNT_OF(streams); i++)
      if (streams[i].revents && !capture_read(captures[i], streams[i].fd)) streams[i].fd = -1;
    if (deadline > 0 && progress_clock() > deadline) {
      result->timed_out = !has_ended;
      return;
    }
  }
}

static void child_reap(pid_t child, ProcessResult* result) {
  kill(-child, SIGKILL);
  scratch_hold_signals();
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  scratch_watch_child(0);
  scratch_release_signals();
  result->exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

ProcessResult process_run(const Command* command) {
  if (command->is_verbose) command_print(command);
  ProcessResult result = {.exit_code = -1};
  int pipes[PIPE_COUNT][2], opened = 0;
  while (opened < PIPE_COUNT && pipe2(pipes[opened], O_CLOEXEC) == 0) opened++;
  double start = progress_clock();
  pid_t child = opened == PIPE_COUNT ? child_start(command, pipes) : -1;
  if (child < 0) result.start_error = errno;
  for (int i = 0; i < opened; i++) close(pipes[i][WRITE_END]);
  if (child > 0) {
    progress_begin(command->activity);
    (void)!read(pipes[START_ERROR][READ_END], &result.start_error, sizeof result.start_error);
    child_follow(child, pipes, command->time_limit > 0 ? start + command->time_limit : 0, &result);
    child_reap(child, &result);
    progress_end();
  }
  result.seconds = progress_clock() - start;
  for (int i = 0; i < opened; i++) close(pipes[i][READ_END]);
  return result;
}

const char* process_failure(const ProcessResult* result) {
  if (result->start_error)
    return string_format("could not be started: %s", strerror(result->start_error));
  if (result->timed_out) return "ran out of time";
  if (result->signal) {
    const char* name = sigabbrev_np(result->signal);
    return name ? string_format("was killed by SIG%s", name)
                : string_format("was killed by signal %d", result->signal);
  }
  return result->exit_code ? string_format("exited with code %d", result->exit_code) : NULL;
}

const char* process_run_tool(const Command* command) {
  ProcessResult result = process_run(command);
  progress_print(text_string(&result.output.text));
  progress_print(text_string(&result.errors.text));
  const char* failure = process_failure(&result);
  return failure ? string_format("%s %s", path_name(command->arguments.items[0]), failure) : NULL;
}

static bool is_executable(const char* path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char* process_find(const char* name) {
  if (strchr(name, '/')) return is_executable(name) ? name : NULL;
  const char* search_path = getenv("PATH");
  Strings folders = string_split(search_path ? search_path : "/bin:/usr/bin", ":");
  FOR_EACH(folder, folders) {
    const char* path = path_join(folder, name);
    if (is_executable(path)) return path;
  }
  return NULL;
}
