#include "contract/memory.h"

#include "base/arena.h"
#include "base/text.h"
#include "contract/evaluate.h"

// An address is an object's number above an offset that can reach any word of a heap.
enum { OFFSET_BITS = 45, MOST_OBJECTS = 1 << 18, BLOCK_MARGIN = 1 << 24 };
enum { CELL_BYTES = 4, CELL_BITS = 32, MOST_CELLS = 4096 };

// On any one path, no two cells of an object are at the same offset.
typedef struct {
  Word offset, value;
} Cell;

typedef struct {
  const Symbol* symbol; // of a global or function
  int64_t size;
  bool is_writable, is_initialized;
  LIST(Cell) cells;
} Object;

typedef struct {
  Word address, size;
  Access access;
} Leave;

struct Memory {
  LIST(Object*) objects;
  Map globals; // name, or a static local's Symbol -> its address
  LIST(Leave) leaves;
};

Memory* memory_new(void) {
  Memory* memory = NEW(Memory);
  LIST_PUSH(&memory->objects, NEW(Object)); // empty: null points into it
  return memory;
}

static uint64_t add_object(Machine* machine, Object object) {
  Memory* memory = machine->memory;
  if (memory->objects.count == MOST_OBJECTS) machine_fail(machine, "it runs too long");
  LIST_PUSH(&memory->objects, NEW(Object));
  *LIST_LAST(memory->objects) = object;
  return (uint64_t)(memory->objects.count - 1) << OFFSET_BITS;
}

uint64_t memory_local(Machine* machine, int64_t size) {
  return add_object(machine, (Object){.size = size, .is_writable = true});
}

uint64_t memory_block(Machine* machine) {
  return add_object(machine, (Object){.size = INT64_C(1) << OFFSET_BITS}) + BLOCK_MARGIN;
}

static bool is_constant(const Type* type) {
  return type->is_const || (type->kind == TYPE_ARRAY && is_constant(type->element));
}

uint64_t memory_global(Machine* machine, const Symbol* symbol) {
  const char* key = symbol->is_static ? string_format("%p", (const void*)symbol) : symbol->name;
  uint64_t* address = map_get(&machine->memory->globals, key);
  if (address) return *address;
  const Symbol* defined = symbol->kind == SYMBOL_GLOBAL ? view_symbol(machine->view, key) : NULL;
  if (defined) symbol = defined;
  bool is_ours = string_starts(symbol->name, "bendopt_");
  bool is_fixed = symbol->body && is_constant(symbol->type);
  address = NEW(uint64_t);
  *address = add_object(machine, (Object){.symbol = symbol,
                                          .size = symbol->type->size,
                                          .is_writable = is_ours,
                                          .is_initialized = is_ours || is_fixed});
  map_put(&machine->memory->globals, key, address);
  return *address;
}

static Object* object_at(Machine* machine, Word address) {
  Word number = word_shift_right(machine->bits, address, word_of(OFFSET_BITS), false);
  uint64_t index = machine_settle(machine, number);
  return machine->memory->objects
      .items[index < (uint64_t)machine->memory->objects.count ? index : 0];
}

const Symbol* memory_function_at(Machine* machine, Word address) {
  const Symbol* symbol = object_at(machine, address)->symbol;
  if (!symbol || symbol->kind != SYMBOL_FUNCTION)
    machine_fail(machine, "it calls an unknown address");
  return symbol;
}

// Byte `offset` of what `initial` makes of an object of `type`. Tables can be huge, so only the
// element that is read is evaluated.
static uint64_t initial_byte(Machine* machine, const Type* type, const Node* initial,
                             int64_t offset) {
  if (!initial) return 0;
  if (type->kind != TYPE_ARRAY && type->kind != TYPE_RECORD)
    return machine_settle(machine, evaluate(machine, initial)) >> 8 * offset & UINT8_MAX;
  if (initial->kind != NODE_INITIALIZER) machine_fail(machine, "a table's layout is unknown");
  if (type->kind == TYPE_ARRAY) {
    int64_t size = type->element->size;
    return initial_byte(machine, type->element, node_child(initial, (int)(offset / size)),
                        offset % size);
  }
  for (int i = 0; i < type->fields.count; i++) {
    Field field = type->fields.items[i];
    if (offset >= field.offset && offset < field.offset + field.type->size)
      return initial_byte(machine, field.type, node_child(initial, i), offset - field.offset);
  }
  return 0;
}

static Word initial_cell(Machine* machine, const Object* object, Word offset) {
  if (!object->is_initialized) {
    bool is_high_half = word_bit(offset, 2) == BIT_TRUE;
    return machine_unknown(machine, is_high_half ? CELL_BITS : 0, CELL_BITS);
  }
  int64_t first = (int64_t)machine_settle(machine, offset);
  uint64_t value = 0;
  for (int i = 0; i < CELL_BYTES && first + i < object->size; i++)
    value |= initial_byte(machine, object->symbol->type, object->symbol->body, first + i) << 8 * i;
  return word_of(value);
}

