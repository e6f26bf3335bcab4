"""What a run has compared: one line of JSON for each batch, and a table of their sums."""

import json
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Entry:
    target: str
    compiler: str
    family: str
    first: int
    count: int
    # Numbers of programs. `applied` is with all passes, and `alone` in a build with just that one.
    applied: dict[str, list[int]] = field(default_factory=dict)
    alone: dict[str, list[int]] = field(default_factory=dict)
    failed: list[int] = field(default_factory=list)

    @property
    def title(self) -> str:
        last = self.first + self.count - 1
        return f"{self.family} {self.first} to {last}, {self.compiler}, {self.target}"


def append(path: Path, entry: Entry) -> None:
    with path.open("a") as log:
        log.write(json.dumps(asdict(entry)) + "\n")


def read(path: Path) -> list[Entry]:
    return [Entry(**json.loads(line)) for line in path.read_text().splitlines()]


def counts(entries: list[Entry]) -> Counter[str]:
    """A program that ran on several compilers, or twice, counts once in each row."""
    seen = set()
    for entry in entries:
        numbers = list(range(entry.first, entry.first + entry.count))
        rows = dict.fromkeys(
            ["Programs", f"From {entry.compiler}", f"Of family `{entry.family}`"], numbers
        )
        rows |= {f"`{name}` applied": each for name, each in entry.applied.items()}
        rows |= {f"`{name}` applied alone": each for name, each in entry.alone.items()}
        rows["Failed"] = entry.failed
        seen |= {(row, entry.family, number) for row, each in rows.items() for number in each}
    return Counter(row for row, _, _ in seen)


def table(entries: list[Entry]) -> str:
    targets = sorted({entry.target for entry in entries})
    columns = [counts([entry for entry in entries if entry.target == name]) for name in targets]
    middle = {row for column in columns for row in column} - {"Programs", "Failed"}
    rows = [["", *targets], ["---", *["---:"] * len(targets)]]
    for row in ["Programs", *sorted(middle), "Failed"]:
        rows.append([row, *(f"{column[row]:,}" for column in columns)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
