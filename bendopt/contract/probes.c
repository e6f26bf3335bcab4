#include "contract/probes.h"

#include "base/embedded.h"
#include "front/lexer.h"

enum { MOST_ROWS = 24 };

// Errors after this mark don't count: a foreign effect may need a header that is missing here.
static const char LAST_MARK[] = "the probes end here";

// The words of a pragma, joined by single spaces.
static const char* pragma_words(const char* text, Lexer words) {
  Strings list = {0};
  for (Token word = lexer_next(&words); word.kind != TOKEN_END; word = lexer_next(&words))
    if (word.kind == TOKEN_NAME) LIST_PUSH(&list, token_string(text, word));
  return strings_join(list, " ");
}

// libclang doesn't show floating-point pragmas, so they are read from the tokens. One under an #if
// may take the promise away, but can't give it.
static bool floats_are_exact(const Program* program) {
  const char* text = program->text;
  Lexer lexer = lexer_over(text, (Range){0, program->after_spins});
  bool is_off = false;
  int conditions = 0;
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.kind != TOKEN_DIRECTIVE) continue;
    Lexer words = lexer_inside(text, token.range);
    Token verb = lexer_next(&words);
    conditions += token_starts(text, verb, "if") - token_is(text, verb, "endif");
    if (!token_is(text, verb, "pragma")) continue;
    const char* pragma = pragma_words(text, words);
    if (string_is(pragma, "clang fp contract off") || string_is(pragma, "STDC FP_CONTRACT OFF"))
      is_off |= !conditions && token.range.end <= program->before_spins;
    else if (string_starts(pragma, "clang fp") || string_starts(pragma, "STDC F") ||
             string_starts(pragma, "float_control"))
      return false;
  }
  return is_off;
}

// The view leaves out the program's segments, so the probes can take the place of one.
// One with two arguments shows the most.
static const Definition* borrow_segment(const Program* program) {
  const Definition* found = NULL;
  FOR_EACH(definition, program->definitions) {
    if (definition->kind != DEFINITION_SEGMENT || definition->is_runtime) continue;
    if (definition->result_words) continue;
    if (definition->arity == 2) return definition;
    if (!found || definition->arity < found->arity) found = definition;
  }
  return found;
}

// One segment for each kind of row in FID_T, as the front end read it.
static void describe_rows(Text* text, const Program* program) {
  Strings kinds = {0};
  text_add(text, "#define BENDOPT_ROWS(ROW)");
  FOR_EACH(segment, program->definitions) {
    if (segment->kind != DEFINITION_SEGMENT || segment->is_runtime) continue;
    char row[] = {(char)('0' + (segment->result_words > 0) + (segment->result_words > 1)),
                  (char)('0' + segment->is_bang), (char)('0' + segment->is_fork_free),
                  (char)('0' + segment->arity % 2), '\0'};
    if (kinds.count == MOST_ROWS || strings_have(kinds, row)) continue;
    LIST_PUSH(&kinds, string_format("%s", row));
    text_printf(text, " ROW(%s, %d, %d, %d, %d, %d)", segment->name, segment->id, segment->arity,
                segment->result_words, segment->is_bang, segment->is_fork_free);
  }
  text_add(text, "\n");
}

static void add_code(Text* text, ViewKind kind, Entries entries, Site site) {
  FOR_EACH(entry, entries) {
    if (!entry->in_view[kind] || !entry->code[site].length) continue;
    text_printf(text, "#undef BENDOPT_ENTRY\n#define BENDOPT_ENTRY %d\n", entry->number);
    if (site == SITE_SEGMENT) text_add(text, "if (bendopt_running == BENDOPT_ENTRY) {\n");
    text_add(text, entry->code[site].bytes);
    if (site == SITE_SEGMENT) text_add(text, "}\n");
  }
}

static const char* spins_code(const Program* program, const Definition* segment, ViewKind kind,
                              Entries entries) {
  Text text = {0};
  text_printf(&text, "#define BENDOPT_FLOATS_ARE_EXACT %d\n", floats_are_exact(program));
  if (segment)
    text_printf(&text, "#define BENDOPT_SEGMENT %s\n#define BENDOPT_TO_SEGMENT(JUMP) JUMP(%s)\n",
                segment->name, segment->name);
  describe_rows(&text, program);
  text_add(&text, embedded_text("bendopt/contract/embedded/probe.h"));
  add_code(&text, kind, entries, SITE_SPINS);
  text_printf(&text, "#error %s\n", LAST_MARK);
  return text_string(&text);
}

static const char* segment_code(const Program* program, const Definition* segment, ViewKind kind,
                                Entries entries) {
  // In some layouts WL_CASE opens the brace.
  Lexer head = lexer_over(program->text, segment->range);
  for (int i = 0; i < 4; i++) lexer_next(&head);
  Text text = {0};
  text_printf(&text, "WL_CASE(%s) %s BENDOPT_SEGMENT_HEAD\n", segment->name,
              token_is(program->text, lexer_peek(head), "{") ? "{" : "");
  add_code(&text, kind, entries, SITE_SEGMENT);
  text_add(&text, "BENDOPT_SEGMENT_TAIL\n");
  return text_string(&text);
}

Probes probes_parse(Program* program, ViewKind kind, Entries entries) {
  const Definition* segment = borrow_segment(program);
  Insertions probes = {0};
  LIST_PUSH(&probes,
            (Insertion){program->before_spins, spins_code(program, segment, kind, entries)});
  FOR_EACH(definition, program->definitions) {
    if (!segment || !definition->is_runtime) continue;
    const char* code = segment_code(program, segment, kind, entries);
    LIST_PUSH(&probes, (Insertion){definition->range.begin, code});
    break;
  }
  Text end = {0};
  add_code(&end, kind, entries, SITE_END);
  LIST_PUSH(&probes, (Insertion){program->length, text_string(&end)});

  View* view = view_of_runtime(program, kind, probes);
  const char* error = view_error(view, NULL);
  return (Probes){view, string_is(error, LAST_MARK) ? NULL : error};
}
