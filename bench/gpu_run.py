"""Measures what gpu_build.py built, and prints Markdown tables. It needs no clang and no Bend.

Exits with 1 if a target is missed, and 2 if a run fails or its output is wrong.
"""

import argparse
import os
import re
import shutil
import statistics
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import gpu_plan as plan
from gpu_card import Outcome, Slope, attempt, hold_card, registers, slope, succeed
from gpu_plan import Build, Check, Manifest, Row
from harness import BenchError

PARTS = ("rounds", "registers", "threads", "programs", "checks", "sanitizer", "vulkan")
MOST_KILOBYTES = 64  # moved in a round
MOST_TIMES_CUDA = {"matmul": 1.2, "orbit": 1.2}  # for Vulkan; 1.5 for the others
AT_ONCE = 6  # programs on the card, where nothing is timed
SANITIZER_LINE = re.compile(r"=========.*\n")
HELPER_KERNELS = re.compile(r"window_dev|bendopt_(put_words|get_pages|post_task|lanes_\w+)")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--folder", type=Path, default=Path("build/bench-gpu/programs"))
    parser.add_argument("--span", default="8GB", help="for --gpu")
    parser.add_argument("--seconds", type=float, default=0.25, help="that a long run adds")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    for part in set(options.parts) - set(PARTS):
        parser.error(f"no part {part}; there are {', '.join(PARTS)}")
    if options.repeats < 1 or options.seconds <= 0:
        parser.error("--repeats and --seconds must be above 0")
    return options


def print_row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def print_head(title: str, *cells: object) -> None:
    print(f"\n### {title}\n")
    print_row(*cells)
    print_row(*["---"] * len(cells))


def figure(value: float | None) -> str:
    return "" if value is None else f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


