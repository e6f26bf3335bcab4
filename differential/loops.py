"""Programs that are one loop over arrays: `@run` takes a trial of fixtures/programs/trials.bend.

Bend takes a pair apart only where it is a parameter, so a step is a chain of defs, one for each
read. That is also how real programs hide their accesses in helpers.
"""

from dataclasses import dataclass

from dice import Dice
from expressions import MAKERS, expression, folded, hashed, made, summed
from syntax import SCALARS, Variables, binders, build, call, define, match, record

TRIAL = {"log": "Nat", "n": "Nat", "start": "U32", "stride": "U32", "salt": "U32"}
STRIDES = [1, 2, 3, 0, 4, 8, 17, 2**32 - 1, 2**32 - 2, 2**32 - 5, 2**24, 2**31, 2**31 + 1]
OFFSETS = [1, 2**32 - 1, 2, 3, 4, 7, 8, 9, 16, 33, 2**32 - 2, 2**32 - 4, 2**32 - 8, 2**31]


@dataclass(frozen=True)
class Style:
    """Percentages. A loop with a little of everything would never be vectorized."""

    writes: int
    odd_indices: int
    odd_cells: int
    odd_control: int
    sums: tuple[int, ...]


MAPS = Style(writes=50, odd_indices=12, odd_cells=10, odd_control=4, sums=(0, 0, 0, 1, 2))
SUMS = Style(writes=0, odd_indices=12, odd_cells=8, odd_control=3, sums=(1, 2, 3, 4, 4, 6, 8))
WILD = Style(writes=45, odd_indices=60, odd_cells=50, odd_control=30, sums=(1, 1, 2, 3))


