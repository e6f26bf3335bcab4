"""bendopt's time and memory on generated programs of 3 to 30 MB, and its output's cost to clang.

Each unit of such a program has a recursive type, two list defs, two array loops and a fork tree,
so far more of it is work for the passes than in an application.
"""

from collections.abc import Iterator
from pathlib import Path
from string import Template

from figures import Figure
from harness import CLANG, LIBRARIES, Bench, BenchError, Run, run

UNIT = Template(Path(__file__).with_name("large_unit.bend.in").read_text())
UNITS_A_MEGABYTE = 64
UNITS_A_GROUP = 32
MAIN = """
def main() -> IO(Unit):
  do IO<Unit>:
    args : List<String> <- IO.args()
    IO.print(U32.show(all(length(args, 6n), 1)))
"""
LENGTH = """import Base

def length(items: List<String>, from: Nat) -> Nat:
  match items:
    case Nil{}:
      from
    case Con{item, rest}:
      length(rest, 1n+from)

"""


def chain(name: str, callees: list[str]) -> str:
    """A def that feeds each callee's result to the next."""
    steps = "".join(f"  seed = {callee}(size, seed)\n" for callee in callees)
    return f"def {name}(+size: Nat, seed: U32) -> U32:\n{steps}  seed\n\n"


def source(units: int) -> str:
    parts = [LENGTH, *(UNIT.substitute(n=n, odd=2 * n + 16777619) for n in range(units))]
    groups = range(0, units, UNITS_A_GROUP)
    for first in groups:
        members = range(first, min(first + UNITS_A_GROUP, units))
        parts.append(chain(f"group{first}", [f"u{n}.run" for n in members]))
    return "".join([*parts, chain("all", [f"group{first}" for first in groups]), MAIN])


def optimize(bench: Bench, megabytes: int) -> tuple[Path, Run]:
    program = bench.folder / f"large{megabytes}.bend"
    program.write_text(source(megabytes * UNITS_A_MEGABYTE))
    emitted = bench.emitted(program)
    return emitted, run([bench.bendopt, emitted, "-o", emitted.with_suffix(".opt.c")])


def size(emitted: Path) -> float:
    return emitted.stat().st_size / 1e6


def against_clang(bench: Bench) -> Iterator[Figure]:
    emitted, ours = optimize(bench, 7)
    binaries = [bench.folder / "large-before", bench.folder / "large-after"]
    before = run([*CLANG, emitted, "-o", binaries[0], *LIBRARIES])
    after = run([*CLANG, emitted.with_suffix(".opt.c"), "-o", binaries[1], *LIBRARIES])
    if run([binaries[0]]).output != run([binaries[1]]).output:
        raise BenchError(f"outputs differ: {binaries}")
    name = f"{size(emitted):.1f} MB"
    seconds = {
        "bendopt": ours.cpu_seconds,
        "clang -O3": before.cpu_seconds,
        "clang on output": after.cpu_seconds,
    }
    for above, most in (("bendopt", 0.15), ("clang on output", 1.25)):
        value = seconds[above] / before.cpu_seconds
        yield Figure(name, f"{above} / clang -O3", value, at_most=most, seconds=seconds)
    yield Figure(name, "peak memory over clang's", ours.megabytes / before.megabytes, at_most=1)


def growth(bench: Bench) -> Iterator[Figure]:
    (small, first), (large, second) = optimize(bench, 3), optimize(bench, 30)
    name, times = f"{size(small):.1f} to {size(large):.1f} MB", size(large) / size(small)
    yield Figure(
        name, "growth of time a byte", second.cpu_seconds / first.cpu_seconds / times, 1.25
    )
    yield Figure(name, "growth of memory a byte", second.megabytes / first.megabytes / times, 1.25)


def measure(bench: Bench) -> Iterator[Figure]:
    """Each is one run, in CPU time: clang takes a minute on these."""
    yield from against_clang(bench)
    yield from growth(bench)
