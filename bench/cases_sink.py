"""parallel-sink on CPU threads: against the control, over many rounds, and where it can't help."""

import os
from collections.abc import Iterator

from figures import Figure, ratio
from harness import Bench

ALONE = "--passes=parallel-sink"
NOTHING_TO_SHARE = {
    "small trees": ("tree_drop", "8 10000"),
    "list": ("sink_shapes", "23 4"),
    "list of boxes": ("sink_shapes", "22 5"),
    "a sink in every join": ("sink_places", "20 6"),
}


def thread_counts() -> list[int]:
    return [count for count in (2, 16) if count <= len(os.sched_getaffinity(0))]


def against_control(bench: Bench, threads: int) -> Iterator[Figure]:
    entrants = {
        "original": bench.original("tree_drop"),
        "optimized": bench.optimized("tree_drop"),
        "original control": bench.original("tree_owned"),
        "control": bench.optimized("tree_owned"),
    }
    race = bench.race(entrants, "20 10", threads)
    name = f"tree_drop 20 10, {threads} threads"
    yield ratio(name, race, "original", "original control")
    yield ratio(name, race, "optimized", "control", at_most=1.25)


def over_many_rounds(bench: Bench, threads: int) -> Iterator[Figure]:
    """If late rounds are as fast as early ones, 20 times the rounds take 20 times as long."""
    optimized = bench.optimized("tree_drop")
    commands = {
        "200 rounds": optimized.command("20 200", threads),
        "10 rounds": optimized.command("20 10", threads),
        "original": bench.original("tree_drop").command("20 10", threads),
    }
    race = bench.race_commands(commands, same_output=False)
    name = f"tree_drop 20, {threads} threads"
    slowing = race.ratio("200 rounds", "10 rounds") / 20
    yield Figure(name, "a round of 200 / one of 10", slowing, at_most=1.10)
    memory = race.megabytes["200 rounds"] / race.megabytes["original"]
    yield Figure(name, "peak memory / original's", memory, at_most=1.10)


def measure(bench: Bench) -> Iterator[Figure]:
    for threads in thread_counts():
        yield from against_control(bench, threads)
        yield from over_many_rounds(bench, threads)
    for name, (program, arguments) in NOTHING_TO_SHARE.items():
        entrants = {
            "original": bench.original(program),
            "optimized": bench.optimized(program, ALONE),
        }
        race = bench.race(entrants, arguments, threads=2)
        yield ratio(name, race, "optimized", "original", at_most=1.03)
