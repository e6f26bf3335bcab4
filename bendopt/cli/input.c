#include "cli/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/request.h"
#include "toolchain/bend.h"
#include "toolchain/files.h"
#include "toolchain/progress.h"
#include "toolchain/scratch.h"

const char* input_check(const char* path) {
  if (string_is(path, "-") || access(path, R_OK) == 0) return NULL;
  return string_format("%s: %s", path, strerror(errno));
}

static const char* bend_source_read(Input* input, const Options* options, const char* keep_folder) {
  const char* error = input_check(input->path);
  const char* folder = error ? NULL : scratch_folder(&error);
  if (!folder) return error;
  const char* name = string_format("%s.c", path_name(input->path));
  error = bend_emit(input->path, path_join(folder, name), options->is_verbose);
  if (!error) error = file_read(path_join(folder, name), &input->text);
  scratch_remove(folder);
  if (error) return string_format("%s: %s", input->path, error);
  input->has_lines = keep_folder != NULL;
  if (!keep_folder) return NULL;
  input->title = path_join(keep_folder, name);
  return file_write(input->title, input->text.bytes, input->text.length);
}

const char* input_read(Input* input, const char* path, const Options* options,
                       const char* keep_folder) {
  *input = (Input){.path = path, .title = path_shown(path), .has_lines = true};
  const char* error = string_ends(path, ".bend") ? bend_source_read(input, options, keep_folder)
                                                 : file_read(path, &input->text);
  if (!error && !input->text.length) return string_format("%s: the file is empty", input->title);
  return error;
}

const char* input_parse(Input* input, const Options* options) {
  const char* error = NULL;
  double start = progress_clock();
  progress_begin(string_format("reading %s", input->title));
  input->program = program_read(input->title, input->text.bytes, (int)input->text.length,
                                options->parser_flags, &error);
  progress_end();
  input->parse_seconds = progress_clock() - start;
  return input->program ? NULL : string_format("%s: %s", input->title, error);
}

const char* input_load(Input* input, Request* request, const Options* options) {
  *input = (Input){0};
  const char* error = request_make(request, options, (Strings){0});
  if (!error) error = input_read(input, options->files.items[0], options, request->keep_folder);
  if (!error) error = input_parse(input, options);
  return error ? error : request_make(request, options, input->program->earlier_passes);
}

void input_close(Input* input) {
  if (input->program) program_close(input->program);
  input->program = NULL;
}
