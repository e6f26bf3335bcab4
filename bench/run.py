"""Runs the CPU benchmarks on real output of each compiler in BEND, else of the bend on PATH.

Each bench/cases_GROUP.py is a group: it has `def measure(bench: Bench) -> Iterator[Figure]`.
Exits with 1 if a figure misses its target, and 2 if a step fails or outputs differ.
"""

import argparse
import importlib
import os
import shutil
import sys
from pathlib import Path

import figures
from figures import Figure
from harness import Bench, BenchError, run

GROUPS = sorted(
    path.stem.removeprefix("cases_") for path in Path(__file__).parent.glob("cases_*.py")
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--bendopt", type=Path, default=Path("build/bendopt"))
    parser.add_argument("--folder", type=Path, default=Path("build/bench"))
    parser.add_argument("--json", type=Path, help="default: figures.json in the folder")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall")
    parser.add_argument("--labels", default="", help="names for the compilers, colon-separated")
    options = parser.parse_args()
    for group in set(options.groups) - set(GROUPS):
        parser.error(f"no group {group}; there are {', '.join(GROUPS)}")
    if options.rounds < 1:
        parser.error("--rounds takes a count of 1 or more")
    return options


def labelled_compilers(labels: str) -> dict[str, str]:
    """A label stands in the saved figures, where a path would mean nothing."""
    given = [label for label in labels.split(":") if label]
    compilers: dict[str, str] = {}
    for index, compiler in enumerate((os.environ.get("BEND") or "bend").split(":")):
        if not shutil.which(compiler):
            raise BenchError(f"no {compiler}: benchmarks need Bend on PATH, or in BEND")
        label = given[index] if index < len(given) else version_of(compiler)
        compilers[f"{label} ({index + 1})" if label in compilers else label] = compiler
    return compilers


def version_of(compiler: str) -> str:
    return run([compiler, "version"]).output.decode().strip()


def measure_group(bench: Bench, group: str, compiler: str) -> list[Figure]:
    measured: list[Figure] = []
    for figure in importlib.import_module(f"cases_{group}").measure(bench):
        if not measured:
            print(f"\n### {group}, {compiler}\n\n{figures.TABLE_HEAD}")
        figure.group, figure.compiler = group, compiler
        print(figures.table_row(figure), flush=True)
        measured.append(figure)
    return measured


def main() -> int:
    options = parse_arguments()
    compilers = labelled_compilers(options.labels)
    path = options.json or options.folder / "figures.json"
    method = f"whole-process {options.clock} time, median of {options.rounds} alternating runs"
    print(f"{figures.machine()}; {method}")
    measured: list[Figure] = []
    for index, (label, compiler) in enumerate(compilers.items()):
        folder = options.folder / str(index)
        bench = Bench(compiler, options.bendopt, folder, options.rounds, options.clock)
        for group in options.groups or GROUPS:
            measured += measure_group(bench, group, label)
            figures.save(path, measured, method)
    missed = sum(not figure.meets_target() for figure in measured)
    print(f"\n{len(measured)} figures, {missed} past their targets; saved in {path}")
    return 1 if missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        print(f"bench: {error}", file=sys.stderr)
        sys.exit(2)
