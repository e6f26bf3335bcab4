"""One run of the GPU benchmarks: what was built, what has been timed, and what went wrong."""

import argparse
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import gpu_plan as plan
from gpu_card import Outcome, Slope, attempt, slope, succeed
from gpu_plan import Build, Manifest, Row
from harness import BenchError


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
        """A Vulkan driver compiles only what is launched, so those that are timed run once."""
        commands = {
            build.file: build.command(self.folder, "--gpu-build", "")
            for build in self.manifest.builds
            if build.variant not in (plan.CPU, plan.ORIGINAL, plan.VULKAN, plan.CHECKED_VULKAN)
        }
        first_runs = [
            self.command(build, f"{row.size} 20")
            for build in self.manifest.builds
            for row in plan.ROWS
            if (build.program, build.variant) == (row.workload, plan.VULKAN)
        ]
        every = [*first_runs, *commands.values()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = pool.map(partial(attempt, seconds=self.options.patience), every)
            for command, outcome in zip(every, outcomes, strict=True):
                if outcome.status != 0:
                    self.failures.append(f"{command[0]}: exit {outcome.status}, {outcome.errors}")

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
