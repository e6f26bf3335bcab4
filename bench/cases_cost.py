"""bendopt's own time and memory on a file of about 120 KB."""

from collections.abc import Iterator

from figures import Figure, ratio
from harness import CLANG, LIBRARIES, Bench, Command


def measure(bench: Bench) -> Iterator[Figure]:
    emitted = bench.emitted("matmul")
    commands: dict[str, Command] = {
        "bendopt": [bench.bendopt, emitted, "-o", bench.folder / "cost.c"],
        "clang -O3": [*CLANG, emitted, "-o", bench.folder / "cost", *LIBRARIES],
    }
    race = bench.race_commands(commands, same_output=False)
    name = f"matmul.c, {emitted.stat().st_size / 1000:.0f} KB"
    yield ratio(name, race, "bendopt", "clang -O3", at_most=0.5)
    yield Figure(name, "bendopt's peak MB", race.megabytes["bendopt"], at_most=150)
