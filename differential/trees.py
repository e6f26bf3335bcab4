"""Programs that are a fork tree of scalars. `@run` takes a seed, which also picks the depth."""

from dice import Dice
from expressions import MAKERS, expression, folded, hashed, made, summed
from syntax import Variables, binders, build, call, define, match, record

KINDS = ["U32", "U32", "F32", "F32", "Nat"]
LEVELS = {2: 11, 3: 7, 4: 6}  # by fanout


def wrapped(dice: Dice, defs: list[str]) -> list[str]:
    """Adds `@run`, which reaches `@top(seed)` in one of the ways that real programs do."""
    way = dice.pick(["direct", "direct", "wrapper", "twice", "loop", "forked"])
    if way in ("wrapper", "twice", "loop", "forked"):
        defs = [text.replace("!(", "(") for text in defs]
    given = {"seed": "U32"}
    body = [f"@top{'' if way == 'direct' else '!'}(seed)"]
    if way == "twice":
        defs.append(
            define(
                "@more",
                given,
                "U32",
                ["+first = @top(seed)", "second = @top(first)", "T.mix(first, second)"],
            )
        )
    elif way == "forked":
        defs.append(
            define(
                "@more",
                given,
                "U32",
                ["l r = @top(seed) @top(U32.not(seed))", "T.mix(U32.shl(l), r)"],
            )
        )
    elif way == "loop":
        cases = {
            "0n": ["seed"],
            "1n+rest": ["result = @top(seed)", "@more(rest, T.mix(seed, result))"],
        }
        defs.append(define("@more", {"n": "Nat"} | given, "U32", match("n", cases)))
    if way in ("twice", "forked", "loop"):
        body = [f"@more!({'2n, ' if way == 'loop' else ''}seed)"]
    return [*defs, define("@run", given, "U32", body)]


