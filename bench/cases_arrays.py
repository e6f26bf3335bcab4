"""Array loops on one thread, against the same work written in C."""

from collections.abc import Iterator
from statistics import geometric_mean

from figures import Figure, ratio
from harness import Bench

WORKLOADS = {"dot": "14 20000", "gemv": "8 10000", "saxpy": "12 100000", "matmul": "7 40"}


def measure(bench: Bench) -> Iterator[Figure]:
    over_twin = []
    for program, arguments in WORKLOADS.items():
        entrants = {
            "original": bench.original(program),
            "optimized": bench.optimized(program),
            "twin": bench.twin(program),
            "native twin": bench.twin(program, "-march=native"),
        }
        race = bench.race(entrants, arguments)
        name = f"{program} {arguments}"
        over_twin.append(race.ratio("optimized", "twin"))
        yield ratio(name, race, "original", "twin")
        yield ratio(name, race, "optimized", "twin", at_most=1.10, charted=True)
        yield ratio(name, race, "optimized", "native twin", at_most=1.25)
    yield Figure("geometric mean", "optimized / twin", geometric_mean(over_twin), at_most=0.90)
