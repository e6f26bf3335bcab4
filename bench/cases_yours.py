"""Every .bend file in the folder that PROGRAMS names, without arguments, before and after."""

import os
from collections.abc import Iterator
from pathlib import Path

from figures import Figure, ratio
from harness import Bench, BenchError


def measure(bench: Bench) -> Iterator[Figure]:
    folder = os.environ.get("PROGRAMS")
    if not folder:
        return
    sources = sorted(Path(folder).glob("*.bend"))
    if not sources:
        raise BenchError(f"PROGRAMS: no .bend file in {folder}")
    for source in sources:
        entrants = {"original": bench.original(source), "optimized": bench.optimized(source)}
        yield ratio(source.stem, bench.race(entrants, ""), "optimized", "original", at_most=1.03)
