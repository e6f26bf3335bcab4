"""Takes a batch through bend, bendopt and clang, and runs what comes out."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import batch
from batch import Program

ALL = "all"  # in place of a pass's name: the target's default passes
BASE_PASSES = {"cpu": [], "cuda": ["device-heap"], "vulkan": ["device-heap", "vulkan"]}
NEEDED_FIRST = {"vectorize": ["strip-masks"], "simd-leaves": ["flatten-forks"]}
# Limits under which parallel-sink forks even over a few dozen nodes.
EAGER_SINKS = {"BUDGET": 5, "WORTH": 24, "GRAIN": 3, "QUOTA": 9}
BUILD_SECONDS = 3600
# Passes add code in proportion to their input. With this, a batch's last program gets its share.
PADDING = ("//" + " " * 997 + "\n") * 12_000


class ToolFailed(Exception):
    pass


@dataclass(frozen=True)
class Setup:
    bendopt: str
    bend: str
    target: str
    effort: int  # see batch.source
    seed: int  # the built program's argument
    run_seconds: int


def start(command: Sequence[object], seconds: int) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        return subprocess.run(
            words, capture_output=True, text=True, timeout=seconds, errors="replace"
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, 124, "", f"still running after {seconds} s")


def must(*command: object) -> None:
    done = start(command, BUILD_SECONDS)
    if done.returncode:
        raise ToolFailed(f"{' '.join(done.args)}: {(done.stdout + done.stderr)[-2000:]}")


class Emitted:
    """One batch as C, in a folder of its own."""

    def __init__(self, setup: Setup, programs: Sequence[Program], folder: Path) -> None:
        self.setup, self.count, self.folder = setup, len(programs), folder
        folder.mkdir(parents=True, exist_ok=True)
        for path in batch.IMPORTED:
            shutil.copy(path, folder)
        (folder / "batch.bend").write_text(batch.source(programs, setup.effort))
        must(setup.bend, folder / "batch.bend", "-o", folder / "original.c")
        text = (folder / "original.c").read_text()
        self.has_rts = '"+RTS"' in text
        limits = [f"#define BENDOPT_SINK_{k} {v}u\n" for k, v in EAGER_SINKS.items()]
        self.text = "".join(limits if setup.seed % 4 else []) + text
        (folder / "padded.c").write_text(self.text + PADDING)

    def optimize(self, variant: str) -> dict[str, set[int]]:
        """Writes VARIANT.c. For each pass that changed anything, the programs that it names."""
        passes = [*BASE_PASSES[self.setup.target], *NEEDED_FIRST.get(variant, []), variant]
        chosen = [] if variant == ALL else [f"--passes={','.join(dict.fromkeys(passes))}"]
        report = self.folder / f"{variant}.json"
        flags = [f"--target={self.setup.target}", f"--report={report}", *chosen]
        output = self.folder / f"{variant}.c"
        must(self.setup.bendopt, self.folder / "padded.c", "-o", output, *flags)
        output.write_text(output.read_text().replace(PADDING, ""))
        applied = {}
        for result in json.loads(report.read_text())["passes"]:
            remarks = [remark for remark in result["remarks"] if remark["kind"] == "applied"]
            owners = {batch.owner(remark.get("definition") or "", self.text) for remark in remarks}
            if remarks:
                applied[result["name"]] = {owner for owner in owners if owner is not None}
        return applied

    def command(self, variant: str, runtime_flags: list[str]) -> list[str]:
        flags = ["+RTS", *runtime_flags, "-RTS"] if self.has_rts else runtime_flags
        return [str(self.folder.absolute() / variant), *flags]

    def build(self, variant: str, level: str, target: str) -> None:
        flags = ["-ldl"] if target == "vulkan" else []
        if target == "cuda":
            home = os.environ["CUDA_HOME"]
            flags = ["-DBEND_CUDA=1", f"-I{home}/include", f"-L{home}/lib64", "-lcuda", "-lnvrtc"]
            flags.append(f"-Wl,-rpath,{home}/lib64")
        binary = self.folder / variant
        must(
            "clang-19",
            "-std=c11",
            "-w",
            level,
            f"{binary}.c",
            "-lpthread",
            "-lm",
            *flags,
            "-o",
            binary,
        )
        if target == "cuda":
            must(*self.command(variant, ["--gpu-build"]))

    def lines(self, command: list[str]) -> list[str]:
        """What each program prints, or how it fails. One failure does not hide the others."""
        done = start([*command, 0, self.setup.seed], self.setup.run_seconds)
        *lines, last = done.stdout.split() or [""]
        if done.returncode == 0 and last == "done" and len(lines) == self.count:
            return lines
        lines = []
        for which in range(1, self.count + 1):
            alone = start([*command, which, self.setup.seed], self.setup.run_seconds // 4)
            failure = f"exit {alone.returncode}: {alone.stderr.strip()[-200:]}"
            lines.append(failure if alone.returncode else alone.stdout.split("\n")[0])
        if not any(line.startswith("exit") for line in lines):
            raise ToolFailed(f"{command[0]} fails only as a whole: {done.returncode} {done.stderr}")
        return lines

    def expected(self) -> list[str]:
        """The original on one CPU thread."""
        self.build("original", "-O0", "cpu")
        return self.lines(self.command("original", ["--threads", "1"]))

    def differences(self, variant: str, expected: list[str]) -> dict[int, str]:
        """Builds VARIANT.c and runs it. The programs that print something else, and what."""
        target = self.setup.target
        self.build(variant, "-O3" if target == "cpu" and variant == ALL else "-O1", target)
        found = {}
        runs = [["--threads", "1"], ["--threads", "4"]] if target == "cpu" else [["--gpu", "1GB"]]
        for flags in runs:
            for which, line in enumerate(self.lines(self.command(variant, flags))):
                if line != expected[which]:
                    found[which] = f"`{line}` for `{expected[which]}` with {' '.join(flags)}"
        return found
