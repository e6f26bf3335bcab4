// An array's size divides 2^32, so `(base + k * stride) mod 2^32 mod size` is
// `(base mod size + k * stride) mod size` with the stride taken as signed: a U32 overflow of the
// index is one more wrap of the array, and needs no case of its own.
#include "ir/stream.h"

// While a stream straddles the array's end its steps run one at a time, so it is kept narrow.
enum { WIDEST_STREAM = 16 };
enum { LARGEST_STRIDE = 1 << 24 };

static int64_t offset_of(const Value* wrap, Value** base) {
  uint64_t offset = 0;
  *base = value_split_offset(wrap->args[0], &offset);
  return (int32_t)offset;
}

static bool is_within(int32_t number, int32_t bound) { return number >= -bound && number <= bound; }

bool stride_scatters(const Value* stride) {
  int32_t low_part = (int32_t)(stride->constant << 8) / 256; // all that counts up to 2^24 cells
  return stride->op == OP_CONSTANT && !is_within((int32_t)stride->constant, LARGEST_STRIDE) &&
         !is_within(low_part, WIDEST_STREAM);
}

// Strides that differ by the array's size name the same cells, so the one nearest to zero serves.
// A small constant stays one, which is what lets clang make vectors.
static Value* shortest_stride(Value* stride, Value* mask) {
  if (stride->op == OP_CONSTANT && is_within((int32_t)stride->constant, LARGEST_STRIDE))
    return stride;
  Value* half = value_with_constant(OP_SHIFT_RIGHT, value_with_constant(OP_ADD, mask, 1), 1);
  Value* shifted = value_binary(OP_AND, value_binary(OP_ADD, stride, half), mask);
  return value_binary(OP_SUBTRACT, shifted, half);
}

void streams_add(Streams* streams, Value* wrap, Value* stride) {
  Value* base = NULL;
  int64_t offset = offset_of(wrap, &base);
  for (int i = 0; i < streams->count; i++) {
    Stream* stream = &streams->items[i];
    if (stream->mask != wrap->args[1] || stream->base != base) continue;
    if (offset <= stream->highest - WIDEST_STREAM || offset >= stream->lowest + WIDEST_STREAM)
      continue;
    if (offset < stream->lowest) stream->lowest = offset;
    if (offset > stream->highest) stream->highest = offset;
    LIST_PUSH(&stream->wraps, wrap);
    return;
  }
  stride = shortest_stride(stride, wrap->args[1]);
  LIST_PUSH(streams, (Stream){wrap->args[1], base, stride, offset, offset, VALUES(wrap)});
}

Value* stream_start(const Stream* stream) {
  Value* index = value_with_constant(OP_ADD, stream->base, (uint64_t)stream->lowest);
  return value_binary(OP_AND, index, stream->mask);
}

static Value* goes_back(const Stream* stream) {
  return value_binary(OP_LESS, value_constant(SORT_U32, INT32_MAX), stream->stride);
}

static Value* stride_size(const Stream* stream) {
  Value* negated = value_binary(OP_SUBTRACT, value_constant(SORT_U32, 0), stream->stride);
  return value_select(goes_back(stream), negated, stream->stride);
}

static Value* stream_width(const Stream* stream) {
  return value_constant(SORT_U32, (uint64_t)(stream->highest - stream->lowest));
}

Value* stream_room(const Stream* stream) {
  Value* start = stream_start(stream);
  Value* last_start = value_binary(OP_SUBTRACT, stream->mask, stream_width(stream));
  Value* cells =
      value_select(goes_back(stream), start, value_binary(OP_SUBTRACT, last_start, start));
  Value* steps =
      value_with_constant(OP_ADD, value_binary(OP_DIVIDE, cells, stride_size(stream)), 1);
  steps = value_select(value_with_constant(OP_EQUAL, stream->stride, 0),
                       value_constant(SORT_U32, INT32_MAX), steps);
  if (stream->lowest == stream->highest) return steps;
  return value_select(value_binary(OP_LESS, last_start, start), value_constant(SORT_U32, 0), steps);
}

Value* stream_is_long(const Stream* stream, int steps) {
  Value* last_cell = value_convert(stream->mask, SORT_U64);
  Value* run = value_with_constant(OP_MULTIPLY, value_convert(stride_size(stream), SORT_U64),
                                   (uint64_t)steps - 1);
  run = value_binary(OP_ADD, run, value_convert(stream_width(stream), SORT_U64));
  return value_binary(OP_LESS_EQUAL, run, last_cell);
}

Value* stream_cell(const Stream* stream, const Value* wrap, Value* start, Value* step) {
  Value* base = NULL;
  uint64_t offset = (uint64_t)(offset_of(wrap, &base) - stream->lowest);
  Value* moved =
      value_binary(OP_MULTIPLY, step, value_unary(OP_SIGN_EXTEND, SORT_U64, stream->stride));
  return value_with_constant(OP_ADD, value_binary(OP_ADD, value_convert(start, SORT_U64), moved),
                             offset);
}
