"""Builds programs from real Bend output and times them against each other."""

import hashlib
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
CLANG = ("clang-19", "-std=c11", "-O3")  # Bend's own build line
LIBRARIES = ("-lpthread", "-lm")

Command = Sequence[str | Path]


class BenchError(Exception):
    """A step failed, or two programs that should agree did not."""


@dataclass(frozen=True)
class Run:
    output: bytes
    wall_seconds: float
    cpu_seconds: float
    megabytes: float


def run(command: Command) -> Run:
    """Runs a command that must succeed, and measures it."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        try:
            child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        except OSError as error:
            raise BenchError(f"{words[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            message = errors.read().decode(errors="replace")
            raise BenchError(f"`{shlex.join(words)}` ended with {child.returncode}\n{message}")
        return Run(output.read(), seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


@dataclass(frozen=True)
class Program:
    binary: Path
    thread_flags: str  # with {} for the count; empty for a twin

    def command(self, arguments: str, threads: int = 1) -> Command:
        return [self.binary, *self.thread_flags.format(threads).split(), *arguments.split()]


@dataclass(frozen=True)
class Race:
    """What each entrant took in each round."""

    seconds: Mapping[str, Sequence[float]]
    megabytes: Mapping[str, float]

    def ratio(self, above: str, below: str) -> float:
        """The median over the rounds, so that a slow spell hits both sides alike."""
        pairs = zip(self.seconds[above], self.seconds[below], strict=True)
        return statistics.median(first / second for first, second in pairs)

    def medians(self) -> dict[str, float]:
        return {label: statistics.median(times) for label, times in self.seconds.items()}


class Bench:
    """One Bend compiler and one bendopt. A `program` is a fixture's name or a .bend file's path."""

    def __init__(self, compiler: str, bendopt: Path, folder: Path, rounds: int, clock: str) -> None:
        self.compiler = compiler
        self.bendopt = bendopt
        self.folder = folder
        self.rounds = rounds
        self.clock = clock
        self._emitted: dict[Path, Path] = {}
        folder.mkdir(parents=True, exist_ok=True)

    def emitted(self, program: str | Path) -> Path:
        source = program if isinstance(program, Path) else FIXTURES / f"programs/{program}.bend"
        if source not in self._emitted:
            path = self.folder / f"{source.stem}.c"
            run([self.compiler, source, "-o", path])
            self._emitted[source] = path
        return self._emitted[source]

    def original(self, program: str | Path) -> Program:
        return self._bend_program(self.emitted(program))

    def optimized(self, program: str | Path, *bendopt_flags: str) -> Program:
        emitted = self.emitted(program)
        path = emitted.with_suffix(".opt.c")
        run([self.bendopt, emitted, "-o", path, *bendopt_flags])
        return self._bend_program(path)

    def twin(self, name: str, *clang_flags: str) -> Program:
        source = FIXTURES / f"twins/{name}.c"
        return Program(self._build(source, "-ffp-contract=off", *clang_flags), "")

    def race(self, programs: Mapping[str, Program], arguments: str, threads: int = 1) -> Race:
        """Times programs that must print the same."""
        commands = {label: each.command(arguments, threads) for label, each in programs.items()}
        return self.race_commands(commands)

    def race_commands(self, commands: Mapping[str, Command], same_output: bool = True) -> Race:
        """Runs the commands in turn, each round starting with the next one."""
        labels = list(commands)
        runs: dict[str, list[Run]] = {label: [] for label in labels}
        for round_ in range(self.rounds):
            first = round_ % len(labels)
            for label in labels[first:] + labels[:first]:
                runs[label].append(run(commands[label]))
        outputs = {label: {each.output for each in runs[label]} for label in labels}
        if same_output and len(set().union(*outputs.values())) > 1:
            raise BenchError(f"outputs differ: {outputs}\nfrom {commands}")
        return Race(
            {label: [self._seconds(each) for each in runs[label]] for label in labels},
            {label: max(each.megabytes for each in runs[label]) for label in labels},
        )

    def _seconds(self, measured: Run) -> float:
        return measured.cpu_seconds if self.clock == "cpu" else measured.wall_seconds

    def _bend_program(self, source: Path) -> Program:
        takes_rts = b'"+RTS"' in source.read_bytes()
        flags = "+RTS --threads {} -RTS" if takes_rts else "--threads {}"
        return Program(self._build(source), flags)

    def _build(self, source: Path, *flags: str) -> Path:
        digest = hashlib.sha256(source.read_bytes() + " ".join(flags).encode()).hexdigest()
        binary = self.folder / f"{source.stem}-{digest[:12]}"
        if not binary.exists():
            partial = binary.with_name("partial")
            run([*CLANG, *flags, source, "-o", partial, *LIBRARIES])
            partial.replace(binary)
        return binary
