"""Programs with little or nothing to gain, which must not get slower."""

from collections.abc import Iterator

from figures import Figure, ratio
from harness import Bench

RUNS = [
    ("dot", "2 10000000"),
    ("gemv", "2 5000000"),
    ("saxpy", "0 40000000"),
    ("saxpy", "2 20000000"),
    ("matmul", "0 300"),
    ("short_loops", "0 80000000"),
    ("short_loops", "1 3000000"),
    ("short_loops", "2 4000000"),
    ("short_loops", "3 50000000"),
    ("short_loops", "4 1500000"),
    ("mask_control", "1 12"),
    ("mask_shared", "1 12"),
]


def measure(bench: Bench) -> Iterator[Figure]:
    for program, arguments in RUNS:
        entrants = {"original": bench.original(program), "optimized": bench.optimized(program)}
        race = bench.race(entrants, arguments)
        yield ratio(f"{program} {arguments}", race, "optimized", "original", at_most=1.03)
