#include "report/remarks.h"

#include "report/plain_text.h"

const char* remarks_format(Program* program, const Outcome* outcome, RemarkKinds kinds,
                           bool has_lines) {
  Text text = {0};
  const char* path = plain_text(program->path);
  FOR_EACH(result, outcome->results) {
    FOR_EACH(remark, result.remarks) {
      if (!(kinds & (remark.is_missed ? REMARKS_MISSED : REMARKS_APPLIED))) continue;
      int column = 1, line = program_line(program, remark.offset, &column);
      text_add(&text, path);
      if (has_lines) text_printf(&text, ":%d:%d", line, column);
      text_printf(&text, ": remark: %s [%s]\n", plain_text(remark.message), result.pass->name);
    }
  }
  return text_string(&text);
}

static void time_row(Text* text, const char* name, double seconds, double total) {
  text_printf(text, "%9.3f s %5.1f%%  %s\n", seconds, total > 0 ? 100 * seconds / total : 0, name);
}

const char* remarks_format_times(const Outcome* outcome, double read_seconds, double seconds) {
  Text text = {0};
  double total = read_seconds + seconds, rest = seconds;
  time_row(&text, "(reading)", read_seconds, total);
  FOR_EACH(result, outcome->results) {
    time_row(&text, result.pass->name, result.seconds, total);
    rest -= result.seconds;
  }
  time_row(&text, "(contract and printing)", rest > 0 ? rest : 0, total);
  time_row(&text, "total", total, total);
  return text_string(&text);
}
