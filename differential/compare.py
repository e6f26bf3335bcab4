"""Generates Bend programs and compares each with what bendopt makes of it. See docs/trust.md.

Exit 0: all the same. Exit 1: a difference, or bendopt or its output failed. Exit 2: an error.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import batch
import tally
from batch import Program
from running import Pending, ToolFailed
from shrink import shrink
from tools import ALL, BASE_PASSES, Emitted, Setup


@dataclass(frozen=True)
class Failure:
    program: Program
    variant: str
    message: str


def variants_alone(applied: dict[str, set[int]], target: str, most: int, turn: int) -> list[str]:
    """Passes take turns if not all can be built. Those that changed no program give no new C."""
    names = [name for name, owners in applied.items() if owners and name not in BASE_PASSES[target]]
    if names:
        names = names[turn % len(names) :] + names[: turn % len(names)]
    return names[:most]


def reference(emitted: Emitted, programs: list[Program]) -> list[str]:
    expected = emitted.expected()
    for program, line in zip(programs, expected, strict=True):
        if not line.isdigit():
            raise RuntimeError(f"the original of {program.family} {program.number} gives {line}")
    return expected


def optimize_all(emitted: Emitted, entry: tally.Entry, most_alone: int, turn: int) -> list[str]:
    """Returns the variants whose C differs, and notes in `entry` what each pass changed."""
    applied = emitted.optimize(ALL)
    entry.applied = {
        name: [entry.first + k for k in sorted(each)] for name, each in applied.items()
    }
    variants: dict[bytes, str] = {}
    for variant in [ALL, *variants_alone(applied, entry.target, most_alone, turn)]:
        if variant != ALL:
            owners = emitted.optimize(variant).get(variant, set())
            entry.alone[variant] = [entry.first + k for k in sorted(owners)]
        variants.setdefault((emitted.folder / f"{variant}.c").read_bytes(), variant)
    return list(variants.values())


def leave_pending(
    emitted: Emitted, entry: tally.Entry, expected: list[str], variants: list[str]
) -> None:
    binaries = [emitted.binary(variant).name for variant in variants]
    for path in emitted.folder.iterdir():
        if path.name not in binaries:
            path.unlink()
    Pending(emitted.runner, entry, expected, binaries).save(emitted.folder)


def keep_shrunk(failure: Failure, setup: Setup, folder: Path, rounds: int) -> Path:
    def fails(candidates: Sequence[Program]) -> list[bool]:
        emitted = Emitted(setup, candidates, folder / "shrinking")
        emitted.optimize(failure.variant)
        found = emitted.differences(failure.variant, emitted.expected())
        return [which in found for which in range(len(candidates))]

    program = shrink(failure.program, fails, rounds)
    shutil.rmtree(folder / "shrinking", ignore_errors=True)
    path = folder / f"{program.family}_{program.number}.bend"
    head = f"# Passes: {failure.variant}. Target: {setup.target}. Arguments: 0 {setup.seed}.\n"
    path.write_text(head + batch.source([program], setup.effort))
    return path


def run_batch(options: argparse.Namespace, family: str, first: int, bend: str) -> bool:
    """Whether all went well. If not, the batch's folder stays."""
    setup = Setup(
        options.bendopt,
        bend,
        options.target,
        options.effort,
        first + options.seed,
        options.time_limit,
    )
    programs = [Program(family, first + k) for k in range(options.batch)]
    place = options.compilers.index(bend)
    entry = tally.Entry(options.target, options.labels[place], family, first, len(programs))
    folder = options.folder / f"{options.target}-{family}-{first}-{place}"
    try:
        emitted = Emitted(setup, programs, folder)
    except ToolFailed as error:
        raise RuntimeError(error) from error
    try:
        expected = reference(emitted, programs)
        variants = optimize_all(emitted, entry, options.alone, setup.seed + first // options.batch)
        if options.build_only:
            leave_pending(emitted, entry, expected, variants)
            print(f"{entry.title}: built", flush=True)
            return True
        by_program = {
            which: Failure(programs[which], variant, message)
            for variant in variants
            for which, message in emitted.differences(variant, expected).items()
        }
    except ToolFailed as error:
        print(f"{entry.title}: FAILED: {error}", flush=True)
        return False
    failures = list(by_program.values())
    entry.failed = [failure.program.number for failure in failures]
    tally.append(options.folder / "log.jsonl", entry)
    print(f"{entry.title}: {f'{len(failures)} DIFFER' if failures else 'same'}", flush=True)
    for failure in failures:
        print(f"  {failure.program.number} with {failure.variant}: {failure.message}", flush=True)
    if failures:
        smallest = min(failures, key=lambda failure: len(failure.program.text()))
        print(f"  shrunk: {keep_shrunk(smallest, setup, folder, options.shrink)}", flush=True)
    elif not options.keep:
        shutil.rmtree(folder)
    return not failures


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("families", nargs="*", help=f"of {', '.join(batch.FAMILIES)} (default: all)")
    add("--bendopt", default="build/bendopt")
    add("--folder", type=Path, default=Path("build/differential"), help="for the log and failures")
    add("--target", choices=list(BASE_PASSES), default="cpu")
    add("--first", type=int, default=0, help="the first program's number, which is its seed")
    add("--count", type=int, default=40, help="programs of each family")
    add("--batch", type=int, default=40, help="programs in one file")
    add("--seed", type=int, default=1, help="varies the inputs that programs run on")
    add("--effort", type=int, default=7, help="2^N trials of a loop, 2N rounds of the others")
    add("--alone", type=int, default=99, help="most passes that are also built alone, per batch")
    add("--take-turns", action="store_true", help="one compiler for each batch, and not all")
    add("--labels", default="", help="names for the compilers in $BEND, colon-separated")
    add("--shrink", type=int, default=8, help="most rounds of shrinking")
    add("--time-limit", type=int, default=300, help="seconds for a run of one batch")
    add("--keep", action="store_true", help="keep the files of batches that pass")
    add("--build-only", action="store_true", help="leave the binaries for run_built.py")
    add("--table", action="store_true", help="only print the table of the folder's log")
    options = parser.parse_args()
    options.families = options.families or list(batch.FAMILIES)
    options.compilers = (os.environ.get("BEND") or "bend").split(":")
    options.labels = options.labels.split(":") if options.labels else options.compilers
    options.batch = min(options.batch, options.count)
    if unknown := set(options.families) - set(batch.FAMILIES):
        parser.error(f"no such family: {', '.join(sorted(unknown))}")
    if len(options.labels) != len(options.compilers):
        parser.error("--labels needs one name for each compiler in $BEND")
    if options.batch < 1 or options.first < 0 or options.seed < 0 or options.effort < 1:
        parser.error(
            "--count, --batch and --effort must be positive, --first and --seed not negative"
        )
    if options.target == "cuda" and "CUDA_HOME" not in os.environ:
        parser.error("--target=cuda needs CUDA_HOME")
    return options


def run_all(options: argparse.Namespace) -> bool:
    results = []
    for turn, first in enumerate(
        range(options.first, options.first + options.count, options.batch)
    ):
        for place, family in enumerate(options.families):
            one = [options.compilers[(turn + place) % len(options.compilers)]]
            for bend in one if options.take_turns else options.compilers:
                results.append(run_batch(options, family, first, bend))
    return all(results)


def main() -> int:
    options = read_options()
    try:
        passed = options.table or run_all(options)
        if not options.build_only:
            print(tally.table(tally.read(options.folder / "log.jsonl")))
    except (OSError, RuntimeError, ToolFailed) as error:
        print(f"compare.py: {error}", file=sys.stderr)
        return 2
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
