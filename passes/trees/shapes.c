// Every variable starts as uniform and is raised until nothing changes.
#include "passes/trees/shapes.h"

#include <assert.h>

#include "base/arena.h"

static Shape stored_shape(const Map* map, const Value* value) {
  return (Shape)((uintptr_t)map_get_at(map, value) >> 1);
}

static void store_shape(Map* map, const Value* value, Shape shape) {
  map_put_at(map, value, (void*)((uintptr_t)shape << 1 | 1));
}

// What an operation makes of one rising operand, when the others are at most level.
static Shape shape_from_rising(const Value* value, bool is_first) {
  if (value->sort == SORT_F32) return SHAPE_SCATTERED;
  switch (value->op) {
  case OP_ADD:
  case OP_ADVANCE:
  case OP_AND:
  case OP_OR:
  case OP_WRAP:
  case OP_SELECT:
  case OP_CONVERT: return SHAPE_RISING;
  case OP_SUBTRACT:
  case OP_REMAINDER: return is_first ? SHAPE_RISING : SHAPE_SCATTERED;
  case OP_SHIFT_RIGHT:
  case OP_DIVIDE:
    if (value->args[1]->op == OP_CONSTANT && value->args[1]->constant < 3) return SHAPE_SCATTERED;
    return is_first ? SHAPE_LEVEL : SHAPE_SCATTERED;
  case OP_EQUAL:
  case OP_LESS: return SHAPE_LEVEL;
  default: return SHAPE_SCATTERED;
  }
}

static Shape derive(Shapes* shapes, const Value* value) {
  Shape widest = SHAPE_UNIFORM;
  int rising = 0;
  for (int i = 0; i < value->arg_count; i++) {
    Shape shape = shape_of(shapes, value->args[i]);
    rising += shape == SHAPE_RISING;
    if (shape > widest) widest = shape;
  }
  if (widest != SHAPE_RISING) return widest;
  // Two such terms are mostly a row and a column, cut from one index by masks.
  if (rising > 1 && value->op != OP_SELECT && value->op != OP_ADD && value->op != OP_OR)
    return SHAPE_SCATTERED;
  return shape_from_rising(value, shape_of(shapes, value->args[0]) == SHAPE_RISING);
}

Shape shape_of(Shapes* shapes, Value* value) {
  if (!value->newest) return SHAPE_UNIFORM;
  if (value->op == OP_VARIABLE) return stored_shape(&shapes->variables, value);
  if (!map_get_at(&shapes->derived, value))
    store_shape(&shapes->derived, value, derive(shapes, value));
  return stored_shape(&shapes->derived, value);
}

bool shapes_vary(Shapes* shapes, Value* value) { return shape_of(shapes, value) != SHAPE_UNIFORM; }

bool shapes_diverge(const Shapes* shapes, const Statement* loop) {
  return map_get_at(&shapes->divergent, loop) != NULL;
}

Value* shapes_cell_index(Shapes* shapes, Value* pointer) {
  if (pointer->op != OP_ADVANCE || pointer->sort != SORT_CELLS32 ||
      shapes_vary(shapes, pointer->args[0]) || pointer->args[1]->limit > UINT32_MAX)
    return NULL;
  return value_convert(pointer->args[1], SORT_U32);
}

static void raise_to(Shapes* shapes, const Value* variable, Shape shape) {
  if (shape <= stored_shape(&shapes->variables, variable)) return;
  store_shape(&shapes->variables, variable, shape);
  shapes->grew = true;
}

static void raise_all(Shapes* shapes, Values variables, Shape shape) {
  FOR_EACH(variable, variables) raise_to(shapes, variable, shape);
}

static void feed(Shapes* shapes, Values targets, Values sources) {
  for (int i = 0; i < targets.count && i < sources.count; i++)
    raise_to(shapes, targets.items[i], shape_of(shapes, sources.items[i]));
}

// Where a block's yield and break lead.
typedef struct {
  Values yield_to;
  Statement* loop;
  bool is_partial; // some lanes of the loop's step may have gone another way
} Place;

static void visit_block(Shapes* shapes, Block block, Place place);

static void visit_if(Shapes* shapes, const Statement* branch, Place place) {
  Shape condition = shape_of(shapes, branch->args.items[0]);
  if (block_falls_through(branch->body) && block_falls_through(branch->otherwise))
    raise_all(shapes, branch->results, condition > SHAPE_LEVEL ? SHAPE_SCATTERED : condition);
  Place arm = {branch->results, place.loop, place.is_partial || condition != SHAPE_UNIFORM};
  visit_block(shapes, branch->body, arm);
  visit_block(shapes, branch->otherwise, arm);
}

static void visit_break(Shapes* shapes, const Statement* exit, Place place) {
  assert(place.loop);
  feed(shapes, place.loop->results, exit->args);
  if (!place.is_partial) return;
  map_put_at(&shapes->divergent, place.loop, place.loop);
  raise_all(shapes, place.loop->results, SHAPE_SCATTERED);
}

static void visit_access_or_call(Shapes* shapes, const Statement* statement) {
  bool is_own = statement->kind == STATEMENT_SEGMENT || statement->kind == STATEMENT_SPIN ||
                (statement->effects & (EFFECT_WRITES | EFFECT_HEAP));
  if (is_own) raise_all(shapes, statement->results, SHAPE_SCATTERED);
  FOR_EACH(argument, statement->args) {
    Shape shape = shape_of(shapes, argument);
    raise_all(shapes, statement->results, shape == SHAPE_RISING ? SHAPE_SCATTERED : shape);
  }
}

static void visit_block(Shapes* shapes, Block block, Place place) {
  FOR_EACH(statement, block) {
    switch (statement->kind) {
    case STATEMENT_IF: visit_if(shapes, statement, place); break;
    case STATEMENT_LOOP:
      feed(shapes, statement->carried, statement->args);
      visit_block(shapes, statement->body, (Place){statement->carried, statement, false});
      break;
    case STATEMENT_YIELD: feed(shapes, place.yield_to, statement->args); break;
    case STATEMENT_BREAK: visit_break(shapes, statement, place); break;
    default: visit_access_or_call(shapes, statement); break;
    }
  }
}

Shapes* shapes_of(const Flow* flow, const Shape* parameters) {
  Shapes* shapes = NEW(Shapes);
  for (int i = 0; i < flow->parameters.count; i++)
    raise_to(shapes, flow->parameters.items[i], parameters[i]);
  do {
    shapes->grew = false;
    shapes->derived = (Map){0};
    visit_block(shapes, flow->body, (Place){0});
  } while (shapes->grew);
  return shapes;
}

static bool idles_in(Shapes* shapes, Block block, bool is_masked) {
  FOR_EACH(statement, block) {
    bool is_loop = statement->kind == STATEMENT_LOOP;
    bool masks = is_masked || (is_loop && shapes_diverge(shapes, statement)) ||
                 (statement->kind == STATEMENT_IF && shapes_vary(shapes, statement->args.items[0]));
    if ((masks && is_loop && block_falls_through(statement->body)) ||
        idles_in(shapes, statement->body, masks) || idles_in(shapes, statement->otherwise, masks))
      return true;
  }
  return false;
}

bool shapes_idle_in_loops(Shapes* shapes, Block block) { return idles_in(shapes, block, false); }
