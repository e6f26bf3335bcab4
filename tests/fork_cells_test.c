// The guards that leaves or steps touch separate cells, against trying every pair of them.

#include <criterion/criterion.h>
#include <string.h>

#include "ir/fork_cells.h"
#include "support/support.h"

static ForkTree* tree_in(const char* fixture, const char* name) {
  TestForms forms = test_stored_forms(fixture);
  const char* why = NULL;
  FOR_EACH(form, forms) {
    if (form.is_numbered) continue;
    const char* text = test_read(form.path);
    Program* program = program_read(form.path, text, (int)strlen(text), (Strings){0}, &why);
    cr_assert(program, "%s", why);
    ForkTree* tree = fork_tree_of(program, program_find(program, name),
                                  (FlowOptions){.inlines_loops = true}, &why);
    program_close(program);
    cr_assert(tree, "%s", why);
    return tree;
  }
  cr_assert_fail("%s has no stored form with names", fixture);
  return NULL;
}

typedef struct {
  Map replacements;
  uint32_t size;
} Call;

// Every array has `size` cells, and is at an address that equals its handle.
static void bind_arrays(Value* value, void* context) {
  Call* call = context;
  if (value->op == OP_MASK)
    map_put_at(&call->replacements, value, value_constant(SORT_U32, call->size - 1));
  if (value->op == OP_LOCATION)
    map_put_at(&call->replacements, value, value_substitute(value->args[0], &call->replacements));
}

static bool holds(const ForkTree* tree, Value* guard, uint32_t size, const uint64_t* arguments) {
  Call call = {.size = size};
  for (int i = 0; i < tree->parameters.count; i++) {
    Value* parameter = tree->parameters.items[i];
    map_put_at(&call.replacements, parameter, value_constant(parameter->sort, arguments[i]));
  }
  Map seen = {0};
  value_walk(guard, &seen, bind_arrays, &call);
  const Value* result = value_substitute(guard, &call.replacements);
  cr_assert_eq(result->op, OP_CONSTANT);
  return result->constant != 0;
}

// In next_cell, step s of leaf l reads the cell at 512 l + stride s, and writes the next.
static bool next_cell_collides(uint32_t leaves, uint32_t steps, uint32_t stride, uint32_t size,
                               bool within_leaf) {
  for (uint32_t a = 0; a < leaves * steps; a++) {
    for (uint32_t b = 0; b < leaves * steps; b++) {
      if (within_leaf ? a == b : a / steps == b / steps) continue;
      uint32_t written = 512 * (a / steps) + stride * (a % steps) + 1;
      uint32_t read = 512 * (b / steps) + stride * (b % steps);
      if ((written - read) % size == 0 || (written - read - 1) % size == 0) return true;
    }
  }
  return false;
}

static const uint32_t STRIDES[] = {0,   1,   2,   3,   4,    6,    8,   31,  32, 33,
                                   170, 171, 511, 512, 2048, 4096, ~0U, ~1U, ~2U};
enum { STRIDE_COUNT = sizeof STRIDES / sizeof *STRIDES };

Test(fork_cells, steps_that_pass_the_guard_never_collide) {
  ForkTree* tree = tree_in("kernel_steps", "FID_next_cell");
  const char* why = NULL;
  const LeafSteps* steps = fork_steps_apart(tree, &why);
  cr_assert(steps, "%s", why);
  int passed = 0, apart = 0;
  for (uint32_t size = 1; size <= 4096; size *= 4) {
    for (int i = 0; i < STRIDE_COUNT; i++) {
      for (uint32_t count = 2; count <= 40; count++) {
        bool passes = holds(tree, steps->guard, size, (uint64_t[]){3, count, STRIDES[i], 0, 1});
        bool collides = next_cell_collides(1, count, STRIDES[i], size, true);
        cr_assert(!passes || !collides, "%u steps of %u in %u cells", count, STRIDES[i], size);
        passed += passes;
        apart += !collides;
      }
    }
  }
  cr_expect_gt(passed, apart * 2 / 3, "%d of %d", passed, apart);
  cr_expect_not(holds(tree, steps->guard, 4096, (uint64_t[]){3, (1ULL << 32) + 2, 2, 0, 1}));
}

Test(fork_cells, leaves_that_pass_the_guard_never_collide) {
  ForkTree* tree = tree_in("kernel_steps", "FID_next_cell");
  const char* why = NULL;
  Value* guard = fork_leaves_apart(tree, &why);
  cr_assert(guard, "%s", why);
  for (uint32_t size = 512; size <= 32768; size *= 4) {
    for (int i = 0; i < STRIDE_COUNT; i++) {
      for (uint32_t count = 0; count <= 18; count++) {
        bool passes = holds(tree, guard, size, (uint64_t[]){2, count, STRIDES[i], 0, 1});
        cr_assert(!passes || !next_cell_collides(4, count, STRIDES[i], size, false),
                  "%u steps of %u in %u cells", count, STRIDES[i], size);
      }
    }
  }
  cr_expect(holds(tree, guard, 4096, (uint64_t[]){3, 511, 1, 0, 1}), "in blocks");
  cr_expect_not(holds(tree, guard, 4096, (uint64_t[]){3, 512, 1, 0, 1}), "one cell too far");
  cr_expect_not(holds(tree, guard, 4096, (uint64_t[]){4, 511, 1, 0, 1}), "round the array");
  cr_expect(holds(tree, guard, 32768, (uint64_t[]){2, 16, 2048, 0, 1}), "interleaved");
}

Test(fork_cells, an_array_that_is_written_must_not_be_the_one_that_is_read) {
  ForkTree* tree = tree_in("stencil", "FID_sweep");
  const char* why = NULL;
  Values guards = VALUES(fork_leaves_apart(tree, &why), fork_steps_apart(tree, &why)->guard);
  FOR_EACH(guard, guards) {
    cr_expect(holds(tree, guard, 256, (uint64_t[]){4, 16, 16, 16, 0, 1, 2}));
    cr_expect_not(holds(tree, guard, 256, (uint64_t[]){4, 16, 16, 16, 0, 1, 1}));
    cr_expect_not(holds(tree, guard, 256, (uint64_t[]){4, 17, 16, 16, 0, 1, 2}));
  }
}

Test(fork_cells, indices_that_are_not_affine_have_no_proof) {
  const char* why = NULL;
  cr_expect_null(fork_leaves_apart(tree_in("matmul", "FID_tiles"), &why));
  cr_expect(strstr(why, "not indexed by a multiple"), "%s", why);
}
