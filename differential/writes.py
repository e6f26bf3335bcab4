"""Fork trees whose leaves write one shared array, without a race.

A leaf touches the cells `at + unit * k`. With an odd `turn`, it owns them in either layout:

| Layout | at | unit | k | Array |
| blocks | base + turn * span * id | turn | within `span` neighbours | all blocks fit, or one leaf |
| interleaved | base + turn * id | turn * leaves | any | at least `leaves` cells, so k may wrap |

Steps of one leaf may meet as they like, which is what spread has to notice.
"""

from dice import Dice
from expressions import MAKERS, expression, folded, made, summed
from syntax import SCALARS, build, call, define, match, record
from trees import wrapped

MINUS_ONE = 2**32 - 1


def times(value: str, factor: int | str) -> str:
    return value if factor in (1, "1") else f"U32.mul({value}, {factor})"


class Writer:
    def __init__(self, dice: Dice) -> None:
        self.cell = dice.pick(
            ["U32", "U32", "U32", "F32", "F32", "Nat", "Couple", "Triple", "Chain"]
        )
        self.array = f"Array<{self.cell}>"
        self.interleaves = dice.chance(45)
        self.turn = dice.pick(["1", "1", "1", str(MINUS_ONE), "3", "U32.or(T.draw(seed, 4), 1)"])
        self.unit = self.turn if self.turn.isdigit() and not self.interleaves else "unit"
        self.pace = dice.pick([1, 1, 1, 1, 2, -1, 0, 3])  # of k, in a step
        self.has_loop = not dice.chance(20)
        self.source = dice.pick(["", "", "apart", "apart", "maybe the same"])
        self.sums = dice.chance(20)
        self.offsets = {0}
        self.arrays = {"out": self.array} | ({"source": self.array} if self.source else {})
        self.state = self.arrays | ({"sum": "U32"} if self.sums else {})
        self.scalars = {"salt": "U32", "unit": "U32", "at": "U32"}
        self.defs = [record("@State", self.state)]

    def owned(self, dice: Dice) -> str:
        offset = dice.pick([0, 0, 0, 0, 0, 1, -1, 2, -3, 4, 8, -32])
        self.offsets.add(offset)
        return f"U32.add(at, {times(self.unit, offset % 2**32)})" if offset else "at"

    def step(self, dice: Dice) -> None:
        scope = self.scalars | self.state
        name, given, body, links = "@step0", dict(scope), list[str](), []
        for number, access in enumerate(dice.parts(3, 45), 1):
            array, index = access.pick(list(self.arrays)[::-1]), self.owned(access.part())
            if array == "source" and self.source == "apart" and access.chance(40):
                index = expression(access, "U32", scope)
            if array == "out" and access.chance(20):
                value = expression(access, self.cell, scope)
                body.append(f"out = Array.set({self.cell}, out, {index}, {value})")
                continue
            passed = {key: scope[key] for key in scope if key != array}
            body.append(call(f"@step{number}", *passed, call("Array.get", self.cell, array, index)))
            links.append(define(name, given, "@State", body))
            name, given = f"@step{number}", passed | {"got": f"{self.array} & {self.cell}"}
            body = [
                f"({array}, cell) = got",
                f"+v{number} = U32.add(at, {summed(self.cell, 'cell')})",
            ]
            scope[f"v{number}"] = "U32"
        links.append(define(name, given, "@State", [*body, self.step_end(dice.part(), scope)]))
        opened = build("@State", (f"+{k}" if v in SCALARS else k for k, v in self.state.items()))
        body = match("s", {opened: [call("@step0", *self.scalars, *self.state)]})
        self.defs += [
            *reversed(links),
            define("@step", self.scalars | {"s": "@State"}, "@State", body),
        ]

    def step_end(self, dice: Dice, scope: dict[str, str]) -> str:
        word = "U32.xor(at, salt)"
        for name in scope:
            word = f"U32.add(U32.mul({word}, 3), {name})" if name[0] == "v" else word
        stirred = f"stir({word})" if dice.chance(75) else word
        value = made(self.cell, folded(dice, "U32", stirred, scope))
        index = self.owned(dice.part())
        out = call("Array.set", self.cell, "out", index, value)
        if dice.chance(20):
            out = call(
                f"{MAKERS[self.cell]}.set_if", expression(dice, "Bool", scope), "out", index, value
            )
        return build(
            "@State", [out, *list(self.arrays)[1:], *([f"T.mix(sum, {word})"] if self.sums else [])]
        )

    def leaf(self, dice: Dice) -> str:
        state = build("@State", [*self.arrays, *(["id"] if self.sums else [])])
        at = "U32.add(base, U32.mul(id, gap))"
        if not self.has_loop:
            return call("@step", "salt", "unit", at, state)
        salt = dice.pick(["salt", "U32.inc(salt)", "U32.add(salt, unit)", "salt", "T.mix(salt, 1)"])
        moved = f"U32.add(at, {times(self.unit, self.pace % 2**32)})"
        again = call("@loop", "rest", salt, "unit", moved, call("@step", *self.scalars, "s"))
        given = {"n": "Nat"} | self.scalars | {"s": "@State"}
        self.defs.append(
            define("@loop", given, "@State", match("n", {"0n": ["s"], "1n+rest": [again]}))
        )
        count = "Nat.sub(count, U32.to_nat(U32.and(id, 5)))" if dice.chance(15) else "count"
        return call("@loop", count, "salt", "unit", at, state)

    def tree(self, dice: Dice, leaf: str) -> None:
        sides = [build("@State", (f"{name}_{side}" for name in self.state)) for side in "lr"]
        fields = [f"Array.join({self.cell}, {name}_l, {name}_r)" for name in self.arrays]
        fields += ["T.mix(U32.shl(sum_l), sum_r)"] if self.sums else []
        joined = match("l r", {" ".join(sides): [build("@State", fields)]})
        self.defs.append(define("@join", {"l": "@State", "r": "@State"}, "@State", joined))
        ids = dice.pick(
            [
                ["U32.shl(id)", "U32.inc(U32.shl(id))"],
                ["id", "U32.add(id, U32.shln(1, below))"],
                ["U32.inc(U32.shl(id))", "U32.shl(id)"],
                ["U32.shl(id)", "U32.xor(U32.shl(id), 1)"],
                ["U32.mul(id, 2)", "U32.add(U32.mul(id, 2), 1)"],
            ]
        )
        same = {"count": "Nat", "base": "U32", "gap": "U32", "unit": "U32", "salt": "U32"}
        calls = [call("@tree", "below", each, *same, *self.arrays) for each in ids]
        body = match(
            "depth", {"0n": [leaf], "1n++below": [f"l r = {' '.join(calls)}", "@join(l, r)"]}
        )
        shared = {f"+{name}": kind for name, kind in self.arrays.items()}
        self.defs.append(
            define("@tree", {"depth": "Nat", "id": "U32"} | same | shared, "@State", body)
        )

    def layout(self) -> list[str]:
        """Binds `gap` (between leaves), `unit` and the array's `log`."""
        reach = max(self.offsets) - min(self.offsets) + 1
        steps = f"U32.mul(U32.sub(U32.max(count, 1), 1), {abs(self.pace) * self.has_loop})"
        lines = [f"+span = U32.add({steps}, {reach})"]
        lines.append("+fits = U32.from_nat(U32.log2(U32.sub(U32.shl(span), 1)))")
        # Where wrapping is no race, the array is often too small for a leaf's steps.
        tight = "U32.sub(fits, U32.min(fits, T.below(seed, 5, 3)))"
        if self.interleaves:
            lines += [f"+gap = U32.add({self.turn}, 0)", "+unit = U32.shln(gap, depth)"]
        else:
            lines += [f"+unit = U32.add({self.turn}, 0)", "+gap = U32.mul(unit, span)"]
            tight = f"T.either(Nat.is_eq(depth, 0n), {tight}, fits)"
        return [*lines, f"+log = Nat.add(depth, U32.to_nat({tight}))"]

    def top(self, dice: Dice) -> None:
        name = MAKERS[self.cell]
        digest = "sum" if self.sums else "1"
        for array in self.arrays:
            digest = call(f"{name}.digest", digest, array)
        self.defs.append(
            define(
                "@hash", {"s": "@State"}, "U32", match("s", {build("@State", self.state): [digest]})
            )
        )
        numbers = dict.fromkeys(["seed", "count", "gap", "unit"], "U32")
        base = dice.pick(["0", "seed", "U32.sub(0, T.below(seed, 6, 100))"])
        root = call(
            "@tree!", "depth", 0, "U32.to_nat(count)", base, "gap", "unit", "seed", *self.arrays
        )
        given = {"depth": "Nat"} | numbers | {"pair": f"{self.array} & {self.array}"}
        self.defs.append(
            define("@start", given, "U32", ["(out, source) = pair", f"s = {root}", "@hash(s)"])
        )
        same = "U32.is_even(T.draw(seed, 7))" if self.source == "maybe the same" else "False{}"
        other = f"{name}.filled({'T.other_log(log, seed)' if self.source else '0n'}, U32.not(seed))"
        pair = call(f"{name}.alias_if", same, f"{name}.filled(log, seed)", other)
        body = ["+depth = U32.to_nat(T.below(seed, 1, 9))"]
        body.append(
            "+count = T.one_of_4(T.draw(seed, 2), T.below(seed, 3, 6), T.below(seed, 3, 70),"
            " T.near(seed, 3, 32), U32.shrn(T.near(seed, 3, 2048), depth))"
        )
        body += [*self.layout(), call("@start", "depth", *numbers, pair)]
        self.defs.append(define("@top", {"seed": "U32"}, "U32", body))


def generate(dice: Dice) -> list[str]:
    writer = Writer(dice.part())
    writer.step(dice.part())
    writer.tree(dice.part(), writer.leaf(dice.part()))
    writer.top(dice.part())
    return wrapped(dice.part(), writer.defs)
