"""Runs a batch's binaries. It needs no Bend, bendopt or clang."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from tally import Entry

PENDING = "pending.json"
TIMED_OUT = 124


class ToolFailed(Exception):
    pass


def start(command: Sequence[object], seconds: int) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        return subprocess.run(
            words, capture_output=True, text=True, timeout=seconds, errors="replace"
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, TIMED_OUT, "", f"still running after {seconds} s")


@dataclass(frozen=True)
class Runner:
    target: str
    count: int  # of programs
    has_rts: bool
    seed: int  # the binary's argument
    seconds: int

    def command(self, binary: Path, runtime_flags: list[str]) -> list[str]:
        flags = ["+RTS", *runtime_flags, "-RTS"] if self.has_rts else runtime_flags
        return [str(binary.absolute()), *flags]

    def lines(self, command: list[str]) -> list[str]:
        """What each program prints, or how it fails. One failure does not hide the others."""
        done = start([*command, 0, self.seed], self.seconds)
        *lines, last = done.stdout.split() or [""]
        if done.returncode == 0 and last == "done" and len(lines) == self.count:
            return lines
        if done.returncode == TIMED_OUT and self.target != "cpu":
            raise ToolFailed(f"{command[0]}: {done.stderr}")  # don't send a hung GPU more work
        lines = []
        for which in range(1, self.count + 1):
            alone = start([*command, which, self.seed], self.seconds // 4)
            failure = f"exit {alone.returncode}: {alone.stderr.strip()[-200:]}"
            lines.append(failure if alone.returncode else alone.stdout.split("\n")[0])
        if not any(line.startswith("exit") for line in lines):
            raise ToolFailed(f"{command[0]} fails only as a whole: {done.returncode} {done.stderr}")
        return lines

    def differences(self, binary: Path, expected: list[str]) -> dict[int, str]:
        """The programs that print something else, and what."""
        found = {}
        on_cpu = [["--threads", "1"], ["--threads", "4"]]
        for flags in on_cpu if self.target == "cpu" else [["--gpu", "1GB"]]:
            for which, line in enumerate(self.lines(self.command(binary, flags))):
                if line != expected[which]:
                    found[which] = f"`{line}` for `{expected[which]}` with {' '.join(flags)}"
        return found


@dataclass(frozen=True)
class Pending:
    """A batch that was built, and waits for a machine to run it."""

    runner: Runner
    entry: Entry
    expected: list[str]
    binaries: list[str]

    def save(self, folder: Path) -> None:
        (folder / PENDING).write_text(json.dumps(asdict(self)) + "\n")

    @staticmethod
    def load(folder: Path) -> "Pending":
        saved = json.loads((folder / PENDING).read_text())
        runner, entry = Runner(**saved["runner"]), Entry(**saved["entry"])
        return Pending(runner, entry, saved["expected"], saved["binaries"])
