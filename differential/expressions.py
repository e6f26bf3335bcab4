"""Random scalar expressions. None fails, overflows a Nat or shows the bits of a NaN."""

from dice import Dice
from syntax import Variables, call

CONSTANTS: dict[str, list[object]] = {
    "U32": [1, 0, 2, 3, 7, 31, 32, 255, 65536, 2654435761, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1],
    "F32": [1.0, 0.5, 0.0, 0.3, 0.75, 1.1, 3.0, 0.001, 16777216.0],
    "Nat": ["1n", "0n", "2n", "5n", "31n", "32n", "33n", "100n"],
    "Bool": ["True{}", "False{}"],
}

# For each type, forms whose holes name the types of their operands.
FORMS = {
    "U32": [
        *(f"U32.{name}(<U32>, <U32>)" for name in ("add", "xor", "mul", "sub") * 3),
        *(f"U32.{name}(<U32>, <U32>)" for name in ("and", "or", "min", "max", "div", "mod")),
        *(f"U32.{name}(<U32>)" for name in ("not", "shl", "shr", "inc")),
        "T.mix(<U32>, <U32>)",
        "U32.shrn(<U32>, <Nat>)",
        "U32.shln(<U32>, <Nat>)",
        "U32.from_nat(<Nat>)",
        "U32.from_nat(U32.log2(<U32>))",
        "F32.to_u32(<F32>)",
        "float.sum(<F32>)",
        "Bool.to_u32(<Bool>)",
        "T.either(<Bool>, <U32>, <U32>)",
    ],
    "F32": [
        *(f"F32.{name}(<F32>, <F32>)" for name in ("add", "sub", "mul") * 3),
        *(f"F32.{name}(<F32>, <F32>)" for name in ("div", "min", "max")),
        *(f"F32.{name}(<F32>)" for name in ("neg", "abs", "floor")),
        "F32.sqrt(F32.abs(<F32>))",
        "F32.add(F32.mul(<F32>, <F32>), <F32>)",
        "F32.add(F32.mul(<F32>, 0.5), <F32>)",
        "U32.to_f32(<U32>)",
        "float(<U32>)",
        "Bool.pick(F32, <Bool>, <F32>, <F32>)",
    ],
    "Nat": [
        "U32.to_nat(U32.and(<U32>, 63))",
        "U32.to_nat(<U32>)",
        "Nat.add(Nat.mod(<Nat>, 1000n), U32.to_nat(<U32>))",
        "Nat.mul(U32.to_nat(<U32>), 5n)",
        *(f"Nat.{name}(<Nat>, <Nat>)" for name in ("sub", "div", "mod", "min", "max")),
    ],
    "Bool": [
        "U32.is_even(<U32>)",
        *(f"U32.is_{name}(<U32>, <U32>)" for name in ("lt", "le", "gt", "ge", "eq", "ne")),
        *(f"F32.is_{name}(<F32>, <F32>)" for name in ("lt", "ge", "ne")),
        "U32.is_zero(U32.and(<U32>, 6))",
        "Nat.is_lt(<Nat>, <Nat>)",
        *(f"Bool.{name}(<Bool>, <Bool>)" for name in ("and", "or", "xor")),
    ],
}

# The name of the def in library.bend that makes a value from a U32. NAME.sum hashes it.
MAKERS = {
    "U32": "word",
    "F32": "float",
    "Nat": "wide",
    "Couple": "couple",
    "Triple": "triple",
    "Mixed": "mixed",
    "Chain": "chain",
}


def made(kind: str, seed: str) -> str:
    return seed if kind == "U32" else call(MAKERS[kind], seed)


def summed(kind: str, value: str) -> str:
    if kind == "Bool":
        return call("Bool.to_u32", value)
    return value if kind == "U32" else call(f"{MAKERS[kind]}.sum", value)


def hashed(variables: Variables, start: str = "1") -> str:
    for name, kind in variables.items():
        if kind.startswith("Array<"):
            start = call(f"{MAKERS[kind[6:-1]]}.digest", start, name)
        else:
            start = call("T.mix", start, summed(kind, name))
    return start


def atom(dice: Dice, kind: str, scope: Variables) -> str:
    """The newest variables are the likeliest, so that what was just read gets used."""
    names = [name for name in reversed(scope) if scope[name] == kind]
    if names and not dice.chance(15):
        return dice.pick(names[:2] * 2 + names)
    words = [name for name in reversed(scope) if scope[name] == "U32"]
    if not names and words and kind != "U32" and dice.chance(70):
        word = dice.pick(words)
        return call("U32.is_even", word) if kind == "Bool" else made(kind, word)
    return str(dice.pick(CONSTANTS[kind]))


def expression(outer: Dice, kind: str, scope: Variables, depth: int = 2) -> str:
    dice = outer.part()
    if kind not in FORMS:
        return made(kind, expression(dice, "U32", scope, depth))
    if depth == 0 or not dice.chance(80):
        return atom(dice, kind, scope)
    first, *holes = dice.pick(FORMS[kind]).split("<")
    for hole in holes:
        operand, rest = hole.split(">")
        first += expression(dice, operand, scope, depth - 1) + rest
    return first


def folded(outer: Dice, kind: str, old: str, scope: Variables) -> str:
    """A new value that still depends on `old`, so that an early mistake shows at the end."""
    dice = outer.part()
    forms = {
        "U32": ["U32.add({}, {})", "U32.xor({}, {})", "T.mix({}, {})", "U32.sub({}, {})"]
        + ["U32.add(U32.mul({}, 31), {})", "U32.mul({}, U32.or({}, 1))", "U32.min({}, {})"],
        "F32": ["F32.add({}, {})", "F32.sub({}, {})", "F32.add(F32.mul({}, 0.5), {})"],
        "Nat": ["Nat.add({}, Nat.mod({}, 1000n))"],
    }
    return dice.pick(forms[kind]).format(old, expression(dice, kind, scope, dice.pick([1, 1, 2])))