class Loop:
    def __init__(self, dice: Dice, aliases: bool) -> None:
        self.style = style = dice.pick([MAPS, SUMS, WILD, MAPS, WILD])
        usual = dice.pick(["U32", "F32"])
        self.cells = {"x0": self.cell_kind(dice.part(), usual)}
        for part in dice.parts(2, 75 if aliases else 50):
            same = not part.chance(15 if aliases else 40)
            self.cells[f"x{len(self.cells)}"] = (
                self.cells["x0"] if same else self.cell_kind(part, usual)
            )
        self.aliases = aliases and self.cells.get("x1") == self.cells["x0"]
        self.sums = {f"s{k}": usual for k in range(dice.pick(style.sums))}
        self.others = {
            f"c{k}": p.pick([usual, usual, "U32", "Nat"]) for k, p in enumerate(dice.parts(2, 30))
        }
        self.stops = dice.chance(style.odd_control)
        self.indices = {"i": "U32", "j": "U32", "stride": "U32", "salt": "U32"}
        self.counters = dice.pick([[], [], [], [], ["m"], ["rest"]])
        self.indices |= dict.fromkeys(self.counters, "Nat")
        self.state = {name: f"Array<{kind}>" for name, kind in self.cells.items()}
        self.state |= self.sums | self.others | {"last": "U32"}
        self.defs = [record("@State", self.state)]

    def cell_kind(self, dice: Dice, usual: str) -> str:
        return dice.pick(list(MAKERS)) if dice.chance(self.style.odd_cells) else usual

    def index(self, outer: Dice, scope: Variables) -> str:
        dice = outer.part()
        base = dice.pick(["i", "i", "i", "j", *(f"U32.from_nat({n})" for n in self.counters * 3)])
        if dice.chance(self.style.odd_indices):
            base = dice.pick(
                [
                    f"U32.mul({base}, {dice.pick(STRIDES)})",
                    f"U32.mul({base}, stride)",
                    f"U32.sub(salt, {base})",
                    f"U32.add({base}, j)",
                    f"U32.sub({base}, j)",
                    f"U32.not({base})",
                    f"U32.shl({base})",
                    f"U32.shln({base}, {dice.pick(['2n', '3n', '31n', '32n'])})",
                    f"U32.shr({base})",
                    f"U32.mul({base}, j)",
                    "stride",
                    expression(dice, "U32", scope),
                ]
            )
        offset = dice.pick([0, 0, "stride", dice.pick(OFFSETS), dice.pick(OFFSETS[:5])])
        return f"U32.add({base}, {offset})" if offset else base

    def step(self, dice: Dice) -> None:
        """Defines `@step`, from the indices and a state to the next state."""
        scope = self.indices | self.state
        name, given = "@step0", dict(scope)
        body: list[str] = []
        links: list[str] = []
        for number, access in enumerate([dice.part(), *dice.parts(5, 45)], 1):
            array = access.pick(list(self.cells))
            kind, index = self.cells[array], self.index(access, scope)
            condition = expression(access, "Bool", scope, 1)
            is_conditional = access.chance(self.style.odd_control)
            value = expression(access, kind, scope)
            if access.chance(self.style.writes if number > 1 else self.style.writes // 4):
                write = (
                    f"{MAKERS[kind]}.set_if({condition}, "
                    if is_conditional
                    else f"Array.set({kind}, "
                )
                body.append(f"{array} = {write}{array}, {index}, {value})")
                continue
            read = call("Array.get", kind, array, index)
            if is_conditional:
                read = call(f"{MAKERS[kind]}.get_if", condition, array, index)
            elif self.style.writes and access.chance(8):
                read = call("Array.swap", kind, array, index, value)
            elif kind == "U32" and access.chance(self.style.odd_control // 3):
                read = call(
                    f"Array.atomic.{access.pick(['add', 'xor', 'exch'])}", array, index, value
                )
            passed = {key: scope[key] for key in scope if key != array}
            body.append(call(f"@step{number}", *passed, read))
            links.append(define(name, given, self.result(), body))
            name, given = f"@step{number}", passed | {"got": f"Array<{kind}> & {kind}"}
            if kind in SCALARS:
                body = [f"({array}, +v{number}) = got"]
            else:
                body = [f"({array}, cell) = got", f"+v{number} = {summed(kind, 'cell')}"]
            scope[f"v{number}"] = kind if kind in SCALARS else "U32"
        links.append(define(name, given, self.result(), body + self.step_end(dice.part(), scope)))
        opened = {
            build("@State", binders(self.state)): [call("@step0", *self.indices, *self.state)]
        }
        self.defs += reversed(links)
        self.defs.append(
            define("@step", self.indices | {"s": "@State"}, self.result(), match("s", opened))
        )

    def result(self) -> str:
        return "@State & Bool" if self.stops else "@State"

    def step_end(self, dice: Dice, scope: Variables) -> list[str]:
        inputs = {name: kind for name, kind in scope.items() if name not in self.sums}
        fields = self.handles(dice.part(), self.style.odd_control)
        fields += self.next_sums(dice.part(), inputs)
        fields += [
            expression(dice, kind, scope, dice.pick([0, 0, 1])) for kind in self.others.values()
        ]
        reads = {name: kind for name, kind in scope.items() if name[0] == "v"}
        watches = dice.chance(70 if self.style is WILD else 15)
        fields.append(f"U32.add(last, {hashed(reads, 'i')})" if watches else "last")
        if not self.stops:
            return [build("@State", fields)]
        rare = f"U32.is_zero(U32.and({hashed(reads, 'i')}, {dice.pick([255, 63, 1023, 7])}))"
        stop = dice.pick([rare, rare, "U32.is_eq(U32.and(i, 511), 77)", "U32.is_lt(i, stride)"])
        return [f"({build('@State', fields)}, {stop})"]

    def handles(self, dice: Dice, percent: int) -> list[str]:
        names = list(self.cells)
        alike = [name for name in names if self.cells[name] == self.cells["x0"]]
        moved = dict(zip(alike, alike[1:] + alike[:1], strict=True)) if dice.chance(percent) else {}
        return [moved.get(name, name) for name in names]

    def next_sums(self, dice: Dice, inputs: Variables) -> list[str]:
        names = list(self.sums)
        if not names:
            return []
        kind = self.sums["s0"]
        turn = min(dice.pick([1, 1, 2, len(names), len(names)]), len(names))
        shared = dice.part()
        alike = dice.chance(70)
        sums = [folded(shared.twin() if alike else dice, kind, old, inputs) for old in names[:turn]]
        order = names[turn:] + sums
        return order[::-1] if dice.chance(12) else order

    def moved(self, outer: Dice, name: str) -> str:
        dice = outer.part()
        if not dice.chance(self.style.odd_indices + (20 if name == "j" else 8)):
            return f"U32.inc({name})"
        return dice.pick(
            [
                f"U32.sub({name}, 1)",
                *[f"U32.add({name}, {dice.pick(STRIDES)})"] * 3,
                *[f"U32.add({name}, stride)"] * 3,
                f"U32.sub({name}, stride)",
                f"U32.add({name}, U32.shl(stride))",
                f"U32.add({name}, j)",
                "U32.inc(j)" if name == "i" else "i",
                f"U32.add({name}, U32.and({name}, 1))",
            ]
        )

    def loop(self, dice: Dice) -> None:
        given = {name: kind for name, kind in self.indices.items() if name != "rest"}
        after = [self.moved(dice, "i"), self.moved(dice, "j"), "stride", "salt"]
        after += [dice.pick(["1n+m", "Nat.add(m, 3n)", "Nat.sub(m, 1n)"])] if "m" in given else []
        again = [call("@loop", "rest", *after, call("@step", *self.indices, "s"))]
        # The first leaves with its indices, so that they must be right too. The second has a call
        # that is no tail call, which makes the loop a segment's.
        done = [dice.pick(["s", "@note(T.mix(i, j), s)", "@note(i, s)", "@note(deep(2n, j), s)"])]
        if self.stops:
            again = ["(s, stop) = state", *match("stop", {"True{}": done, "False{}": again})]
            done = ["(s, stop) = state", *done]
        pattern = "1n++rest" if "rest" in self.indices else "1n+rest"
        state = {"state" if self.stops else "s": self.result()}
        body = match("n", {"0n": done, pattern: again})
        self.defs.append(define("@loop", {"n": "Nat"} | given | state, "@State", body))

    def entered(self, dice: Dice, start: str, state: str) -> str:
        second = dice.pick([start, "salt", "0", f"U32.add({start}, U32.from_nat(n))"])
        counter = [f"U32.to_nat({start})"] if "m" in self.indices else []
        state = f"({state}, False{{}})" if self.stops else state
        return call("@loop", "n", start, second, "stride", "salt", *counter, state)

    def state_defs(self, dice: Dice) -> None:
        opened = build("@State", binders(self.state))
        fields = [*self.handles(dice, 0), *self.sums, *self.others, "T.mix(last, value)"]
        noted = match("s", {opened: [build("@State", fields)]})
        fields[: len(self.cells)] = self.handles(dice, 60)
        turned = match("s", {opened: [build("@State", fields)]})
        self.defs += [
            define("@note", {"value": "U32", "s": "@State"}, "@State", noted),
            define("@turn", {"value": "U32", "s": "@State"}, "@State", turned),
            define("@hash", {"s": "@State"}, "U32", match("s", {opened: [hashed(self.state)]})),
        ]

    def first_state(self, dice: Dice) -> str:
        fields = []
        for number, kind in enumerate(self.cells.values()):
            log = dice.pick(["log", "T.other_log(log, salt)"]) if number else "log"
            fields.append(call(f"{MAKERS[kind]}.filled", log, f"U32.add(salt, {number})"))
        scalars = [*self.sums.values(), *self.others.values(), "U32"]
        fields += [made(kind, f"T.mix(salt, {k})") for k, kind in enumerate(scalars)]
        if not self.aliases:
            return build("@State", fields)
        kind = self.cells["x0"]
        pair = call(f"{MAKERS[kind]}.alias_if", "U32.is_even(U32.shr(salt))", *fields[:2])
        given = {"log": "Nat", "salt": "U32", "pair": f"Array<{kind}> & Array<{kind}>"}
        body = ["(x0, x1) = pair", build("@State", ["x0", "x1", *fields[2:]])]
        self.defs.append(define("@first", given, "@State", body))
        return call("@first", "log", "salt", pair)

    def run(self, dice: Dice) -> None:
        state = self.first_state(dice.part())
        if dice.chance(20):
            given = {"times": "Nat"} | TRIAL | {"s": "@State"}
            inner = call("@turn", "start", self.entered(dice, "start", "s"))
            after = ["log", "n", dice.pick(["U32.inc(start)", "U32.add(start, stride)"])]
            again = call("@outer", "less", *after, "stride", "salt", inner)
            body = match("times", {"0n": ["s"], "1n+less": [again]})
            self.defs.append(define("@outer", given, "@State", body))
            state = call("@outer", "3n", *TRIAL, state)
        else:
            state = self.entered(dice, "start", state)
        self.defs.append(define("@run", TRIAL, "U32", [call("@hash", state)]))


def generate(dice: Dice, aliases: bool = False) -> list[str]:
    loop = Loop(dice.part(), aliases)
    loop.state_defs(dice.part())
    loop.step(dice.part())
    loop.loop(dice.part())
    loop.run(dice.part())
    return loop.defs


def generate_aliased(dice: Dice) -> list[str]:
    return generate(dice, aliases=True)
