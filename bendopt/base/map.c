#include "base/map.h"

#include <stdint.h>
#include <string.h>

#include "base/arena.h"

typedef struct MapEntry {
  uint32_t hash;
  uint32_t size; // of the key, plus one; zero marks a free entry
  union {
    char small[sizeof(void*)];
    const char* large;
  } key;
  void* value;
} MapEntry;

static uint32_t hash_bytes(const unsigned char* bytes, size_t size) {
  uint32_t hash = 2166136261U; // FNV-1a
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 16777619U;
  return hash ^ hash >> 15;
}

static const char* entry_key(const MapEntry* entry) {
  return entry->size - 1 <= sizeof entry->key.small ? entry->key.small : entry->key.large;
}

static MapEntry* map_probe(const Map* map, uint32_t hash, const void* key, size_t size) {
  for (size_t at = hash;; at++) {
    MapEntry* entry = &map->entries[at & (map->capacity - 1)];
    if (!entry->size) return entry;
    if (entry->hash == hash && entry->size == size + 1 && memcmp(entry_key(entry), key, size) == 0)
      return entry;
  }
}

static void map_grow(Map* map) {
  Map old = *map;
  map->capacity = old.capacity ? 2 * old.capacity : 8;
  map->entries = NEW_ARRAY(MapEntry, map->capacity);
  for (size_t i = 0; i < old.capacity; i++) {
    const MapEntry* entry = &old.entries[i];
    if (entry->size) *map_probe(map, entry->hash, entry_key(entry), entry->size - 1) = *entry;
  }
}

void* map_get_bytes(const Map* map, const void* key, size_t size) {
  return map->count ? map_probe(map, hash_bytes(key, size), key, size)->value : NULL;
}

void map_put_bytes(Map* map, const void* key, size_t size, void* value) {
  if (4 * map->count >= 3 * map->capacity) map_grow(map);
  uint32_t hash = hash_bytes(key, size);
  MapEntry* entry = map_probe(map, hash, key, size);
  if (!entry->size) {
    entry->hash = hash;
    entry->size = (uint32_t)size + 1;
    if (size <= sizeof entry->key.small)
      memcpy(entry->key.small, key, size);
    else
      entry->key.large = arena_string(key, size);
    map->count++;
  }
  entry->value = value;
}

void* map_get(const Map* map, const char* name) { return map_get_bytes(map, name, strlen(name)); }

void map_put(Map* map, const char* name, void* value) {
  map_put_bytes(map, name, strlen(name), value);
}

void* map_get_at(const Map* map, const void* address) {
  return map_get_bytes(map, (const void*)&address, sizeof address);
}

void map_put_at(Map* map, const void* address, void* value) {
  map_put_bytes(map, (const void*)&address, sizeof address, value);
}
