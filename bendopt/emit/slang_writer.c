// Lines, temporaries and errors of the Slang translator.
#include "emit/slang_writer.h"

#include <string.h>

void slang_fail(Writer* writer, const char* pattern, ...) {
  if (writer->program->error) return;
  Text message = {0};
  if (writer->frame) text_printf(&message, "%s: ", writer->frame->function->name);
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(&message, pattern, arguments);
  va_end(arguments);
  writer->program->error = text_string(&message);
}

void slang_line(Writer* writer, const char* pattern, ...) {
  Text* text = writer->frame->text;
  text_printf(text, "%*s", 2 * writer->frame->depth, "");
  va_list arguments;
  va_start(arguments, pattern);
  text_vprintf(text, pattern, arguments);
  va_end(arguments);
  text_add(text, "\n");
}

void slang_open(Writer* writer, const char* head) {
  slang_line(writer, "%s%s{", head, *head ? " " : "");
  writer->frame->depth++;
}

void slang_else(Writer* writer) {
  writer->frame->depth--;
  slang_open(writer, "} else");
}

void slang_close(Writer* writer) {
  writer->frame->depth--;
  slang_line(writer, "}");
}

Text* slang_divert(Writer* writer, Text* aside) {
  Text* before = writer->frame->text;
  writer->frame->text = aside;
  writer->frame->depth++;
  return before;
}

void slang_resume(Writer* writer, Text* before) {
  writer->frame->text = before;
  writer->frame->depth--;
}

const char* slang_temporary(Writer* writer, const char* type, const char* value) {
  const char* name = string_format("t%d", writer->frame->temporaries++);
  slang_line(writer, "%s %s%s%s;", type, name, value ? " = " : "", value ? value : "");
  return name;
}

static bool is_temporary(const char* text) {
  return text[0] == 't' && text[1] && text[1 + strspn(text + 1, "0123456789")] == 0;
}

Operand slang_keep(Writer* writer, Operand value) {
  if (!value.is_constant && !value.is_table && !is_temporary(value.text))
    value.text = slang_temporary(writer, slang_operand_type(writer, value), value.text);
  return value;
}
