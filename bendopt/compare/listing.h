// A definition in normal form: text in which spelling that means nothing is gone or marked.
#pragma once

#include <stdint.h>

#include "base/text.h"

// In a listing's text, a local is MARK_LOCAL name MARK_END, and another of the program's
// definitions is MARK_REFERENCE symbol MARK_END.
#define MARK_LOCAL "\001"
#define MARK_REFERENCE "\002"
#define MARK_END "\003"

typedef enum {
  LISTING_SPIN,
  LISTING_SEGMENT,
  LISTING_CONSTRUCTOR,
  LISTING_SETTINGS, // the entry point, and what else holds for the whole program
  LISTING_RUNTIME,
  LISTING_KINDS
} ListingKind;

extern const char* const listing_kind_names[LISTING_KINDS];

typedef enum {
  COST_MASKS,
  COST_POLLS,
  COST_SERIAL_SINKS,
  COST_ALLOCATIONS,
  COST_COUNT_OPERATIONS,
  COST_LEAF_KERNELS,
  COSTS
} Cost;

typedef struct Listing Listing;
typedef LIST(Listing*) Listings;

struct Listing {
  ListingKind kind;
  const char* symbol;  // in the C: "spin_dot", "FID_WALK_J5"
  const char* name;    // for people: its Bend name, if the file has one
  const char* text;    // NULL if it came from a baseline
  uint64_t hash;       // of the text, less the names of locals and references
  Listings references; // each once, in order of first mention
  int costs[COSTS];
  Listing* partner; // the same definition in the other file; see matching.h
};

// Gives it `text` and its hash. Returns the symbols it refers to, in order of first mention.
Strings listing_set_text(Listing* listing, const char* text);

uint64_t hash_bytes(uint64_t hash, const void* bytes, size_t size); // start from 0