class Tree:
    def __init__(self, dice: Dice) -> None:
        self.fanout = dice.pick([2, 2, 2, 2, 2, 3, 4])
        self.scalars = {"id": "U32"}
        self.scalars |= {f"a{k}": p.pick(KINDS) for k, p in enumerate(dice.parts(4, 40))}
        self.words = {"w0": dice.pick(KINDS)}
        self.words |= {f"w{k}": p.pick(KINDS) for k, p in enumerate(dice.parts(3, 35), 1)}
        self.table = dice.pick(["", "", "", "", "U32", "F32", "Couple"])
        self.given = self.scalars | ({"+table": f"Array<{self.table}>"} if self.table else {})
        self.names = [name.lstrip("+") for name in self.given]
        self.defs = [record("@Out", self.words)]

    def loop(self, dice: Dice, scope: Variables, name: str, may_nest: bool) -> tuple[str, str]:
        """Defines a loop whose count may differ from leaf to leaf. A call of it, and its type."""
        carried = {f"c{k}": dice.pick(KINDS[:4]) for k in range(1 + len(dice.parts(2, 50)))}
        kind = carried["c0"]
        inner = {"i": "U32"} | carried
        lets = []
        if may_nest and dice.chance(20):
            value, inner_kind = self.loop(dice.part(), inner, f"{name}_in", False)
            lets.append(f"+nested = {value}")
            inner = inner | {"nested": inner_kind}
        after = [folded(dice, carried[old], old, inner) for old in carried]
        done = [dice.pick(["c0", folded(dice, kind, "c0", {"i": "U32"} | carried)])]
        given = {"n": "Nat", "i": "U32"} | carried
        stops = dice.chance(45)
        stop = (
            [
                expression(dice, "Bool", inner)
                if dice.chance(30)
                else f"U32.is_zero(U32.and({hashed(carried, 'i')}, 15))"
            ]
            if stops
            else []
        )
        again = [*lets, call(name, "rest", "U32.inc(i)", *after, *stop)]
        if stops:
            given["stop"] = "Bool"
            again = match(
                "stop", {"True{}": [folded(dice, kind, "c0", {"i": "U32"})], "False{}": again}
            )
        self.defs.append(define(name, given, kind, match("n", {"0n": done, "1n+rest": again})))
        varied = (
            f"U32.to_nat(U32.and({expression(dice, 'U32', scope, 1)}, {63 if may_nest else 7}))"
        )
        count = dice.pick(["3n", "20n" if may_nest else "2n", varied, varied, varied])
        starts = [expression(dice, each, scope, 1) for each in ["U32", *carried.values()]]
        return call(name, count, *starts, *(["False{}"] if stops else [])), kind

    def branch(self, dice: Dice, scope: Variables, name: str) -> tuple[str, str]:
        """A helper whose arms differ, one of them perhaps with a loop."""
        given = {"x": "U32", "y": "F32"}
        value, kind = self.loop(dice.part(), given, f"{name}_arm", False)
        arms = [dice.pick([expression(dice, kind, given), value]), expression(dice, kind, given)]
        body = match("c", {"True{}": arms[:1], "False{}": arms[1:]})
        self.defs.append(define(name, {"c": "Bool"} | given, kind, body))
        return call(
            name, *(expression(dice, each, scope, 1) for each in ("Bool", "U32", "F32"))
        ), kind

    def work(self, dice: Dice, scope: Variables, name: str) -> tuple[str, str]:
        word = expression(dice, "U32", scope, 1)
        way = dice.pick(["plain"] * 3 + ["loop"] * 9 + ["branch"] * 3 + ["scratch", "deep", "heap"])
        if way == "loop":
            return self.loop(dice.part(), scope, name, True)
        if way == "branch":
            return self.branch(dice.part(), scope, name)
        return {
            "plain": f"stir(U32.add({word}, id))",
            "scratch": f"word.digest(id, word.filled(U32.to_nat(U32.and(id, 3)), {word}))",
            "deep": f"deep(U32.to_nat(U32.and(id, 3)), {word})",
            "heap": f"chain.sum(chain({word}))",
        }[way], "U32"

    def leaf(self, dice: Dice) -> str:
        """Defines `@leaf`, and returns a call of it."""
        scope, given, body = dict(self.scalars), dict(self.scalars), []
        arguments = list(self.scalars)
        if self.table:
            given["got"] = f"Array<{self.table}> & {self.table}"
            arguments.append(
                call(
                    "Array.get",
                    self.table,
                    "table",
                    f"U32.add(id, {expression(dice, 'U32', scope, 1)})",
                )
            )
            body = ["(table, cell) = got", f"+read = T.mix(id, {summed(self.table, 'cell')})"]
            scope["read"] = "U32"
        for number, part in enumerate(dice.parts(2, 55)):
            value, kind = self.work(part, scope, f"@work{number}")
            body.append(f"+v{number} = {value}")
            scope[f"v{number}"] = kind
        seen = {name: kind for name, kind in scope.items() if name[0] in "vr"}
        first = made(self.words["w0"], hashed(seen, "id"))
        others = [expression(dice, kind, scope) for kind in list(self.words.values())[1:]]
        self.defs.append(define("@leaf", given, "@Out", [*body, build("@Out", [first, *others])]))
        return call("@leaf", *arguments)

    def join(self, dice: Dice) -> list[str]:
        """Defines `@join`, and returns its arguments in front of the children's results."""
        place = dice.pick([{}, {}, {"id": "U32"}, {"below": "Nat"}, self.scalars])
        children = [
            {f"{name}_{child}": kind for name, kind in self.words.items()}
            for child in range(self.fanout)
        ]
        scope = place | {name: kind for child in children for name, kind in child.items()}
        fields: list[str] = []
        for name, kind in self.words.items():
            value = f"{name}_0"
            for child in range(1, self.fanout):
                value = dice.pick(JOINS[kind]).format(value, f"{name}_{child}")
            if dice.chance(60 if place else 25):
                value = folded(dice, kind, value, dice.pick([place or scope, scope]))
            fields.append(dice.pick([value] * 9 + [f"{name}_1"]) if fields else value)
        results = [f"r{child}" for child in range(self.fanout)]
        pattern = " ".join(build("@Out", binders(child)) for child in children)
        body = match(" ".join(results), {pattern: [build("@Out", fields)]})
        self.defs.append(define("@join", place | dict.fromkeys(results, "@Out"), "@Out", body))
        return list(place)

    def child_ids(self, dice: Dice) -> list[str]:
        form = dice.pick(
            [f"U32.add(U32.mul(id, {self.fanout}), {{}})"] * 3
            + ["U32.add(id, U32.shln({}, below))"] * 2
            + ["T.mix(id, {})", "U32.sub(U32.shl(id), {})", "U32.xor(U32.mul(id, 5), {})"]
        )
        ids = [form.format(child) for child in range(self.fanout)]
        return ids[::-1] if dice.chance(15) else ids

    def child_values(self, dice: Dice, name: str) -> list[str]:
        kind = self.scalars[name]
        scope = {"below": "Nat"} | self.scalars
        way = dice.pick(["same", "same", "alike", "each", "other"])
        if way == "each":
            return [dice.pick([name, folded(dice, kind, name, scope)]) for _ in range(self.fanout)]
        other = dice.pick([each for each in self.scalars if self.scalars[each] == kind])
        value = {"same": name, "alike": folded(dice, kind, name, scope), "other": other}[way]
        return [value] * self.fanout

    def tree(self, dice: Dice, name: str, leaf: list[str], place: list[str]) -> None:
        columns = [self.child_ids(dice.part())]
        columns += [self.child_values(dice.part(), each) for each in list(self.scalars)[1:]]
        columns += [["table"] * self.fanout] if self.table else []
        calls = [call(name, "below", *row) for row in zip(*columns, strict=True)]
        results = [f"r{child}" for child in range(self.fanout)]
        if dice.chance(5):
            calls[dice.below(self.fanout)] = leaf[0]
        fork = [f"{' '.join(results)} = {' '.join(calls)}", call("@join", *place, *results)]
        body = match("depth", {"0n": leaf, "1n++below": fork})
        self.defs.append(define(name, {"depth": "Nat"} | self.given, "@Out", body))

    def top(self, dice: Dice, levels: int) -> None:
        opened = {build("@Out", binders(self.words)): [hashed(self.words)]}
        self.defs.append(define("@hash", {"out": "@Out"}, "U32", match("out", opened)))
        roots = [dice.pick(["0", "seed", "U32.sub(0, T.below(seed, 2, 300))"])]
        roots += [made(kind, f"T.mix(seed, {k})") for k, kind in enumerate(self.scalars.values())][
            1:
        ]
        if self.table:
            roots.append(f"{MAKERS[self.table]}.filled(U32.to_nat(T.below(seed, 3, 10)), seed)")
        root = call("@tree!", f"U32.to_nat(T.below(seed, 1, {levels}))", *roots)
        self.defs.append(define("@top", {"seed": "U32"}, "U32", [f"out = {root}", "@hash(out)"]))


# Most are neither associative nor commutative.
JOINS = {
    "U32": ["U32.sub(U32.mul({}, 3), {})", "T.mix(U32.shl({}), {})", "U32.add({}, {})"],
    "F32": ["F32.add({}, {})", "F32.sub({}, F32.mul({}, 0.75))", "F32.add(F32.mul({}, 0.3), {})"],
    "Nat": ["Nat.add({}, {})", "Nat.add(Nat.div({}, 2n), {})"],
}


def generate(dice: Dice) -> list[str]:
    tree = Tree(dice.part())
    leaf = tree.leaf(dice.part())
    place = tree.join(dice.part())
    levels = LEVELS[tree.fanout]
    inner = dice.part()
    if inner.chance(10):
        tree.tree(inner, "@inner", [leaf], place)
        depth = inner.pick(["2n", "1n", "U32.to_nat(U32.and(id, 1))"])
        leaf, levels = call("@inner", depth, *tree.names), levels - 2
    tree.tree(dice.part(), "@tree", [leaf], place)
    tree.top(dice.part(), levels)
    return wrapped(dice.part(), tree.defs)
