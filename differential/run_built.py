"""Runs the batches that `compare.py --build-only` left, on a machine that needs only Python.

Exit 0: all the same. Exit 1: a difference, or a binary failed. Exit 2: an error.
"""

import argparse
import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import tally
from running import PENDING, Pending, ToolFailed

Results = dict[str, Future[dict[int, str]]]  # by binary


def report(pending: Pending, results: Results, log: Path) -> bool:
    """Whether all went well."""
    entry = pending.entry
    try:
        differences = [
            (entry.first + which, name, message)
            for name, result in results.items()
            for which, message in result.result().items()
        ]
    except ToolFailed as error:
        print(f"{entry.title}: FAILED: {error}", flush=True)
        return False
    entry.failed = sorted({number for number, _, _ in differences})
    tally.append(log, entry)
    print(f"{entry.title}: {f'{len(entry.failed)} DIFFER' if differences else 'same'}", flush=True)
    for number, name, message in differences:
        print(f"  {number} with {name}: {message}", flush=True)
    return not differences


def run_all(top: Path, jobs: int) -> bool:
    batches = {path.parent: Pending.load(path.parent) for path in sorted(top.glob(f"*/{PENDING}"))}
    if not batches:
        raise RuntimeError(f"nothing waits in {top}: run `compare.py --build-only`")
    log = top / "log.jsonl"
    with ThreadPoolExecutor(jobs) as pool:
        started = {
            folder: {
                name: pool.submit(pending.runner.differences, folder / name, pending.expected)
                for name in pending.binaries
            }
            for folder, pending in batches.items()
        }
        passed = [report(batches[folder], results, log) for folder, results in started.items()]
    if log.exists():
        print(tally.table(tally.read(log)))
    return all(passed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path("build/differential"))
    parser.add_argument("--jobs", type=int, default=min(os.cpu_count() or 1, 4), help="at once")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be positive")
    try:
        return 0 if run_all(options.folder, options.jobs) else 1
    except (OSError, RuntimeError, ValueError) as error:
        print(f"run_built.py: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
