#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20, ALIGNMENT = 8, EXIT_NO_MEMORY = 2 };

typedef struct Chunk {
  struct Chunk* previous;
  alignas(ALIGNMENT) char bytes[];
} Chunk;

static Chunk* newest_chunk;
static char* free_bytes;
static size_t free_size;
static int generation;

static char* chunk_add(size_t size) {
  Chunk* chunk = calloc(1, sizeof(Chunk) + size);
  if (!chunk) {
    fputs("bendopt: out of memory\n", stderr);
    exit(EXIT_NO_MEMORY);
  }
  chunk->previous = newest_chunk;
  newest_chunk = chunk;
  return chunk->bytes;
}

void* arena_alloc(size_t size) {
  size = size ? (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
  if (size > CHUNK_BYTES / 4) return chunk_add(size);
  if (size > free_size) {
    free_bytes = chunk_add(CHUNK_BYTES);
    free_size = CHUNK_BYTES;
  }
  free_size -= size;
  free_bytes += size;
  return free_bytes - size;
}

char* arena_string(const char* text, size_t length) {
  return memcpy(arena_alloc(length + 1), text, length);
}

void arena_release(void) {
  while (newest_chunk) {
    Chunk* previous = newest_chunk->previous;
    free(newest_chunk);
    newest_chunk = previous;
  }
  free_size = 0;
  generation++;
}

int arena_generation(void) { return generation; }
