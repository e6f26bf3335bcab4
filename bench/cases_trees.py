"""Fork trees of scalar leaves: against Bend's own build and plain C, and on all cores."""

import os
from collections.abc import Iterator

from figures import Figure, ratio
from harness import Bench

# Each has its arguments and the least speed-up over Bend's own build.
WITHOUT_TWINS = {"orbit": ("12 5", 10.0), "empty_bang": ("24 10", 2.5)}
WITH_TWINS = {"hash_sum": ("28 1", 2.5), "fractal": ("11 256", 3.0), "nbody": ("14 2000", 3.0)}
AHEAD_OF_TWIN = ("fractal", "nbody")

# Long enough to time once optimized. nbody has only 256 leaves here.
SCALING = {"orbit": "16 5", "fractal": "12 512", "nbody": "8 1000000"}
WORST_CASE = "lane_lonely", "22 1"


def one_thread(bench: Bench) -> Iterator[Figure]:
    for program, (arguments, least) in (WITHOUT_TWINS | WITH_TWINS).items():
        entrants = {"original": bench.original(program), "optimized": bench.optimized(program)}
        entrants["flattened"] = bench.optimized(program, "--skip=simd-leaves")
        if program in WITH_TWINS:
            entrants["twin"] = bench.twin(program)
        race = bench.race(entrants, arguments)
        name = f"{program} {arguments}"
        yield ratio(name, race, "original", "optimized", at_least=least, charted=True)
        yield ratio(name, race, "original", "flattened")
        if program in WITH_TWINS:
            ahead = 1.0 if program in AHEAD_OF_TWIN else None
            yield ratio(name, race, "twin", "optimized", at_least=ahead)


def worst_case(bench: Bench) -> Iterator[Figure]:
    program, arguments = WORST_CASE
    entrants = {"original": bench.original(program), "optimized": bench.optimized(program)}
    race = bench.race(entrants, arguments)
    yield ratio(f"{program} {arguments}", race, "optimized", "original", at_most=1.03)


def scaling(bench: Bench) -> Iterator[Figure]:
    cores = len(os.sched_getaffinity(0))
    if cores == 1 or bench.clock == "cpu":
        return
    many = f"{cores} threads"
    for program, arguments in SCALING.items():
        optimized = bench.optimized(program)
        commands = {
            "1 thread": optimized.command(arguments),
            many: optimized.command(arguments, cores),
        }
        yield ratio(f"{program} {arguments}", bench.race_commands(commands), "1 thread", many)


def measure(bench: Bench) -> Iterator[Figure]:
    yield from one_thread(bench)
    yield from worst_case(bench)
    yield from scaling(bench)