class Session:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.folder.resolve()
        self.manifest = Manifest.load(self.folder)
        self.failures: list[str] = []
        self.missed = 0
        self.reported = 0  # of the failures
        self.slopes: dict[tuple[str, str], Slope] = {}  # by row and file
        self.guesses: dict[tuple[str, str], float] = {}  # by row and variant
        self.outputs: dict[tuple[str, int], str] = {}  # by row and rounds

    def command(self, build: Build, arguments: str) -> list[str]:
        return build.command(self.folder, f"--gpu {self.options.span}", arguments)

    def build(self, compiler: str, program: str, variant: str) -> Build:
        found = self.manifest.find(compiler, program, variant)
        if not found:
            raise BenchError(f"{program} was not built as {variant}")
        return found

    def compile_device_programs(self) -> None:
        builds = {build.file: build for build in self.manifest.builds if build.variant != plan.CPU}
        commands = [build.command(self.folder, "--gpu-build", "") for build in builds.values()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for command, outcome in zip(commands, pool.map(attempt, commands), strict=True):
                if outcome.status != 0:
                    self.failures.append(f"{command[0]}: {outcome.errors}")

    def twin_run(self, row: Row, rounds: int) -> Outcome | None:
        twin = self.folder / f"twin-{row.workload}"
        return succeed([str(twin), str(row.size), str(rounds)]) if twin.exists() else None

    def twin_time(self, row: Row) -> float | None:
        runs = [self.twin_run(row, 100) for _ in range(self.options.repeats)]
        return min((float(run.errors.split()[-1]) for run in runs if run), default=None)

    def expect_output(self, row: Row, build: Build, rounds: int, output: str) -> None:
        """The twin's; else the CPU's for a short run, and the first build's for a long one."""
        if (row.title, rounds) not in self.outputs:
            reference = self.twin_run(row, rounds)
            if not reference and rounds == row.short_rounds:
                reference = succeed(build.command(self.folder, "--gpu off", f"{row.size} {rounds}"))
            self.outputs[row.title, rounds] = reference.output if reference else output
        if output != self.outputs[row.title, rounds]:
            raise BenchError(f"a wrong hash after {rounds} rounds")

    def measure(self, row: Row, build: Build, guess: float) -> Slope:
        def command(rounds: int) -> Sequence[str]:
            return self.command(build, f"{row.size} {rounds}")

        guess = self.guesses.get((row.title, build.variant), guess)
        found = slope(command, row.short_rounds, guess, self.options.seconds, self.options.repeats)
        for rounds, output in found.outputs.items():
            self.expect_output(row, build, rounds, output)
        self.guesses[row.title, build.variant] = max(found.milliseconds, 0.001)
        return found

    def time(self, compiler: str, row: Row, variant: str, guess: float | None) -> float | None:
        """Milliseconds a round; None if it was not built or failed."""
        build = self.manifest.find(compiler, row.workload, variant)
        if not build:
            return None
        if (row.title, build.file) not in self.slopes:
            first_guess = 1000 if row.short_rounds == 1 else 4
            try:
                found = self.measure(row, build, max(guess or first_guess, 0.001))
            except BenchError as error:
                self.failures.append(f"{compiler}, {row.title}, {variant}: {error}")
                return None
            self.slopes[row.title, build.file] = found
        return self.slopes[row.title, build.file].milliseconds

    def print_target(
        self, name: str, above: float | None, below: float | None, most: float
    ) -> None:
        if above is not None and below is not None:
            is_missed = above / below > most
            self.missed += is_missed
            print_row(name, figure(above / below), f"{most:g}" + (": MISSED" if is_missed else ""))

    def print_targets(self, compiler: str, twins: dict[Row, float | None]) -> None:
        full = {row: self.time(compiler, row, plan.FULL, None) for row in plan.ROWS}
        print_head(f"Targets, {compiler}", "", "measured", "at most")
        for row in plan.ROWS:
            if row.most_times_twin:
                name = f"{row.title} over its twin"
                self.print_target(name, full[row], twins[row], row.most_times_twin)
            if row.most_milliseconds:
                self.print_target(f"{row.title}, ms", full[row], 1, row.most_milliseconds)
        batched = self.time(compiler, plan.POLLED_ROW, plan.BATCHED, None)
        # A release that splits the poll itself keeps the split loop, so the fastest one counts.
        times = (
            self.time(each, plan.POLLED_ROW, plan.UNPOLLED, batched)
            for each in self.manifest.compilers
        )
        unpolled = min(filter(None, times), default=None)
        name = f"orbit 18, batch-poll ({figure(batched)} ms) over no poll ({figure(unpolled)} ms)"
        self.print_target(name, batched, unpolled, 1.05)
        self.print_target(
            "tree_drop over tree_owned", full[plan.ROWS[-1]], full[plan.ROWS[-2]], 1.5
        )

    def print_traffic(self, compiler: str) -> None:
        print_head(f"KB moved in a round, {compiler}", "", *plan.COLUMNS)
        for row in plan.ROWS:
            builds = (self.manifest.find(compiler, row.workload, name) for name in plan.COLUMNS)
            slopes = [
                self.slopes.get((row.title, build.file)) if build else None for build in builds
            ]
            moved = [max(found.bytes_moved, 0) / 1024 if found else None for found in slopes]
            is_missed = [each is not None and each > MOST_KILOBYTES for each in moved]
            self.missed += sum(is_missed)
            marks = (": MISSED" if each else "" for each in is_missed)
            print_row(row.title, *(figure(a) + b for a, b in zip(moved, marks, strict=True)))

    def rounds(self) -> None:
        twins = {row: self.twin_time(row) for row in plan.ROWS}
        for compiler in self.manifest.compilers:
            print_head(f"Milliseconds a round, {compiler}", "", *plan.COLUMNS, "twin")
            for row in plan.ROWS:
                times: list[float | None] = []
                for variant in plan.COLUMNS:
                    times.append(self.time(compiler, row, variant, times[-1] if times else None))
                print_row(row.title, *map(figure, times), figure(twins[row]))
            self.print_targets(compiler, twins)
            self.print_traffic(compiler)

    def vulkan(self) -> None:
        for compiler in self.manifest.compilers:
            print_head(f"Vulkan, {compiler}", "", "CUDA", "Vulkan", "ratio", "at most")
            for row in plan.ROWS:
                cuda = self.time(compiler, row, plan.FULL, None)
                vulkan = self.time(compiler, row, plan.VULKAN, cuda)
                cells = f"{row.title} | {figure(cuda)} | {figure(vulkan)}"
                self.print_target(cells, vulkan, cuda, MOST_TIMES_CUDA.get(row.workload, 1.5))

    def registers(self) -> None:
        for compiler in self.manifest.compilers:
            print_head(f"Registers, {compiler}", "", plan.BASELINE, "all passes")
            for workload in plan.WORKLOADS:
                cells = []
                for variant in (plan.BASELINE, plan.FULL):
                    kernels = registers(self.folder / self.build(compiler, workload, variant).file)
                    shown = (name for name in kernels if not HELPER_KERNELS.fullmatch(name))
                    cells.append(", ".join(f"`{name}` {kernels[name]}" for name in shown))
                print_row(workload, *cells)

    def threads(self) -> None:
        count = min(len(os.sched_getaffinity(0)), 16)
        print_head(f"tree_drop over tree_owned on {count} CPU threads", "", "measured", "at most")
        for compiler in self.manifest.compilers:
            builds = [self.build(compiler, name, plan.CPU) for name in ("tree_drop", "tree_owned")]
            commands = [
                build.command(self.folder, f"--threads {count}", "20 10") for build in builds
            ]
            pairs = [[succeed(command).seconds for command in commands] for _ in range(7)]
            ratio = statistics.median(drop / owned for drop, owned in pairs)
            self.print_target(f"`20 10`, {compiler}", ratio, 1, 1.25)

    def with_lanes(self, build: Build, lanes: int) -> Build:
        """A copy with a device program of its own."""
        copy = replace(build, file=f"{build.file}.{lanes}")
        shutil.copy(self.folder / build.file, self.folder / copy.file)
        succeed(copy.command(self.folder, "--gpu-build", ""), {"BENDOPT_GPU_LANES": str(lanes)})
        return copy

    def best(self, build: Build, settings: dict[str, str]) -> Outcome:
        runs = [succeed(self.command(build, ""), settings) for _ in range(self.options.repeats)]
        return min(runs, key=lambda outcome: outcome.seconds)

    def programs(self) -> None:
        if not self.manifest.timed_programs:
            return
        compiler = self.manifest.compilers[0]
        heads = [f"turns on {lanes:,} lanes" for lanes in plan.LANE_COUNTS]
        whole = [f"process, {plan.LANE_COUNTS[0]:,} lanes", "process, all passes"]
        print_head(f"Milliseconds of whole programs, {compiler}", "", *heads, *whole)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            pending = {
                name: pool.map(
                    partial(self.with_lanes, self.build(compiler, name, plan.LANES)),
                    plan.LANE_COUNTS,
                )
                for name in self.manifest.timed_programs
            }
        for name, copies in pending.items():
            each = zip(copies, plan.LANE_COUNTS, strict=True)
            runs = [self.best(copy, {"BENDOPT_GPU_LANES": str(lanes)}) for copy, lanes in each]
            full = self.best(self.build(compiler, name, plan.DEFAULT), {})
            if any(run.output != full.output for run in runs):
                self.failures.append(f"{name}: the builds' outputs differ")
            times = [run.turn_milliseconds for run in runs]
            times += [runs[0].seconds * 1000, full.seconds * 1000]
            print_row(name.partition(".")[2], *map(figure, times))

    def check_failure(self, prefix: Sequence[str], check: Check) -> str | None:
        build = self.build(check.compiler, check.program, plan.DEFAULT)
        got = attempt([*prefix, *self.command(build, check.arguments)])
        output = SANITIZER_LINE.sub("", got.output)
        if (got.status, output, got.errors) == (check.status, check.output, check.errors):
            return None
        run = " ".join([*prefix[:3], check.program, check.arguments])
        return f"{check.compiler}, `{run}`: exit {got.status}, {(got.errors + got.output)[:600]}"

    def run_checks(self, title: str, prefix: Sequence[str], checks: Sequence[Check]) -> None:
        with ThreadPoolExecutor(AT_ONCE) as pool:
            failures = [
                each for each in pool.map(partial(self.check_failure, prefix), checks) if each
            ]
        self.failures += failures
        programs = len({check.program for check in checks})
        passed = len(checks) - len(failures)
        print(f"\n{title}: {passed} of {len(checks)} runs of {programs} programs.", flush=True)

    def checks(self) -> None:
        self.run_checks("The CPU's output and exit code", [], self.manifest.checks)

    def sanitizer(self) -> None:
        """Each fixture's first run, if the program has kernels of its own."""
        firsts: dict[str, Check] = {}
        for check in self.manifest.checks:
            binary = self.folder / self.build(check.compiler, check.program, plan.DEFAULT).file
            if check.arguments and check.program not in firsts and check.status == 0:
                own = [name for name in registers(binary) if not HELPER_KERNELS.fullmatch(name)]
                firsts |= {check.program: check} if own != ["bend_dev"] else {}
        for tool in ("memcheck", "racecheck", "synccheck"):
            prefix = ["compute-sanitizer", "--tool", tool, "--error-exitcode=99"]
            prefix += [] if tool == "memcheck" else ["--kernel-name", "kns=bendopt_"]
            self.run_checks(f"Clean under {tool}", prefix, list(firsts.values()))


def main() -> int:
    options = parse_arguments()
    if not (options.folder / "manifest.json").exists():
        raise BenchError(f"nothing is built in {options.folder}: run `make bench-gpu-build`")
    session = Session(options)
    print(f"{hold_card()}, span {options.span}", flush=True)
    session.compile_device_programs()
    for part in options.parts or PARTS:
        step: Callable[[], None] = getattr(session, part)
        try:
            step()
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
