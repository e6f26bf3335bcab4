#include "compare/constants.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "compare/listing.h"
#include "front/lexer.h"

enum { LONGEST_STRING = 60, LONGEST_TABLE = 8 };

// One element of the image or of a table.
typedef struct {
  uint64_t hash;   // of it and all it points at
  uint64_t number; // its last one
  const Constructor* constructor;
  bool is_pointer; // `number` is then a place in the image
} Element;
typedef LIST(Element) Elements;

struct Constants {
  const Program* program;
  Map spellings;    // name -> as a listing has it
  Map constructors; // by symbol, and by that as a reference
  Elements image;
};

const char* upper_case(const char* name) {
  char* copy = arena_string(name, strlen(name));
  for (char* at = copy; *at; at++) *at = (char)toupper((unsigned char)*at);
  return copy;
}

static uint64_t hash_fields(const Constants* constants, uint64_t hash, int arity, uint64_t place) {
  for (uint64_t at = place; at < (uint64_t)constants->image.count && at - place < (uint64_t)arity;
       at++)
    hash = hash_bytes(hash, &constants->image.items[at].hash, sizeof hash);
  return hash;
}

// Bend lays a node out before any that points at it, so one pass hashes them all.
static Element read_element(const Constants* constants, Lexer* lexer, Token* end) {
  const char* text = constants->program->text;
  Element element = {0};
  for (int depth = 0;;) {
    *end = lexer_next(lexer);
    depth += token_is(text, *end, "(") - token_is(text, *end, ")");
    if (end->kind == TOKEN_END || token_is(text, *end, "}") ||
        (!depth && token_is(text, *end, ",")))
      break;
    if (end->kind == TOKEN_NUMBER) {
      element.number = strtoull(text + end->range.begin, NULL, 0);
      if (!element.is_pointer) element.hash = hash_bytes(element.hash, &element.number, 8);
    } else if (end->kind == TOKEN_NAME) {
      const char* name = token_string(text, *end);
      if (!element.constructor) element.constructor = constants_constructor(constants, name);
      element.is_pointer |= string_is(name, "STAT_OFF");
      element.hash = hash_bytes(element.hash, upper_case(name), strlen(name));
    }
  }
  if (element.is_pointer && element.constructor)
    element.hash = hash_fields(constants, element.hash, element.constructor->arity, element.number);
  return element;
}

static void read_elements(const Constants* constants, const Item* item, Elements* elements) {
  const char* text = constants->program->text;
  Lexer lexer = lexer_over(text, item->range);
  Token token;
  do token = lexer_next(&lexer);
  while (token.kind != TOKEN_END && !token_is(text, token, "{"));
  do LIST_PUSH(elements, read_element(constants, &lexer, &token));
  while (token_is(text, token, ","));
}

static const char* spell_table(const Constants* constants, const Item* item) {
  Elements elements = {0};
  read_elements(constants, item, &elements);
  Text text = {0};
  uint64_t hash = 0;
  for (int i = 0; i < elements.count; i++) {
    hash = hash_bytes(hash, &elements.items[i].hash, sizeof hash);
    if (i < LONGEST_TABLE) text_printf(&text, "%" PRIu64 ", ", elements.items[i].number);
  }
  return string_format("table<%s#%016" PRIx64 ">", text_string(&text), hash);
}

Constants* constants_read(const Program* program, Items items) {
  Constants* constants = NEW(Constants);
  constants->program = program;
  for (int i = 0; i < program->constructors.count; i++) {
    Constructor* constructor = &program->constructors.items[i];
    if (!constructor->name) continue;
    char* reference = string_format(MARK_REFERENCE "%s" MARK_END, constructor->name);
    map_put(&constants->constructors, constructor->name, constructor);
    map_put(&constants->constructors, reference, constructor);
    map_put(&constants->spellings, constructor->name, reference);
  }
  FOR_EACH(definition, program->definitions) {
    map_put(&constants->spellings, definition->name,
            definition->is_runtime ? (char*)upper_case(definition->name)
                                   : string_format(MARK_REFERENCE "%s" MARK_END, definition->name));
  }
  FOR_EACH(item, items) {
    if (item->role == ITEM_IMAGE) read_elements(constants, item, &constants->image);
  }
  FOR_EACH(item, items) {
    if (item->role == ITEM_TABLE)
      map_put(&constants->spellings, item->name, (void*)spell_table(constants, item));
  }
  return constants;
}

const char* constants_name(Constants* constants, const char* word) {
  const char* spelling = map_get(&constants->spellings, word);
  return spelling ? spelling : word;
}

const Constructor* constants_constructor(const Constants* constants, const char* symbol) {
  return map_get(&constants->constructors, symbol);
}

// The start of the string at `place`, for people to recognise it by.
static const char* string_start(const Constants* constants, uint64_t place) {
  Text text = {0};
  for (int i = 0; place < (uint64_t)constants->image.count - 1 && constants->image.count; i++) {
    uint64_t code = constants->image.items[place].number;
    if (i == LONGEST_STRING) return string_format("\"%s\"... ", text_string(&text));
    if (code >= ' ' && code <= '~')
      text_printf(&text, "%c", (int)code);
    else
      text_printf(&text, "\\u{%" PRIx64 "}", code);
    Element rest = constants->image.items[place + 1];
    if (!rest.is_pointer) break;
    place = rest.number;
  }
  return string_format("\"%s\" ", text_string(&text));
}

const char* constants_of_call(Constants* constants, const char* callee, Expressions arguments) {
  if (!string_is(callee, "term_ctr") || arguments.count != 2 || !arguments.items[0]->pattern)
    return NULL;
  const Constructor* constructor = constants_constructor(constants, arguments.items[0]->pattern);
  const Expression* base = arguments.items[1];
  uint64_t place = 0;
  if (string_is(base->pattern, HOLE " + " HOLE) && base->operands.items[1]->is_number) {
    place = base->operands.items[1]->number;
    base = base->operands.items[0];
  }
  if (!constructor || !string_is(base->pattern, "STAT_OFF")) return NULL;
  bool is_string = strcasecmp(constructor->name, "CID_SCon") == 0;
  return string_format("%s<%s#%016" PRIx64 ">", arguments.items[0]->pattern,
                       is_string ? string_start(constants, place) : "",
                       hash_fields(constants, 0, constructor->arity, place));
}
