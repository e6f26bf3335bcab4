"""A benchmark's results: as table rows, and as the JSON that the chart is drawn from."""

import json
import os
import platform
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from harness import Race


@dataclass
class Figure:
    name: str  # "dot 14 20000"
    measure: str  # "optimized / twin"
    value: float
    at_most: float | None = None
    at_least: float | None = None
    seconds: dict[str, float] = field(default_factory=dict)  # each entrant's median
    charted: bool = False  # in the README's chart, which needs "original" and "optimized"
    group: str = ""  # set by the runner, as is the next
    compiler: str = ""

    def meets_target(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        too_low = self.at_least is not None and self.value < self.at_least
        return not (too_high or too_low)


def ratio(
    name: str,
    race: Race,
    above: str,
    below: str,
    *,
    at_most: float | None = None,
    at_least: float | None = None,
    charted: bool = False,
) -> Figure:
    """The time of entrant `above` over that of `below`."""
    value = race.ratio(above, below)
    return Figure(name, f"{above} / {below}", value, at_most, at_least, race.medians(), charted)


def _row(*cells: str) -> str:
    padded = (cell.ljust(width) for cell, width in zip(cells, (30, 28, 7, 22, 0), strict=True))
    return f"| {' | '.join(padded)} |"


TABLE_HEAD = _row("", "measure", "value", "target", "ms") + "\n" + _row(*["---"] * 5)


def table_row(figure: Figure) -> str:
    bounds = {"at most": figure.at_most, "at least": figure.at_least}
    target = ", ".join(f"{word} {bound:g}" for word, bound in bounds.items() if bound is not None)
    if not figure.meets_target():
        target += ": MISSED"
    entrants = [label for label in figure.measure.split(" / ") if label in figure.seconds]
    times = " / ".join(f"{figure.seconds[label] * 1000:.0f}" for label in entrants)
    return _row(figure.name, figure.measure, f"{figure.value:.2f}", target, times)


def load(path: Path) -> list[Figure]:
    return [Figure(**row) for row in json.loads(path.read_text())["figures"]]


def save(path: Path, figures: list[Figure], method: str) -> None:
    """Replaces the groups that were measured again, and keeps the file's others."""
    measured = {(figure.group, figure.compiler) for figure in figures}
    earlier: Iterable[Figure] = load(path) if path.exists() else ()
    kept = [figure for figure in earlier if (figure.group, figure.compiler) not in measured]
    rows = [asdict(figure) for figure in kept + figures]
    rounded = json.loads(json.dumps(rows), parse_float=lambda text: round(float(text), 4))
    document = {"machine": machine(), "method": method, "figures": rounded}
    path.write_text(json.dumps(document, indent=1) + "\n")


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{models[0] if models else platform.machine()}, {len(os.sched_getaffinity(0))} cores"
