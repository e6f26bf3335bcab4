"""Builds what gpu_run.py measures, from real output of each compiler in BEND. It needs no GPU.

A binary is named by its source, so a second build makes only what has changed.
"""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import gpu_plan as plan
from gpu_plan import Build, Check, Manifest
from harness import FIXTURES, LIBRARIES, Bench, BenchError, run
from run import labelled_compilers


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bendopt", type=Path, default=Path("build/bendopt"))
    parser.add_argument("--folder", type=Path, default=Path("build/bench-gpu"))
    parser.add_argument("--arch", default="native", help="for the twins, such as sm_90")
    parser.add_argument("--labels", default="", help="names for the compilers, colon-separated")
    parser.add_argument("--no-checks", action="store_true", help="leave out the fixtures")
    parser.add_argument("--no-vulkan", action="store_true")
    parser.add_argument("--checked", type=Path, help="a folder of .bend programs to check too")
    parser.add_argument("--timed", type=Path, help="a folder of .bend programs to time whole")
    return parser.parse_args()


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def arguments_for(source: Path) -> Sequence[str]:
    if "import ./trials.bend" in source.read_text() and source.stem not in plan.ARGUMENTS:
        return plan.TRIAL_ARGUMENTS
    return plan.ARGUMENTS.get(source.stem, plan.USUAL_ARGUMENTS)


class Builder:
    """Adds one compiler's binaries to the manifest."""

    def __init__(self, label: str, bench: Bench, folder: Path, manifest: Manifest) -> None:
        self.label = label
        self.bench = bench
        self.folder = folder
        self.manifest = manifest

    def optimize(self, emitted: Path, flags: Sequence[str]) -> tuple[Path, set[str]]:
        """The optimized file, and the passes that changed it."""
        source, report = self.bench.folder / "optimized.c", self.bench.folder / "report.json"
        run([self.bench.bendopt, emitted, "-o", source, f"--report={report}", *flags])
        results = json.loads(report.read_text())["passes"]
        return source, {result["name"] for result in results if result["applied"]}

    def add(self, program: str, variant: str, emitted: Path, *flags: str) -> Build:
        source, _ = self.optimize(emitted, flags)
        binary = self.folder / f"{program}-{digest_of(source)}"
        if not binary.exists():
            print(f"{self.label}: {program}, {variant}", flush=True)
            run([self.bench.bendopt, emitted, "-o", binary, *flags])
            run(["strip", binary])
        takes_rts = b'"+RTS"' in emitted.read_bytes()
        self.manifest.builds.append(Build(self.label, program, variant, binary.name, takes_rts))
        return self.manifest.builds[-1]

    def add_cuda(self, program: str, variant: str, emitted: Path, passes: str = "") -> Build:
        chosen = [f"--passes={passes}"] if passes else []
        return self.add(program, variant, emitted, "--target=cuda", *chosen)

    def add_columns(self, workload: str) -> None:
        emitted = self.bench.emitted(workload)
        passes = plan.COLUMNS[plan.BASELINE]
        last = self.add_cuda(workload, plan.BASELINE, emitted, passes)
        for column, added in list(plan.COLUMNS.items())[1:]:
            passes += f",{added}"
            _, applied = self.optimize(emitted, ["--target=cuda", f"--passes={passes}"])
            if column == plan.FULL:
                last = self.add_cuda(workload, column, emitted)
            elif applied & set(added.split(",")):
                last = self.add_cuda(workload, column, emitted, passes)
            else:
                same = Build(self.label, workload, column, last.file, last.takes_rts)
                self.manifest.builds.append(same)

    def add_polls(self) -> None:
        workload = plan.POLLED_ROW.workload
        emitted = self.bench.emitted(workload)
        self.add_cuda(workload, plan.BATCHED, emitted, plan.BATCHED)
        text, count = re.subn(r"(?m)^(#define err_spun\(.*?\)).*", r"\1 false", emitted.read_text())
        if count != 1:
            raise BenchError(f"{emitted}: cannot take the poll out")
        unpolled = emitted.with_name("unpolled.c")
        unpolled.write_text(text)
        self.add_cuda(workload, plan.UNPOLLED, unpolled, plan.BASELINE)

    def add_workloads(self, with_vulkan: bool) -> None:
        for workload in plan.WORKLOADS:
            self.add_columns(workload)
            if with_vulkan:
                self.add(workload, plan.VULKAN, self.bench.emitted(workload), "--target=vulkan")
            if workload.startswith("tree_"):
                self.add(workload, plan.CPU, self.bench.emitted(workload))
        self.add_polls()

    def has_bangs(self, source: Path) -> bool:
        text = self.bench.emitted(source).read_text()
        return not re.search(r"(?m)^#define BANGS\s+0$", text)

    def cpu_result(self, emitted: Path, arguments: str) -> tuple[int, str, str]:
        binary = self.bench.folder / f"original-{digest_of(emitted)}"
        kept = binary.with_name(f"{binary.name}-{arguments.replace(' ', '-')}.json")
        if not binary.exists():
            run(["clang-19", "-std=c11", "-O1", emitted, "-o", binary, *LIBRARIES])
        if not kept.exists():
            command = [str(binary), *arguments.split()]
            done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=120)
            kept.write_text(json.dumps([done.returncode, done.stdout, done.stderr]))
        status, output, errors = json.loads(kept.read_text())
        return status, output, errors

    def add_checks(self, name: str, source: Path, runs: Sequence[str]) -> None:
        if "def main" not in source.read_text() or not self.has_bangs(source):
            return
        emitted = self.bench.emitted(source)
        self.add_cuda(name, plan.DEFAULT, emitted)
        for arguments in runs:
            result = self.cpu_result(emitted, arguments)
            self.manifest.checks.append(Check(self.label, name, arguments, *result))

    def add_timed(self, source: Path) -> None:
        if self.has_bangs(source):
            name = f"{source.parent.name}.{source.stem}"
            self.add_cuda(name, plan.LANES, self.bench.emitted(source), plan.LANES)
            self.add_cuda(name, plan.DEFAULT, self.bench.emitted(source))
            self.manifest.timed_programs.append(name)


