"""Programs that build values of a random type, read them in forks, and leave joins to free them.

Each builds again after freeing, and reads again what it kept, so that a node that is freed twice
or too early changes the hash.
"""

from dice import Dice
from expressions import made, summed
from syntax import build, call, define, match
from trees import wrapped

SELF = "@Tree"
FIELDS = ["U32", SELF, "Nat", "F32", "Chain", "Couple", SELF]
Shape = list[str]


def shapes_of(dice: Dice) -> list[Shape]:
    """The fields of each constructor but the tip. The first constructor branches."""
    shapes = []
    for number, part in enumerate([dice.part(), *dice.parts(2, 45)]):
        shape = [SELF] * (1 if number else 2)
        for field in part.parts(part.pick([2, 2, 3, 9]), 55):
            shape.insert(field.below(len(shape) + 1), field.pick(FIELDS))
        shapes.append(shape)
    return shapes


def node(number: int, shape: Shape, children: list[str]) -> str:
    """Fields past the last of `children` get a tip."""
    left = iter(children)
    fields = [next(left, "@Tip{id}") if kind == SELF else made(kind, "id") for kind in shape]
    return build(f"@Node{number}", fields)


def spine(dice: Dice, shapes: list[Shape]) -> str:
    number = dice.below(len(shapes))
    side = dice.pick(["@Tip{id}", node(0, shapes[0], [])])
    children = [side] * dice.below(shapes[number].count(SELF)) + ["tail"]
    again = call("@spine", "rest", "U32.inc(id)", node(number, shapes[number], children))
    given = {"n": "Nat", "id": "U32", "tail": SELF}
    return define("@spine", given, SELF, match("n", {"0n": ["tail"], "1n+rest": [again]}))


def grow(dice: Dice, shapes: list[Shape]) -> str:
    tip = dice.pick(["@Tip{id}", "tip", "@spine(U32.to_nat(U32.and(id, 7)), id, tip)", "@Tip{id}"])
    fork = "l r = @grow(below, U32.shl(id), tip) @grow(below, T.mix(id, 1), tip)"
    children = ["l", "r"]
    way = dice.pick(["full", "full", "lopsided", "twice the same"])
    if way == "lopsided":
        length = f"U32.to_nat(U32.and(id, {dice.pick([15, 255])}))"
        fork = f"l r = @grow(below, U32.shl(id), tip) @spine({length}, id, tip)"
    elif way == "twice the same":
        fork, children = "+l = @grow(below, T.mix(id, 1), tip)", ["l", "l"]
    if dice.chance(40):
        number = dice.below(len(shapes))
        children[0] = node(number, shapes[number], children[:1])
    children = children[::-1] if dice.chance(50) else children
    body = match("depth", {"0n": [tip], "1n++below": [fork, node(0, shapes[0], children)]})
    return define("@grow", {"depth": "Nat", "id": "U32", "+tip": SELF}, SELF, body)


def probe(name: str, dice: Dice, shapes: list[Shape]) -> str:
    """Reads at most two children of a node, down to `depth`."""
    cases = {"@Tip{mass}": ["U32.xor(mass, salt)"]}
    for number, shape in enumerate(shapes):
        fields = {f"f{k}": kind for k, kind in enumerate(shape)}
        children = [call(name, "below", field, "salt") for field in fields if fields[field] == SELF]
        result = "salt"
        for field, kind in fields.items():
            if kind != SELF and not dice.chance(30):
                result = f"T.mix({result}, {summed(kind, field)})"
        body = [f"l = {children[0]}", f"T.mix({result}, l)"]
        if len(children) > 1:
            body = [
                f"l r = {children[0]} {dice.pick(children[1:])}",
                f"T.mix(T.mix({result}, l), r)",
            ]
        cases[build(f"@Node{number}", fields)] = body
    body = match("depth", {"0n": ["salt"], "1n++below": match("tree", cases)})
    return define(name, {"depth": "Nat", "tree": SELF, "salt": "U32"}, "U32", body)


def measure(dice: Dice) -> list[str]:
    """`@measure` is the last to use its tree."""
    given = {"+tree": SELF, "id": "U32"}
    fork = f"a b = @probe({dice.pick([11, 4, 1])}n, tree, id) @probe(3n, tree, 2)"
    body = dice.pick(
        [
            [fork, "T.mix(U32.shl(a), b)"],
            [fork, "deep(2n, T.mix(U32.shl(a), b))"],
            [fork, "c d = @probe(2n, tree, a) deep(3n, b)", "T.mix(c, d)"],
            ["a = @probe(9n, tree, id)", "T.mix(a, 1)"],
            [
                "a = @probe(2n, tree, id)",
                "unused b = @grow(7n, a, tree) deep(3n, id)",
                "@second(unused, b)",
            ],
            ["unused b = @forest(tree, id) deep(3n, id)", "@clear(unused, b)"],
        ]
    )
    cells = f"Array<{SELF}>"
    forest = [
        "other = @grow(5n, id, @Tip{id})",
        f"Array.set({SELF}, Array.new({SELF}, U32.to_nat(U32.and(id, 7)), tree), id, other)",
    ]
    return [
        define("@forest", {"tree": SELF, "id": "U32"}, cells, forest),
        define("@clear", {"unused": cells, "result": "U32"}, "U32", ["T.mix(result, 1)"]),
        define("@second", {"unused": SELF, "result": "U32"}, "U32", ["T.mix(result, 1)"]),
        define("@measure", given, "U32", body),
    ]


def use(dice: Dice, shapes: list[Shape]) -> str:
    body = [
        "+depth = U32.to_nat(T.below(id, 1, 10))",
        "+kept = @grow(U32.to_nat(T.below(id, 2, 6)), id, @Tip{id})",
    ]
    hash_so_far = "id"
    for number, part in enumerate([dice.part(), dice.part()]):
        body.append(f"t{number} = @grow(depth, {hash_so_far}, {part.pick(['@Tip{id}', 'kept'])})")
        tree = part.pick(
            [
                f"t{number}",
                node(0, shapes[0], ["kept", f"t{number}"]),
                node(0, shapes[0], [f"t{number}", "kept"]),
                f"@spine(U32.to_nat(T.below(id, 3, 3000)), id, t{number})",
            ]
        )
        body.append(f"+h{number} = @measure({tree}, {hash_so_far})")
        hash_so_far = f"h{number}"
    body += ["last = @probe(12n, kept, h0)", "T.mix(last, h1)"]
    return define("@use", {"id": "U32"}, "U32", body)


def generate(dice: Dice) -> list[str]:
    shapes = shapes_of(dice.part())
    lines = [f"type {SELF} is Data:", "  @Tip{mass: U32}"]
    for number, shape in enumerate(shapes):
        lines.append("  " + build(f"@Node{number}", (f"f{k}: {v}" for k, v in enumerate(shape))))
    defs = ["\n".join(lines), spine(dice.part(), shapes), grow(dice.part(), shapes)]
    defs += [probe("@probe", dice.part(), shapes), *measure(dice.part()), use(dice.part(), shapes)]
    defs.append(
        define("@top", {"seed": "U32"}, "U32", ["result = @use!(seed)", "T.mix(result, 1)"])
    )
    return wrapped(dice.part(), defs)
