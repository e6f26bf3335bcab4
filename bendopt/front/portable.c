// Parses spins and segments in the portable view, a batch at a time.
#include "base/embedded.h"
#include "base/text.h"
#include "front/front.h"
#include "front/lexer.h"

#include <string.h>

// Bounds libclang's memory on a large program.
enum { BATCH_BYTES = 2 << 20, DEEPEST_MACRO = 64 };

static const char PORTABLE_HEADER[] = "bendopt/front/embedded/portable.h";
static char is_portable, is_not_portable; // their addresses are Front.portable_macros' values

static void list_redefined_macros(Map* macros) {
  const char* text = embedded_text(PORTABLE_HEADER);
  Lexer lexer = lexer_over(text, (Range){0, (int)strlen(text)});
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.kind != TOKEN_DIRECTIVE) continue;
    Lexer words = lexer_inside(text, token.range);
    if (token_is(text, lexer_next(&words), "undef"))
      map_put(macros, token_string(text, lexer_next(&words)), &is_portable);
  }
}

// A macro that the header leaves alone expands as on the host, so it must not differ by view.
static bool name_is_portable(Program* program, const char* name, int depth) {
  Map* known = &program->front->portable_macros;
  const char* verdict = map_get(known, name);
  if (verdict) return verdict == &is_portable;
  const Macro* macro = map_get(&program->macros, name);
  if (!macro) return true;
  map_put(known, name, &is_portable); // a macro doesn't expand inside itself
  bool portable = !macro->next && depth < DEEPEST_MACRO;
  Lexer body = lexer_over(program->text, macro->body);
  body.in_directive = true;
  for (Token word = lexer_next(&body); portable && word.kind != TOKEN_END; word = lexer_next(&body))
    if (word.kind == TOKEN_NAME)
      portable = name_is_portable(program, token_string(program->text, word), depth + 1);
  map_put(known, name, portable ? &is_portable : &is_not_portable);
  return portable;
}

static bool definition_is_portable(Program* program, const Definition* definition) {
  if (definition->is_runtime) return false;
  FOR_EACH(name, definition->mentions) {
    if (!name_is_portable(program, name, 0)) return false;
  }
  return true;
}

static int body_begin(const Program* program, const Definition* definition) {
  return program->front->body_begins.items[definition->index];
}

static const char* function_name(const Definition* definition) {
  return definition->kind == DEFINITION_SPIN ? definition->name
                                             : string_format("WL_%s", definition->name);
}

static void add_prototypes(Program* program, Pieces* pieces, Definitions batch) {
  Map declared = {0};
  FOR_EACH(definition, batch) {
    FOR_EACH(callee, definition->callees) {
      if (callee->kind != DEFINITION_SPIN || map_get_at(&declared, callee)) continue;
      map_put_at(&declared, callee, callee);
      LIST_PUSH(pieces, (Piece){.range = {callee->range.begin, body_begin(program, callee)}});
      LIST_PUSH(pieces, (Piece){.text = ";"});
    }
  }
}

static void add_body(Program* program, Pieces* pieces, const Definition* definition) {
  Range range = definition->range;
  if (definition->kind == DEFINITION_SEGMENT) {
    range.begin = body_begin(program, definition);
    // In some layouts WL_CASE opens the brace.
    Token first = lexer_peek(lexer_over(program->text, range));
    const char* brace = token_is(program->text, first, "{") ? "" : "{";
    LIST_PUSH(pieces, (Piece){.text = string_format("Term %s(Env e) %s", function_name(definition),
                                                    brace)});
  }
  LIST_PUSH(pieces, (Piece){.range = range});
}

static void parse_batch(Program* program, Definitions batch) {
  Pieces pieces = {0};
  LIST_PUSH(&pieces, (Piece){.range = {0, program->before_spins}});
  LIST_PUSH(&pieces, (Piece){.text = embedded_text(PORTABLE_HEADER)});
  add_prototypes(program, &pieces, batch);
  FOR_EACH(definition, batch) add_body(program, &pieces, definition);

  View* view = view_of_pieces(program->text, pieces, VIEW_HOST, program->parser_flags);
  FOR_EACH(definition, batch) {
    const char* name = function_name(definition);
    Symbol* function = view_error(view, name) ? NULL : view_symbol(view, name);
    if (function && function->body) definition->function = function;
  }
  view_close(view);
}

static void want(Definitions* wanted, Definition* definition) {
  if (definition->is_parsed) return;
  definition->is_parsed = true;
  LIST_PUSH(wanted, definition);
}

void program_prefetch(Program* program, Definitions definitions) {
  if (!program->front->portable_macros.count)
    list_redefined_macros(&program->front->portable_macros);
  Definitions wanted = {0}, batch = {0};
  FOR_EACH(definition, definitions) want(&wanted, definition);
  int bytes = 0;
  for (int i = 0; i < wanted.count; i++) {
    Definition* definition = wanted.items[i];
    FOR_EACH(callee, definition->callees) {
      if (callee->kind == DEFINITION_SPIN) want(&wanted, callee);
    }
    if (definition_is_portable(program, definition)) {
      LIST_PUSH(&batch, definition);
      bytes += definition->range.end - definition->range.begin;
    }
    // Each batch parses the tables again, so batches grow with them to keep the time linear.
    bool is_full = bytes > BATCH_BYTES && bytes > 2 * program->before_spins;
    if (batch.count && (is_full || i == wanted.count - 1)) {
      parse_batch(program, batch);
      batch.count = bytes = 0;
    }
  }
}

// A parse costs about as much as the runtime in front of it, so a lone request takes along as
// much again of the definitions around it. For a small program that is all of them.
Symbol* program_function(Program* program, Definition* definition) {
  if (definition->is_parsed) return definition->function;
  Definitions batch = {0};
  int bytes = 0, count = program->definitions.count;
  for (int i = 0; i < count && bytes < 2 * program->before_spins; i++) {
    Definition* next = program->definitions.items[(definition->index + i) % count];
    if (next->is_parsed) continue;
    LIST_PUSH(&batch, next);
    bytes += next->range.end - next->range.begin;
  }
  program_prefetch(program, batch);
  return definition->function;
}