def build_twins(folder: Path, arch: str) -> None:
    for source in sorted((FIXTURES / "twins").glob("*.cu")):
        twin = folder / f"twin-{source.stem}"
        if not twin.exists() or twin.stat().st_mtime < source.stat().st_mtime:
            run(["nvcc", "-O3", "--fmad=false", f"-arch={arch}", source, "-o", twin])


def programs_in(folder: Path | None) -> list[Path]:
    return sorted(folder.glob("*.bend")) if folder else []


def main() -> None:
    options = parse_arguments()
    folder = options.folder / "programs"
    folder.mkdir(parents=True, exist_ok=True)
    manifest = Manifest()
    for index, (label, compiler) in enumerate(labelled_compilers(options.labels).items()):
        manifest.compilers.append(label)
        bench = Bench(compiler, options.bendopt, options.folder / str(index), 1, "wall")
        builder = Builder(label, bench, folder, manifest)
        builder.add_workloads(not options.no_vulkan)
        for source in programs_in(None if options.no_checks else FIXTURES / "programs"):
            builder.add_checks(source.stem, source, arguments_for(source))
        for source in programs_in(options.checked):
            builder.add_checks(f"{source.parent.name}.{source.stem}", source, [""])
        for source in programs_in(options.timed if index == 0 else None):
            builder.add_timed(source)
    build_twins(folder, options.arch)
    wanted = {build.file for build in manifest.builds}
    for path in folder.iterdir():
        if path.stem not in wanted and path.name not in wanted and "twin-" not in path.name:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    manifest.save(folder)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        print(f"bench-gpu: {error}", file=sys.stderr)
        sys.exit(2)
