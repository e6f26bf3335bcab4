#include "compare/tokens.h"

#include <string.h>

#include "base/arena.h"
#include "compare/listing.h"
#include "front/lexer.h"
#include "report/plain_text.h"

enum { DEEPEST_INDENT = 24 };

typedef struct {
  Text* out;
  const char* text;
  Constants* constants;
  Map locals;
  const char *previous, *before_previous; // spellings
  bool at_line_start, in_directive;
  bool in_declaration; // a name after its comma is declared too
  int braces, parentheses;
  int record_braces; // how many were open inside the outermost struct, or 0
} Layout;

static bool is_mark(const char* spelling, const char* marks) {
  return *spelling && !spelling[1] && strchr(marks, *spelling);
}

static bool is_keyword(const char* word) {
  static const char* const keywords[] = {"return", "else", "goto",   "case",   "if",    "for",
                                         "while",  "do",   "switch", "struct", "union", "define"};
  for (int i = 0; i < COUNT_OF(keywords); i++)
    if (string_is(word, keywords[i])) return true;
  return false;
}

static bool is_name(const char* word) {
  return (*word == '_' || ((*word | ' ') >= 'a' && (*word | ' ') <= 'z')) && !is_keyword(word);
}

// Types are known by how they are spelled, which is enough to tell `u64* p` from `a * b`.
static bool looks_like_type(const char* word) {
  bool is_sized = strchr("uf", *word) && *word && word[1] >= '1' && word[1] <= '9';
  bool is_capitalized = *word >= 'A' && *word <= 'Z' && strpbrk(word, "abcdefghijklmnopqrstuvwxyz");
  return is_sized || is_capitalized || string_ends(word, "_t") || string_is(word, "char") ||
         string_is(word, "void") || string_is(word, "int") || string_is(word, "long") ||
         string_is(word, "FILE") || string_is(word, "*");
}

static bool declares_local(const Layout* layout, Token next) {
  if ((!layout->braces && !layout->parentheses && !layout->in_directive) || layout->record_braces)
    return false;
  if (next.kind != TOKEN_PUNCTUATION || !strchr("=;,)[", layout->text[next.range.begin]))
    return false;
  if (is_mark(layout->previous, "*")) return looks_like_type(layout->before_previous);
  if (is_mark(layout->previous, ",")) return layout->in_declaration && !layout->parentheses;
  return is_name(layout->previous) && !string_is(layout->before_previous, "#");
}

static const char* spell_name(Layout* layout, const char* name, Token next) {
  if (is_mark(layout->previous, ".") || string_is(layout->previous, "->")) return name;
  if (declares_local(layout, next)) {
    layout->in_declaration |= !layout->parentheses;
    map_put(&layout->locals, name, string_format(MARK_LOCAL "%s" MARK_END, name));
  }
  const char* local = map_get(&layout->locals, name);
  if (local) return local;
  if (layout->constants) return constants_name(layout->constants, name);
  return string_starts(name, "FID_") || string_starts(name, "CID_") ? upper_case(name) : name;
}

static bool needs_space(const Layout* layout, const char* spelling) {
  const char* previous = layout->previous;
  if (is_mark(previous, "([.!~#") || string_is(previous, "->")) return false;
  if (is_mark(spelling, ",;)].") || string_is(spelling, "->")) return false;
  if (is_mark(spelling, "([")) return !is_name(previous) && !is_mark(previous, ")]");
  return !is_mark(spelling, "*") || !looks_like_type(previous);
}

static void end_line(Layout* layout) {
  if (!layout->at_line_start) text_add(layout->out, "\n");
  layout->at_line_start = true;
}

static void put(Layout* layout, const char* spelling, const char* shown, Token next) {
  if (is_mark(spelling, "}") && layout->braces) {
    if (layout->braces-- == layout->record_braces) layout->record_braces = 0;
  }
  for (int i = 0; layout->at_line_start && i < layout->braces && i < DEEPEST_INDENT; i++)
    text_add(layout->out, "  ");
  if (!layout->at_line_start && needs_space(layout, spelling)) text_add(layout->out, " ");
  text_add(layout->out, shown);
  layout->at_line_start = false;

  layout->parentheses += is_mark(spelling, "(") - (is_mark(spelling, ")") && layout->parentheses);
  layout->braces += is_mark(spelling, "{");
  bool opens_record = string_is(layout->previous, "struct") ||
                      string_is(layout->before_previous, "struct") ||
                      string_is(layout->previous, "enum");
  if (is_mark(spelling, "{") && opens_record && !layout->record_braces)
    layout->record_braces = layout->braces;
  if (is_mark(spelling, ";{")) layout->in_declaration = false;
  bool goes_on = token_is(layout->text, next, "else") || token_is(layout->text, next, ";") ||
                 token_is(layout->text, next, ",");
  if (is_mark(spelling, ";{}") && !layout->parentheses && !goes_on) end_line(layout);
  layout->before_previous = layout->previous;
  layout->previous = spelling;
}

// The lexer gives one character at a time, but `- -` is not `--`.
static Token join_operator(Lexer* lexer, Token token) {
  static const char PAIRS[] = "->++--<<>><=>===!=&&||+=-=*=/=%=&=|=^=##";
  for (const char* pair = PAIRS; *pair && token.range.end < lexer->end; pair += 2) {
    if (memcmp(lexer->text + token.range.begin, pair, 2) != 0) continue;
    token.range.end = ++lexer->at;
    break;
  }
  return token;
}

// A macro's parameters are its locals.
static void note_parameters(Layout* layout, Lexer words) {
  if (!token_is(layout->text, lexer_next(&words), "define")) return;
  if (layout->text[lexer_next(&words).range.end] != '(') return;
  for (Token word = lexer_next(&words);
       word.kind != TOKEN_END && !token_is(layout->text, word, ")"); word = lexer_next(&words)) {
    const char* name = token_string(layout->text, word);
    if (word.kind == TOKEN_NAME)
      map_put(&layout->locals, name, string_format(MARK_LOCAL "%s" MARK_END, name));
  }
}

static void print_all(Layout* layout, Lexer lexer);

static void print_directive(Layout* outer, Range range) {
  end_line(outer);
  Layout layout = {outer->out,          outer->text,           outer->constants,
                   .previous = "",      .before_previous = "", .at_line_start = true,
                   .in_directive = true};
  Lexer words = lexer_inside(outer->text, range);
  note_parameters(&layout, words);
  put(&layout, "#", "#", (Token){0});
  print_all(&layout, words);
}

static void print_all(Layout* layout, Lexer lexer) {
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer)) {
    if (token.kind == TOKEN_DIRECTIVE) {
      print_directive(layout, token.range);
      continue;
    }
    if (token.kind == TOKEN_PUNCTUATION) token = join_operator(&lexer, token);
    const char* spelling = token_string(layout->text, token);
    Token next = lexer_peek(lexer);
    put(layout, spelling,
        token.kind == TOKEN_NAME ? spell_name(layout, spelling, next) : plain_text(spelling), next);
  }
  end_line(layout);
}

void tokens_print(Text* out, const char* text, Range range, Constants* constants) {
  Layout layout = {
      out, text, constants, .previous = "", .before_previous = "", .at_line_start = true};
  print_all(&layout, lexer_over(text, range));
}
