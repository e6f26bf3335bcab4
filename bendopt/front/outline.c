// Parsing megabytes of bodies that no pass needs is what would make bendopt slow, and libclang
// can't skip chosen ones. So bodies are found by their braces, counting those inside macros.
#include "front/outline.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "front/front.h"
#include "front/lexer.h"

enum { DEEPEST_NESTING = 2000 };

// A function or macro that bodies name.
typedef struct {
  const char* text;
  int braces;                 // that its first definition leaves open, if it is a macro
  const Definition* named_by; // the last one to name it
} Name;

typedef struct {
  Program* program;
  const char* text;
  Lexer lexer;
  Map names;
  int open_conditions;
  int statement_begin; // the first token since the last `;`, `}` or directive
  int after_image;     // the end of STAT_IMG, the last thing before the spins
  bool has_segments, has_main;
  LIST(int) conditions; // by Definition.index: how many #ifs are open around it
  const char* error;
} Outline;

static Name* name_find(const Outline* outline, Token token) {
  return map_get_bytes(&outline->names, outline->text + token.range.begin,
                       (size_t)(token.range.end - token.range.begin));
}

static Name* name_intern(Outline* outline, Token token) {
  Name* name = name_find(outline, token);
  if (name) return name;
  name = NEW(Name);
  name->text = token_string(outline->text, token);
  map_put(&outline->names, name->text, name);
  return name;
}

static int punctuation(const Outline* outline, Token token) {
  return token.kind == TOKEN_PUNCTUATION ? outline->text[token.range.begin] : 0;
}

static int token_braces(const Outline* outline, Token token) {
  if (token.kind == TOKEN_NAME) {
    const Name* name = name_find(outline, token);
    return name ? name->braces : 0;
  }
  return (punctuation(outline, token) == '{') - (punctuation(outline, token) == '}');
}

static void skip_past(const Outline* outline, Lexer* lexer, int closer) {
  Token token;
  do token = lexer_next(lexer);
  while (token.kind != TOKEN_END && punctuation(outline, token) != closer);
}

// So that a macro's text can be added to, it leaves out a comment or carriage return at its end.
static int end_of_last_token(Lexer lexer) {
  int end = lexer.at;
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer))
    end = token.range.end;
  return end;
}

static void read_define(Outline* outline, Lexer words, Range range) {
  Token word = lexer_next(&words);
  if (word.kind != TOKEN_NAME) return;
  Name* name = name_intern(outline, word);
  if (outline->text[word.range.end] == '(') skip_past(outline, &words, ')');
  range.end = end_of_last_token(words);
  Macro* macro = NEW(Macro);
  *macro = (Macro){.name = name->text, .range = range, .body = {words.at, range.end}};
  Macro* first = map_get(&outline->program->macros, name->text);
  if (first) {
    while (first->next) first = first->next;
    first->next = macro;
    return;
  }
  map_put(&outline->program->macros, name->text, macro);
  int braces = 0;
  for (Token token = lexer_next(&words); token.kind != TOKEN_END; token = lexer_next(&words)) {
    braces += token_braces(outline, token);
    if (braces > DEEPEST_NESTING || braces < -DEEPEST_NESTING) return;
  }
  name->braces = braces;
}

static void read_directive(Outline* outline, Token directive) {
  Lexer words = lexer_inside(outline->text, directive.range);
  Token verb = lexer_next(&words);
  if (token_starts(outline->text, verb, "if")) outline->open_conditions++;
  if (token_is(outline->text, verb, "endif") && --outline->open_conditions < 0)
    outline->error = "it is not valid C: an #endif has no #if";
  if (token_is(outline->text, verb, "define")) read_define(outline, words, directive.range);
}

static void note_mention(Outline* outline, Definition* definition, Token token) {
  Name* name = name_find(outline, token);
  if (!name && punctuation(outline, lexer_peek(outline->lexer)) == '(')
    name = name_intern(outline, token);
  if (!name || name->named_by == definition) return;
  name->named_by = definition;
  LIST_PUSH(&definition->mentions, name->text);
}

static void read_body(Outline* outline, Definition* definition, int braces) {
  int parentheses = 0;
  for (;;) {
    Token token = lexer_next(&outline->lexer);
    if (token.kind == TOKEN_END) {
      outline->error = string_format("it is truncated: %s has no end", definition->name);
      return;
    }
    if (token.kind == TOKEN_DIRECTIVE) read_directive(outline, token);
    if (token.kind == TOKEN_NAME) note_mention(outline, definition, token);
    braces += token_braces(outline, token);
    parentheses += (punctuation(outline, token) == '(') - (punctuation(outline, token) == ')');
    if (braces + parentheses > DEEPEST_NESTING || braces > DEEPEST_NESTING) {
      outline->error =
          string_format("%s nests deeper than the limit of %d", definition->name, DEEPEST_NESTING);
      return;
    }
    if (braces <= 0) {
      definition->range.end = token.range.end;
      return;
    }
  }
}

static const char* title_of(const char* name) {
  const char* rest = strchr(name, '_');
  return rest && rest[1 + strspn(rest + 1, "0123456789")] ? rest + 1 : name;
}

