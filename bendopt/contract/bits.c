#include "contract/bits.h"

#include <string.h>

#include "base/arena.h"

enum { FIRST_CAPACITY = 1 << 12, MOST_NODES = 1 << 18, MOST_SPLITS = 1 << 22 };

typedef struct {
  uint32_t rank;
  Bit high, low;
  Bit next; // in its bucket
} Decision;

typedef struct {
  Bit condition, then, otherwise, result;
} Memo;

struct Bits {
  Decision* nodes;
  Bit* buckets;
  Memo* memos;
  uint32_t count, capacity, splits;
};

static uint32_t slot_of(const Bits* bits, uint64_t a, uint64_t b, uint64_t c) {
  uint64_t hash = a * 0x9E3779B97F4A7C15U + b * 0xC2B2AE3D27D4EB4FU + c * 0x165667B19E3779F9U;
  return (uint32_t)(hash >> 40) & (bits->capacity - 1);
}

static void link_node(Bits* bits, Bit bit) {
  Decision* node = &bits->nodes[bit];
  Bit* bucket = &bits->buckets[slot_of(bits, node->rank, node->high, node->low)];
  node->next = *bucket;
  *bucket = bit;
}

static void resize(Bits* bits, uint32_t capacity) {
  Decision* nodes = NEW_ARRAY(Decision, capacity);
  if (bits->nodes) memcpy(nodes, bits->nodes, bits->count * sizeof *nodes);
  bits->nodes = nodes;
  bits->buckets = NEW_ARRAY(Bit, capacity);
  bits->memos = NEW_ARRAY(Memo, capacity);
  bits->capacity = capacity;
  for (Bit bit = BIT_TRUE + 1; bit < bits->count; bit++) link_node(bits, bit);
}

Bits* bits_new(void) {
  Bits* bits = NEW(Bits);
  resize(bits, FIRST_CAPACITY);
  bits->nodes[BIT_FALSE].rank = bits->nodes[BIT_TRUE].rank = UINT32_MAX;
  bits->count = 2;
  return bits;
}

bool bits_exhausted(const Bits* bits) {
  return bits->count == MOST_NODES || bits->splits == MOST_SPLITS;
}

static Bit decision(Bits* bits, uint32_t rank, Bit high, Bit low) {
  if (high == low || bits_exhausted(bits)) return low;
  for (Bit bit = bits->buckets[slot_of(bits, rank, high, low)]; bit; bit = bits->nodes[bit].next) {
    const Decision* node = &bits->nodes[bit];
    if (node->rank == rank && node->high == high && node->low == low) return bit;
  }
  if (bits->count == bits->capacity) resize(bits, 4 * bits->capacity);
  bits->nodes[bits->count] = (Decision){rank, high, low, BIT_FALSE};
  link_node(bits, bits->count);
  return bits->count++;
}

Bit bit_unknown(Bits* bits, uint32_t rank) { return decision(bits, rank, BIT_TRUE, BIT_FALSE); }

// `bit` once the unknown of `rank`, above which it tests nothing, has `value`.
static Bit given(const Bits* bits, Bit bit, uint32_t rank, bool value) {
  const Decision* node = &bits->nodes[bit];
  if (node->rank != rank) return bit;
  return value ? node->high : node->low;
}

Bit bit_select(Bits* bits, Bit condition, Bit then, Bit otherwise) {
  if (condition == BIT_TRUE || then == otherwise) return then;
  if (condition == BIT_FALSE || bits_exhausted(bits)) return otherwise;
  if (then == BIT_TRUE && otherwise == BIT_FALSE) return condition;
  Memo memo = bits->memos[slot_of(bits, condition, then, otherwise)];
  if (memo.condition == condition && memo.then == then && memo.otherwise == otherwise)
    return memo.result;

  bits->splits++;
  uint32_t rank = bits->nodes[condition].rank;
  if (bits->nodes[then].rank < rank) rank = bits->nodes[then].rank;
  if (bits->nodes[otherwise].rank < rank) rank = bits->nodes[otherwise].rank;
  Bit halves[2];
  for (int value = 0; value < 2; value++)
    halves[value] = bit_select(bits, given(bits, condition, rank, value),
                               given(bits, then, rank, value), given(bits, otherwise, rank, value));
  Bit result = decision(bits, rank, halves[1], halves[0]);
  bits->memos[slot_of(bits, condition, then, otherwise)] =
      (Memo){condition, then, otherwise, result};
  return result;
}
