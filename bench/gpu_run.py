"""Measures what gpu_build.py built, and prints Markdown tables. It needs no clang and no Bend.

Exits with 1 if a target is missed, and 2 if a run fails or its output is wrong.
"""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import gpu_checks
import gpu_plan as plan
import gpu_sinks
import gpu_tables
from gpu_card import hold_card
from gpu_session import Session
from harness import BenchError

PARTS: dict[str, Callable[[Session], None]] = {
    "rounds": gpu_tables.rounds,
    "vulkan": gpu_tables.vulkan,
    "registers": gpu_tables.registers,
    "sinks": gpu_sinks.sinks,
    "threads": gpu_sinks.threads,
    "programs": gpu_tables.programs,
    "checks": gpu_checks.checks,
    "vulkan-checks": gpu_checks.vulkan_checks,
    "sanitizer": gpu_checks.sanitizer,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--folder", type=Path, default=Path("build/bench-gpu/programs"))
    parser.add_argument("--span", default="4000MB", help="for --gpu; NVIDIA's Vulkan stops at 4GB")
    parser.add_argument("--seconds", type=float, default=0.25, help="that a long run adds")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--patience", type=int, default=900, help="seconds for a compile or check")
    options = parser.parse_args()
    for part in set(options.parts) - set(PARTS):
        parser.error(f"no part {part}; there are {', '.join(PARTS)}")
    if options.repeats < 1 or options.seconds <= 0:
        parser.error("--repeats and --seconds must be above 0")
    if not plan.megabytes(options.span):
        parser.error("--span is a size such as 2GB or 512MB")
    return options


def main() -> int:
    options = parse_arguments()
    if not (options.folder / "manifest.json").exists():
        raise BenchError(f"nothing is built in {options.folder}: run `make bench-gpu-build`")
    session = Session(options)
    print(f"{hold_card()}, span {options.span}", flush=True)
    session.compile_device_programs()
    for part in options.parts or PARTS:
        try:
            PARTS[part](session)
        except BenchError as error:
            session.failures.append(f"{part}: {error}")
        for failure in session.failures[session.reported :]:
            print(f"bench-gpu: {failure}", file=sys.stderr, flush=True)
        session.reported = len(session.failures)
    return 2 if session.failures else 1 if session.missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        print(f"bench-gpu: {error}", file=sys.stderr)
        sys.exit(2)
