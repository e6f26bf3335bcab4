#include "contract/entries.h"

#include <string.h>

#include "base/arena.h"
#include "base/embedded.h"

static const char FOLDER[] = "bendopt/contract/embedded/";
static const char FACT[] = "BENDOPT_FACT(";
static const char* const VIEW_NAMES[VIEW_KINDS] = {"host", "cuda-host", "device"};
static const char* const SITE_NAMES[SITES] = {"spins", "segment", "end"};

static void read_pragma(Entry* entry, const char* line, Site* site) {
  // clang-format puts spaces round a hyphen, so they mean nothing.
  Text joined = {0};
  for (const char* at = line; *at; at++)
    if (*at != ' ' || (at[1] != '-' && at[-1] != '-')) text_append(&joined, at, 1);
  Strings words = string_split(joined.bytes, " ");
  for (int kind = 0; kind < VIEW_KINDS && strings_have(words, "views"); kind++)
    entry->in_view[kind] = strings_have(words, VIEW_NAMES[kind]);
  for (int place = 0; place < SITES && strings_have(words, "at"); place++)
    if (strings_have(words, SITE_NAMES[place])) *site = (Site)place;
}

// `head` is what follows BENDOPT_FACT(. The claim may be several string literals.
static void read_fact(Entry* entry, const char* head) {
  head += strspn(head, " \n");
  Text claim = {0};
  for (const char* at = strchr(head, '"'); at && *at == '"'; at += strspn(at, " \n")) {
    size_t length = strcspn(++at, "\"");
    text_append(&claim, at, length);
    at += length + (at[length] != '\0');
  }
  const char* function =
      string_format("bendopt_fact_%d_%.*s", entry->number, (int)strcspn(head, ","), head);
  LIST_PUSH(&entry->facts, (Fact){function, text_string(&claim)});
}

static Entry* read_entry(const EmbeddedFile* file, int number) {
  const char* name = file->path + strlen(FOLDER);
  const char* summary = file->text + strspn(file->text, "/ ");
  Entry* entry = NEW(Entry);
  entry->name = arena_string(name, strlen(name) - strlen(".c"));
  entry->summary = arena_string(summary, strcspn(summary, "\n"));
  entry->number = number;
  entry->in_view[VIEW_HOST] = true;
  Site site = SITE_SPINS;
  for (const char* line = file->text; *line;) {
    size_t length = strcspn(line, "\n");
    size_t whole = length + (line[length] != '\0');
    if (string_starts(line, FACT)) read_fact(entry, line + strlen(FACT));
    if (string_starts(line, "#pragma bendopt "))
      read_pragma(entry, arena_string(line, length), &site);
    else
      text_append(&entry->code[site], line, whole);
    line += whole;
  }
  return entry;
}

Entries entries_read(void) {
  Entries entries = {0};
  for (const EmbeddedFile* file = embedded_files; file->path; file++)
    if (string_starts(file->path, FOLDER) && string_ends(file->path, ".c"))
      LIST_PUSH(&entries, read_entry(file, entries.count + 1));
  return entries;
}
