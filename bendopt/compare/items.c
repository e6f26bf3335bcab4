#include "compare/items.h"

#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "front/lexer.h"

enum { DEEPEST_CONDITION = 32 };

static const char DERIVED[] = "FID_T CID_T STAT_LEN BANGS WL_RESW WL_BANK WL_LOAD WL_LAST WL_SAVE "
                              "WL_TAKE WL_SIG WL_ALL WL_TABLE MAIN_PURE";
static const char SETTINGS[] = "MAIN_FID BLK_SHR SHOW_DESC SHOW_NAMES";

typedef struct {
  int first_condition; // in Scan.conditions
  int braces;          // open at the #if; each branch starts from there
} Group;

typedef struct {
  const char* text;
  Strings derived, settings;
  Items items;
  LIST(Range) conditions;
  LIST(Group) groups;

  Item* open; // the declaration being read
  Token previous, name;
  bool is_named, is_function;
  int braces, parentheses;
} Scan;

static ItemRole role_of(const Scan* scan, const char* name) {
  if (string_is(name, "STAT_IMG")) return ITEM_IMAGE;
  if (string_starts(name, "TAB_") && name[4] >= '0' && name[4] <= '9') return ITEM_TABLE;
  if (strings_have(scan->settings, name)) return ITEM_SETTING;
  bool is_id =
      string_starts(name, "FID_") || string_starts(name, "CID_") || string_starts(name, "spin_");
  return is_id || strings_have(scan->derived, name) ? ITEM_DERIVED : ITEM_RUNTIME;
}

static Item* item_open(Scan* scan, Range range, const char* name) {
  Item* item = NEW(Item);
  *item = (Item){.name = name, .range = range};
  for (int i = 0; i < scan->conditions.count && i < DEEPEST_CONDITION; i++)
    LIST_PUSH(&item->conditions, scan->conditions.items[i]);
  LIST_PUSH(&scan->items, item);
  return item;
}

static void close_declaration(Scan* scan) {
  if (!scan->open) return;
  scan->open->name =
      scan->name.kind == TOKEN_NAME ? token_string(scan->text, scan->name) : "(unnamed)";
  scan->open->role = role_of(scan, scan->open->name);
  scan->open = NULL;
  scan->name = scan->previous = (Token){0};
  scan->is_named = scan->is_function = false;
  scan->braces = scan->parentheses = 0;
}

static bool read_condition(Scan* scan, Token verb, Range range) {
  if (token_starts(scan->text, verb, "if")) {
    LIST_PUSH(&scan->groups, (Group){scan->conditions.count, scan->braces});
    LIST_PUSH(&scan->conditions, range);
  } else if (token_starts(scan->text, verb, "el") && scan->groups.count) {
    scan->braces = scan->open ? LIST_LAST(scan->groups).braces : 0;
    LIST_PUSH(&scan->conditions, range);
  } else if (token_is(scan->text, verb, "endif") && scan->groups.count) {
    scan->conditions.count = scan->groups.items[--scan->groups.count].first_condition;
  } else {
    return false;
  }
  return true;
}

static void read_directive(Scan* scan, Range range) {
  Lexer words = lexer_inside(scan->text, range);
  Token verb = lexer_next(&words);
  if (read_condition(scan, verb, range) || scan->open) return;
  Token name = lexer_next(&words);
  bool names_macro = token_is(scan->text, verb, "define") || token_is(scan->text, verb, "undef");
  Item* item = item_open(scan, range,
                         names_macro ? token_string(scan->text, name)
                                     : string_format("#%s", token_string(scan->text, verb)));
  item->role = role_of(scan, item->name);
}

// What is declared is the last name outside brackets before a `=`, `[`, `;` or a function's `{`.
static void read_token(Scan* scan, Token token, Token next) {
  int mark = token.kind == TOKEN_PUNCTUATION ? scan->text[token.range.begin] : 0;
  if (!scan->open && (mark == '}' || mark == ';')) return;
  if (!scan->open) scan->open = item_open(scan, token.range, NULL);
  scan->open->range.end = token.range.end;
  bool is_outside = !scan->braces && !scan->parentheses;
  if (is_outside && token.kind == TOKEN_NAME && !scan->is_named &&
      !token_starts(scan->text, token, "__"))
    scan->name = token;
  if (is_outside && mark == '{' && !scan->is_named)
    scan->is_function =
        token_is(scan->text, scan->previous, ")") || token_is(scan->text, scan->previous, ":");
  scan->is_named |= is_outside && (mark == '=' || mark == '[' || scan->is_function);
  scan->braces += (mark == '{') - (mark == '}');
  scan->parentheses += (mark == '(') - (mark == ')');

  // A macro that defines a function, such as A32_LOOP(exch, v), ends with no semicolon.
  bool is_macro_call = mark == ')' && scan->name.range.begin == scan->open->range.begin &&
                       !token_is(scan->text, next, "{") && !token_is(scan->text, next, ";");
  scan->previous = token;
  if (scan->braces <= 0 && scan->parentheses <= 0 &&
      (mark == ';' || (mark == '}' && scan->is_function) || is_macro_call))
    close_declaration(scan);
}

static void read_range(Scan* scan, Range range) {
  Lexer lexer = lexer_over(scan->text, range);
  for (Token token = lexer_next(&lexer), next; token.kind != TOKEN_END; token = next) {
    next = lexer_next(&lexer);
    if (token.kind == TOKEN_DIRECTIVE)
      read_directive(scan, token.range);
    else
      read_token(scan, token, next);
  }
  close_declaration(scan);
}

Items items_read(const Program* program) {
  Scan scan = {.text = program->text,
               .derived = string_split(DERIVED, " "),
               .settings = string_split(SETTINGS, " ")};
  int at = string_starts(program->text, "\xEF\xBB\xBF") ? 3 : 0;
  FOR_EACH(definition, program->definitions) {
    read_range(&scan, (Range){at, definition->range.begin});
    if (definition->is_runtime) item_open(&scan, definition->range, definition->name);
    at = definition->range.end;
  }
  read_range(&scan, (Range){at, program->length});
  return scan.items;
}
