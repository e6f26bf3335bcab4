"""Puts independent programs into one Bend file, which prints a line for each.

usage of what it builds: PROGRAM WHICH SEED      WHICH counts from 1, and 0 runs them all
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

import loops
import sinks
import trees
import writes
from dice import Dice, Place
from expressions import MAKERS
from syntax import call, define, match

HERE = Path(__file__).parent
IMPORTED = [HERE.parent / "fixtures/programs" / name for name in ("cli.bend", "trials.bend")]
FAMILIES: dict[str, Callable[[Dice], list[str]]] = {
    "loops": loops.generate,
    "aliases": loops.generate_aliased,
    "trees": trees.generate,
    "writes": writes.generate,
    "sinks": sinks.generate,
}
TAKES_TRIALS = ("loops", "aliases")

MAIN = """def lines(n: Nat, +which: Nat, +seed: U32) -> String:
  match n:
    case 0n:
      "done"
    case 1n+rest:
      hash = $hash
      U32.show(hash) ++ "\\n" ++ lines(rest, 1n+which, seed)

def report(numbers: U32 & U32) -> String:
  (+which, seed) = numbers
  lines(U32.to_nat(T.either(U32.is_zero(which), $count, 1)), Nat.sub(U32.to_nat(which), 1n), seed)

def main() -> IO(Unit):
  do IO<Unit>:
    args : List<String> <- IO.args()
    IO.print(report(Cli.last_two(args, 0, 0)))"""

TRIAL = """def attempt(which: Nat, trial: T.Trial) -> U32:
  match trial:
    case T.Trial{log, n, start, stride, salt}:
      choose(which, log, n, start, stride, salt)"""

ROUNDS = """def rounds(n: Nat, +which: Nat, +seed: U32, hash: U32) -> U32:
  match n:
    case 0n:
      hash
    case 1n+rest:
      result = choose(which, seed)
      rounds(rest, which, T.mix(seed, 1), T.mix(hash, result))"""


@dataclass(frozen=True)
class Program:
    family: str
    number: int
    zeroed: frozenset[Place] = frozenset()

    def roll(self) -> tuple[list[str], list[Place]]:
        """Its defs, and the choices that could be simpler."""
        dice = Dice(f"{self.family} {self.number}", self.zeroed)
        return FAMILIES[self.family](dice), dice.nonzero

    def text(self) -> str:
        return "\n\n".join(reached(self.roll()[0], "@run"))


def library() -> list[str]:
    text = (HERE / "library.bend").read_text()
    cells = Template((HERE / "cells.bend.in").read_text())
    parts = [text, *(cells.substitute(Cell=kind, name=name) for kind, name in MAKERS.items())]
    return [item.strip() for part in parts for item in part.split("\n", 1)[1].split("\n\n")]


def reached(items: Sequence[str], user: str) -> list[str]:
    """The defs and types that `user` needs. Each of `items` uses only those before it."""
    names = set(re.findall(r"[@\w.]+", user))
    kept = []
    for item in reversed(items):
        if re.findall(r"^(?:def|type) ([@\w.]+)", item, re.MULTILINE)[0] in names:
            names.update(re.findall(r"[@\w.]+", item))
            kept.append(item)
    return kept[::-1]


def prefixed(program: Program, place: int) -> str:
    """Bend 2.0.36 numbers its spins but keeps their variables' names, so `rest` gets it too."""
    return re.sub(r"@(?!unsafe)|\b(?=rest\b)", f"p{place}_", program.text())


def owner(definition: str, emitted: str) -> int | None:
    """Which program of a batch a remark's def belongs to."""
    if re.fullmatch(r"spin_\d+", definition):
        start = emitted.index(f"Term {definition}(")
        found = re.search(r"\b_p(\d+)_rest", emitted[start : emitted.index("\n}", start)])
    else:
        found = re.match(r"p(\d+)_", definition, re.IGNORECASE)
    return int(found[1]) if found else None


def source(programs: Sequence[Program], effort: int) -> str:
    """Each program runs on 2^effort trials, or for 2 * effort rounds."""
    takes_trials = programs[0].family in TAKES_TRIALS
    given = loops.TRIAL if takes_trials else {"seed": "U32"}
    items = [prefixed(program, place) for place, program in enumerate(programs)]
    cases = {f"{k}n": [call(f"p{k}_run", *given)] for k in range(len(programs))}
    cases[f"{len(programs)}n+more"] = ["0"]
    items.append(define("choose", {"which": "Nat"} | given, "U32", match("which", cases)))
    items.append(TRIAL if takes_trials else ROUNDS)
    trials = f"T.spread!(~(w => trial => attempt(w, trial)), {effort}n, which, seed)"
    hash_call = trials if takes_trials else f"rounds({2 * effort}n, which, seed, 1)"
    items.append(Template(MAIN).substitute(hash=hash_call, count=len(programs)))
    imports = "import Base\nimport ./cli.bend as Cli\nimport ./trials.bend as T"
    return "\n\n".join([imports, *reached(library(), "\n".join(items)), *items]) + "\n"