static void add_definition(Outline* outline, DefinitionKind kind, Token name, int begin,
                           int open_braces) {
  Program* program = outline->program;
  Definition* definition = NEW(Definition);
  definition->kind = kind;
  definition->name = name_intern(outline, name)->text;
  definition->title = title_of(definition->name);
  definition->index = program->definitions.count;
  definition->range.begin = begin;
  if (program_find(program, definition->name))
    outline->error = string_format("it is not valid C: %s is defined twice", definition->name);
  map_put(&program->definitions_by_name, definition->name, definition);
  LIST_PUSH(&program->definitions, definition);
  LIST_PUSH(&program->front->body_begins, outline->lexer.at);
  LIST_PUSH(&outline->conditions, outline->open_conditions);
  read_body(outline, definition, open_braces);
  outline->statement_begin = -1;
}

static void read_spin(Outline* outline, Token name) {
  Program* program = outline->program;
  if (!program->before_spins) program->before_spins = outline->statement_begin;
  skip_past(outline, &outline->lexer, ')');
  if (punctuation(outline, lexer_peek(outline->lexer)) != '{') return;
  add_definition(outline, DEFINITION_SPIN, name, outline->statement_begin, 0);
  program->after_spins = outline->lexer.at;
}

static void read_segment(Outline* outline, Token head) {
  lexer_next(&outline->lexer);
  Token name = lexer_next(&outline->lexer);
  if (name.kind != TOKEN_NAME || punctuation(outline, lexer_next(&outline->lexer)) != ')') return;
  outline->has_segments = true;
  add_definition(outline, DEFINITION_SEGMENT, name, head.range.begin, token_braces(outline, head));
}

static Range read_table(Outline* outline) {
  int begin = outline->statement_begin;
  skip_past(outline, &outline->lexer, ';');
  outline->statement_begin = -1;
  return (Range){begin, outline->lexer.at};
}

// `name` follows another name, as the one being declared follows its type.
static void read_declaration(Outline* outline, Token name, int next) {
  Program* program = outline->program;
  const char* text = outline->text;
  if (outline->has_segments) {
    outline->has_main |= next == '(' && token_is(text, name, "main");
  } else if (next == '(' && token_starts(text, name, "spin_")) {
    read_spin(outline, name);
  } else if (next == '[' && !program->fid_table.end && token_is(text, name, "FID_T")) {
    program->fid_table = read_table(outline);
  } else if (next == '[' && !program->front->cid_table.end && token_is(text, name, "CID_T")) {
    program->front->cid_table = read_table(outline);
  } else if (next == '[' && !outline->after_image && token_is(text, name, "STAT_IMG")) {
    outline->after_image = read_table(outline).end;
  }
}

static void read_tokens(Outline* outline) {
  Token previous = {0};
  while (!outline->error) {
    Token token = lexer_next(&outline->lexer);
    if (token.kind == TOKEN_END) return;
    if (outline->statement_begin < 0) outline->statement_begin = token.range.begin;
    int mark = punctuation(outline, token);
    if (token.kind == TOKEN_DIRECTIVE) read_directive(outline, token);
    if (token.kind == TOKEN_DIRECTIVE || mark == ';' || mark == '}') outline->statement_begin = -1;
    if (token.kind == TOKEN_NAME) {
      int next = punctuation(outline, lexer_peek(outline->lexer));
      if (next == '(' && token_is(outline->text, token, "WL_CASE"))
        read_segment(outline, token);
      else if (previous.kind == TOKEN_NAME)
        read_declaration(outline, token, next);
    }
    previous = token;
    if (outline->statement_begin < 0) previous.kind = TOKEN_END;
  }
}

static void link_definitions(Program* program) {
  FOR_EACH(definition, program->definitions) {
    int kept = 0;
    FOR_EACH(name, definition->mentions) {
      Definition* callee = program_find(program, name);
      if (callee) {
        LIST_PUSH(&definition->callees, callee);
        LIST_PUSH(&callee->callers, definition);
      } else {
        definition->mentions.items[kept++] = name;
      }
    }
    definition->mentions.count = kept;
    definition->loops = definition_mentions(definition, "WL_AGAIN");
  }
}

// A segment that only the host runs stands inside an #if of its own.
static void find_device_segments(const Outline* outline) {
  int outermost = INT_MAX;
  FOR_EACH(definition, outline->program->definitions) {
    int conditions = outline->conditions.items[definition->index];
    if (definition->kind == DEFINITION_SEGMENT && conditions < outermost) outermost = conditions;
  }
  FOR_EACH(definition, outline->program->definitions) {
    definition->on_device = definition->kind == DEFINITION_SEGMENT &&
                            outline->conditions.items[definition->index] == outermost;
  }
}

static const char* check_whole(const Outline* outline) {
  const Program* program = outline->program;
  bool has_runtime = map_get(&program->macros, "WL_CASE") != NULL;
  if (!has_runtime && outline->open_conditions) return "it is truncated: an #if has no #endif";
  if (!has_runtime) return "it is not C that Bend emitted (make it with `bend x.bend -o x.c`)";
  if (outline->open_conditions || !outline->has_main)
    return "it is truncated: the end of Bend's runtime is missing";
  if (!program->fid_table.end || !program->front->cid_table.end || !program->before_spins)
    return "it is not a whole Bend program: its tables are missing";
  return NULL;
}

const char* outline_read(Program* program) {
  Outline outline = {.program = program, .text = program->text, .statement_begin = -1};
  outline.lexer = lexer_over(program->text, (Range){0, program->length});
  read_tokens(&outline);
  if (outline.error) return outline.error;
  if (!program->before_spins) program->before_spins = outline.after_image;
  if (!program->after_spins) program->after_spins = program->before_spins;
  link_definitions(program);
  find_device_segments(&outline);
  return check_whole(&outline);
}
