"""Takes a batch through bend, bendopt and clang, and runs what comes out."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import batch
from batch import Program
from running import Runner, ToolFailed, start

ALL = "all"  # in place of a pass's name: the target's default passes
BASE_PASSES = {"cpu": [], "cuda": ["device-heap"], "vulkan": ["device-heap", "vulkan"]}
NEEDED_FIRST = {"vectorize": ["strip-masks"], "simd-leaves": ["flatten-forks"]}
# Limits under which parallel-sink forks even over a few dozen nodes.
EAGER_SINKS = {"BUDGET": 5, "WORTH": 24, "GRAIN": 3, "QUOTA": 9}
BUILD_SECONDS = 3600
# Passes add code in proportion to their input. With this, a batch's last program gets its share.
PADDING = ("//" + " " * 997 + "\n") * 12_000


@dataclass(frozen=True)
class Setup:
    bendopt: str
    bend: str
    target: str
    effort: int  # see batch.source
    seed: int  # the built program's argument
    run_seconds: int


def must(*command: object) -> None:
    done = start(command, BUILD_SECONDS)
    if done.returncode:
        raise ToolFailed(f"{' '.join(done.args)}: {(done.stdout + done.stderr)[-2000:]}")


class Emitted:
    """One batch as C, in a folder of its own."""

    def __init__(self, setup: Setup, programs: Sequence[Program], folder: Path) -> None:
        self.setup, self.folder = setup, folder
        folder.mkdir(parents=True, exist_ok=True)
        for path in batch.IMPORTED:
            shutil.copy(path, folder)
        (folder / "batch.bend").write_text(batch.source(programs, setup.effort))
        must(setup.bend, folder / "batch.bend", "-o", folder / "original.c")
        text = (folder / "original.c").read_text()
        has_rts = '"+RTS"' in text
        self.runner = Runner(setup.target, len(programs), has_rts, setup.seed, setup.run_seconds)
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

    def build(self, variant: str, level: str, target: str) -> Path:
        flags = ["-ldl"] if target == "vulkan" else []
        if target == "cuda":
            home = os.environ["CUDA_HOME"]
            flags = ["-DBEND_CUDA=1", f"-I{home}/include", f"-L{home}/lib64", "-lcuda", "-lnvrtc"]
            flags += [f"-L{home}/lib64/stubs", f"-Wl,-rpath,{home}/lib64"]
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
        return binary

    def expected(self) -> list[str]:
        """The original on one CPU thread."""
        binary = self.build("original", "-O0", "cpu")
        return self.runner.lines(self.runner.command(binary, ["--threads", "1"]))

    def binary(self, variant: str) -> Path:
        """Builds VARIANT.c. A GPU's code is compiled apart, so the host's level matters little."""
        target = self.setup.target
        level = "-O0" if target != "cpu" else "-O3" if variant == ALL else "-O1"
        return self.build(variant, level, target)

    def differences(self, variant: str, expected: list[str]) -> dict[int, str]:
        binary = self.binary(variant)
        if self.setup.target == "cuda":
            must(*self.runner.command(binary, ["--gpu-build"]))
        return self.runner.differences(binary, expected)
