#include "compare/listing.h"

#include <string.h>

#include "base/arena.h"
#include "base/map.h"

const char* const listing_kind_names[LISTING_KINDS] = {"spin", "segment", "constructor", "settings",
                                                       "runtime"};

// FNV-1a, moved so that the empty string hashes to 0. Baselines store it, so it must not change.
uint64_t hash_bytes(uint64_t hash, const void* bytes, size_t size) {
  const uint64_t basis = 0xCBF29CE484222325U;
  hash ^= basis;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t*)bytes)[i]) * 0x100000001B3U;
  return hash ^ basis;
}

Strings listing_set_text(Listing* listing, const char* text) {
  Strings references = {0};
  Map ranks = {0}; // a marked name -> its rank by first mention, from 1
  uint64_t hash = 0;
  for (const char* at = text; *at;) {
    size_t plain = strcspn(at, MARK_LOCAL MARK_REFERENCE);
    hash = hash_bytes(hash, at, plain);
    at += plain;
    if (!*at) break;
    size_t length = strcspn(at, MARK_END);
    uintptr_t rank = (uintptr_t)map_get_bytes(&ranks, at, length);
    if (!rank) {
      rank = ranks.count + 1;
      map_put_bytes(&ranks, at, length, (void*)rank);
      if (*at == *MARK_REFERENCE) LIST_PUSH(&references, arena_string(at + 1, length - 1));
    }
    const uint8_t marked[] = {(uint8_t)*at, (uint8_t)rank, (uint8_t)(rank >> 8),
                              (uint8_t)(rank >> 16)};
    hash = hash_bytes(hash, marked, sizeof marked);
    at += length;
  }
  listing->text = text;
  listing->hash = hash;
  return references;
}
