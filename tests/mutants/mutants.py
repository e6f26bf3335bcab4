"""Breaks each guard of the optimizer in turn, and checks that a test then fails.

usage: mutants.py FOLDER [NAME ...]  works on a copy of the tree in FOLDER
       mutants.py --check            only checks that every mutant still fits the source
"""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    old: str
    new: str
    test: str  # "suite/name"


def load() -> list[Mutant]:
    rows = json.loads(Path(__file__).with_name("mutants.json").read_text())
    mutants = [Mutant(**row) for row in rows]
    for mutant in mutants:
        if (ROOT / mutant.file).read_text().count(mutant.old) != 1:
            sys.exit(f"{mutant.name}: `{mutant.old}` must stand once in {mutant.file}")
    return mutants


def copy_tree(folder: Path) -> None:
    listed = subprocess.run(
        ["git", "ls-files"], cwd=ROOT, check=True, capture_output=True, text=True
    )
    for name in listed.stdout.splitlines():
        source, copy = ROOT / name, folder / name
        # An unchanged file keeps its time, so that make leaves it alone.
        if not copy.exists() or copy.read_bytes() != source.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)


def is_caught(folder: Path, mutant: Mutant) -> bool:
    """A build that fails doesn't count: the named test must run, and fail."""
    path = folder / mutant.file
    original = path.read_text()
    path.write_text(original.replace(mutant.old, mutant.new))
    suite = mutant.test.partition("/")[0]
    command = ["make", "-s", "test", f"SUITE={suite}", f"FILTER={mutant.test}", "TEST_FLAGS=-f"]
    try:
        outcome = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
    finally:
        path.write_text(original)
    return outcome.returncode != 0 and "[FAIL]" in outcome.stderr


def main(arguments: list[str]) -> int:
    if not arguments:
        sys.exit(__doc__)
    mutants = load()
    if arguments == ["--check"]:
        return 0
    folder, names = Path(arguments[0]).resolve(), arguments[1:]
    copy_tree(folder)
    survivors = 0
    for mutant in mutants:
        if names and mutant.name not in names:
            continue
        caught = is_caught(folder, mutant)
        survivors += not caught
        print(f"{mutant.name}: {'caught' if caught else 'MISSED'} by {mutant.test}", flush=True)
    return int(survivors > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
