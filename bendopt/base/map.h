// Hash maps in the arena. A zeroed Map is empty, and an absent key gives NULL.
// There is no iteration: its order would leak addresses into the output.
#pragma once

#include <stddef.h>

typedef struct {
  struct MapEntry* entries;
  size_t count, capacity;
} Map;

// The map keeps its own copy of a key.
void* map_get_bytes(const Map* map, const void* key, size_t size);
void map_put_bytes(Map* map, const void* key, size_t size, void* value);

void* map_get(const Map* map, const char* name);
void map_put(Map* map, const char* name, void* value);

// Keyed by the address itself.
void* map_get_at(const Map* map, const void* address);
void map_put_at(Map* map, const void* address, void* value);