static Cell* cell_at(Machine* machine, Object* object, Word offset, bool is_read) {
  for (int i = 0; i < object->cells.count; i++) {
    Cell* cell = &object->cells.items[i];
    if (machine_decide(machine, word_equal(machine->bits, cell->offset, offset))) return cell;
  }
  if (object->cells.count == MOST_CELLS) machine_fail(machine, "it touches too much memory");
  LIST_PUSH(&object->cells,
            (Cell){offset, is_read ? initial_cell(machine, object, offset) : word_of(0)});
  return &LIST_LAST(object->cells);
}

// Where an access falls: `skip` bits into the cell at `offset`.
typedef struct {
  Object* object;
  Word offset, skip;
} Place;

static Place place_of(Machine* machine, Word address, int64_t size) {
  Bits* bits = machine->bits;
  if (size < 1 || size > 8 || (size & (size - 1))) machine_fail(machine, "it uses an unknown type");
  Object* object = object_at(machine, address);
  Word offset = word_narrow(address, OFFSET_BITS, false);
  if (!machine_knows(machine, word_less(bits, offset, word_of(object->size - size + 1), true)))
    machine_fail(machine, "it reaches outside an object");
  uint64_t within = machine_settle(machine, word_and(bits, offset, word_of(CELL_BYTES - 1)));
  if (within % (uint64_t)size) machine_fail(machine, "it makes an unaligned access");
  return (Place){object, word_and(bits, offset, word_of(-(uint64_t)CELL_BYTES)),
                 word_of(8 * within)};
}

static Word next_cell(Machine* machine, Place place) {
  return word_add(machine->bits, place.offset, word_of(CELL_BYTES));
}

Word memory_load(Machine* machine, Word address, int64_t size) {
  Bits* bits = machine->bits;
  Place place = place_of(machine, address, size);
  Word low = cell_at(machine, place.object, place.offset, true)->value;
  if (size == CELL_BYTES) return low;
  if (size < CELL_BYTES)
    return word_narrow(word_shift_right(bits, low, place.skip, false), 8 * (int)size, false);
  Word high = cell_at(machine, place.object, next_cell(machine, place), true)->value;
  return word_or(bits, low, word_shift_left(bits, high, word_of(CELL_BITS)));
}

static bool has_leave(Machine* machine, Word address, int64_t size, Access access) {
  Bits* bits = machine->bits;
  FOR_EACH(leave, machine->memory->leaves) {
    if (leave.access == ACCESS_ATOMIC && access != ACCESS_ATOMIC) continue;
    Word into = word_subtract(bits, address, leave.address);
    Word end = word_add(bits, into, word_of(size));
    if (machine_knows(machine, word_less(bits, into, leave.size, false)) &&
        machine_knows(machine, bit_not(bits, word_less(bits, leave.size, end, false))))
      return true;
  }
  return false;
}

void memory_store(Machine* machine, Word address, int64_t size, Word value, Access access) {
  Bits* bits = machine->bits;
  Place place = place_of(machine, address, size);
  if (!place.object->is_writable && !has_leave(machine, address, size, access))
    machine_fail(machine, "it writes to %s",
                 place.object->symbol ? place.object->symbol->name : "other memory");
  Cell* cell = cell_at(machine, place.object, place.offset, size < CELL_BYTES);
  if (size < CELL_BYTES) {
    Word mask = word_of(((UINT64_C(1) << 8 * size) - 1) << place.skip.value);
    Word change = word_xor(bits, cell->value, word_shift_left(bits, value, place.skip));
    cell->value = word_xor(bits, cell->value, word_and(bits, change, mask));
    return;
  }
  cell->value = word_narrow(value, CELL_BITS, false);
  if (size > CELL_BYTES)
    cell_at(machine, place.object, next_cell(machine, place), false)->value =
        word_shift_right(bits, value, word_of(CELL_BITS), false);
}

static int piece_of(Word to, Word from, int64_t size) {
  Bit is_odd = word_bit(to, 0) | word_bit(to, 1) | word_bit(from, 0) | word_bit(from, 1);
  return is_odd || size % CELL_BYTES ? 1 : CELL_BYTES;
}

void memory_copy(Machine* machine, Word to, Word from, int64_t size) {
  int piece = piece_of(to, from, size);
  for (int64_t at = 0; at < size; at += piece) {
    Word value = memory_load(machine, word_add(machine->bits, from, word_of(at)), piece);
    memory_store(machine, word_add(machine->bits, to, word_of(at)), piece, value, ACCESS_PLAIN);
  }
}

void memory_fill(Machine* machine, Word to, uint8_t byte, int64_t size) {
  int piece = piece_of(to, to, size);
  for (int64_t at = 0; at < size; at += piece)
    memory_store(machine, word_add(machine->bits, to, word_of(at)), piece,
                 word_of(byte * UINT64_C(0x01010101)), ACCESS_PLAIN);
}

void memory_allow(Machine* machine, Word address, Word size, Access access) {
  LIST_PUSH(&machine->memory->leaves, (Leave){address, size, access});
}
