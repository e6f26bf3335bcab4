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
from dataclasses import replace
from pathlib import Path

import gpu_plan as plan
from gpu_plan import Build, Check, Manifest
from harness import CLANG, FIXTURES, LIBRARIES, Bench, BenchError, run
from run import labelled_compilers

TIMED_LEVEL = "-O3"
CHECKED_LEVEL = "-O0"  # of the host's code only: it builds four times as fast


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


def digest_of(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def arguments_for(source: Path) -> Sequence[str]:
    if "import ./trials.bend" in source.read_text() and source.stem not in plan.ARGUMENTS:
        return plan.TRIAL_ARGUMENTS
    return plan.ARGUMENTS.get(source.stem, plan.USUAL_ARGUMENTS)


def toolkit_flags() -> list[str]:
    """The rest of Bend's CUDA build line. The stub stands in for a driver that may not be here."""
    nvcc = shutil.which("nvcc")
    if not nvcc:
        raise BenchError("no nvcc on PATH")
    toolkit = Path(nvcc).resolve().parent.parent
    folders = [f"-I{toolkit}/include", f"-L{toolkit}/lib64", f"-L{toolkit}/lib64/stubs"]
    return ["-DBEND_CUDA=1", *folders, "-lcuda", "-lnvrtc"]


class Builder:
    """Adds one compiler's binaries to the manifest."""

    def __init__(
        self, label: str, bench: Bench, folder: Path, manifest: Manifest, with_vulkan: bool
    ) -> None:
        self.label = label
        self.bench = bench
        self.folder = folder
        self.manifest = manifest
        self.with_vulkan = with_vulkan
        self.optimized = bench.folder / "optimized.c"
        self.libraries = {"cpu": [], "cuda": toolkit_flags(), "vulkan": ["-ldl"]}

    def emitted(self, program: str | Path) -> Path:
        source = program if isinstance(program, Path) else FIXTURES / f"programs/{program}.bend"
        imports = re.findall(r"(?m)^import (\./\S+)", source.read_text())
        digest = digest_of(source, *(source.parent / name for name in imports))
        path = self.bench.folder / f"{source.stem}-{digest}.c"
        if not path.exists():
            self.bench.emitted(source).replace(path)
        return path

    def optimize(self, emitted: Path, target: str, passes: str) -> set[str]:
        """Writes self.optimized, and returns the passes that changed it."""
        report = self.bench.folder / "report.json"
        flags = [f"--target={target}", f"--report={report}"]
        flags += [f"--passes={passes}"] if passes else []
        run([self.bench.bendopt, emitted, "-o", self.optimized, *flags])
        results = json.loads(report.read_text())["passes"]
        applied = {result["name"] for result in results if result["applied"]}
        if target != "cpu" and plan.BASELINE not in applied:
            raise BenchError(f"{emitted}: device-heap did not apply")
        return applied

    def link(self, program: str, variant: str, target: str, level: str) -> Build:
        binary = self.folder / f"{program}{level}-{digest_of(self.optimized)}"
        if not binary.exists():
            print(f"{self.label}: {program}, {variant}", flush=True)
            libraries = [*LIBRARIES, *self.libraries[target]]
            run([*CLANG, level, "-s", self.optimized, "-o", binary, *libraries])
        takes_rts = b'"+RTS"' in self.optimized.read_bytes()
        self.manifest.builds.append(Build(self.label, program, variant, binary.name, takes_rts))
        return self.manifest.builds[-1]

    def add(self, program: str, variant: str, emitted: Path, target: str, passes: str = "") -> None:
        self.optimize(emitted, target, passes)
        self.link(program, variant, target, TIMED_LEVEL)

    def add_columns(self, workload: str) -> None:
        passes: list[str] = []
        for column, added in plan.COLUMNS.items():
            passes += added.split(",")
            chosen = "" if column == plan.FULL else ",".join(passes)
            applied = self.optimize(self.emitted(workload), "cuda", chosen)
            if column == plan.FULL or applied & set(added.split(",")):
                self.link(workload, column, "cuda", TIMED_LEVEL)
            else:
                self.manifest.builds.append(replace(self.manifest.builds[-1], variant=column))

    def add_polls(self) -> None:
        workload = plan.POLLED_ROW.workload
        emitted = self.emitted(workload)
        self.add(workload, plan.BATCHED, emitted, "cuda", plan.BATCHED)
        text, count = re.subn(r"(?m)^(#define err_spun\(.*?\)).*", r"\1 false", emitted.read_text())
        if count != 1:
            raise BenchError(f"{emitted}: cannot take the poll out")
        unpolled = emitted.with_name("unpolled.c")
        unpolled.write_text(text)
        self.add(workload, plan.UNPOLLED, unpolled, "cuda", plan.BASELINE)

    def add_workloads(self) -> None:
        for workload in plan.WORKLOADS:
            self.add_columns(workload)
            if self.with_vulkan:
                self.add(workload, plan.VULKAN, self.emitted(workload), "vulkan")
            if workload.startswith("tree_"):
                self.add(workload, plan.CPU, self.emitted(workload), "cpu")
        shutil.copy(self.emitted("tree_drop"), self.optimized)
        self.link("tree_drop", plan.ORIGINAL, "cpu", TIMED_LEVEL)
        self.add_polls()

    def has_bangs(self, source: Path) -> bool:
        if not re.search(r"(?m)^def main\b", source.read_text()):
            return False
        return not re.search(r"(?m)^#define BANGS\s+0$", self.emitted(source).read_text())

    def cpu_result(self, emitted: Path, arguments: str) -> tuple[int, str, str]:
        binary = emitted.with_suffix("")
        kept = binary.with_name(f"{binary.name}-{arguments.replace(' ', '-')}.json")
        if not binary.exists():
            level = CHECKED_LEVEL if arguments else "-O1"  # your programs may run long
            run([*CLANG, level, emitted, "-o", binary, *LIBRARIES])
        if not kept.exists():
            command = [str(binary), *arguments.split()]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            kept.write_text(json.dumps([done.returncode, done.stdout, done.stderr]))
        status, output, errors = json.loads(kept.read_text())
        # Each thread that meets an error in time prints it.
        return status, output, re.sub(r"(bend: .*\n)\1+", r"\1", errors)

    def add_checks(self, name: str, source: Path, runs: Sequence[str]) -> None:
        if not self.has_bangs(source):
            return
        self.optimize(self.emitted(source), "cuda", "")
        self.link(name, plan.CHECKED_CUDA, "cuda", CHECKED_LEVEL)
        if self.with_vulkan:
            self.optimize(self.emitted(source), "vulkan", "")
            self.link(name, plan.CHECKED_VULKAN, "vulkan", CHECKED_LEVEL)
        for arguments in runs:
            result = self.cpu_result(self.emitted(source), arguments)
            self.manifest.checks.append(Check(self.label, name, arguments, *result))

    def add_timed(self, source: Path) -> None:
        if self.has_bangs(source):
            name = f"{source.parent.name}.{source.stem}"
            self.add(name, plan.LANES, self.emitted(source), "cuda", plan.LANES)
            self.add(name, plan.DEFAULT, self.emitted(source), "cuda")
            self.manifest.timed_programs.append(name)


def build_twins(folder: Path, arch: str) -> None:
    for source in sorted((FIXTURES / "twins").glob("*.cu")):
        twin = folder / f"twin-{source.stem}"
        if not twin.exists() or twin.stat().st_mtime < source.stat().st_mtime:
            run(["nvcc", "-O3", "--fmad=false", f"-arch={arch}", source, "-o", twin])


def name_of(compiler: str) -> str:
    """For the folder that keeps what it emitted."""
    path = Path(shutil.which(compiler) or compiler).resolve()
    return hashlib.sha256(f"{path} {path.stat().st_mtime}".encode()).hexdigest()[:12]


def programs_in(folder: Path | None) -> list[Path]:
    return sorted(folder.glob("*.bend")) if folder else []


def main() -> None:
    options = parse_arguments()
    folder = options.folder / "programs"
    folder.mkdir(parents=True, exist_ok=True)
    manifest = Manifest()
    for index, (label, compiler) in enumerate(labelled_compilers(options.labels).items()):
        manifest.compilers.append(label)
        bench = Bench(compiler, options.bendopt, options.folder / name_of(compiler), 1, "wall")
        builder = Builder(label, bench, folder, manifest, not options.no_vulkan)
        builder.add_workloads()
        for source in programs_in(None if options.no_checks else FIXTURES / "programs"):
            builder.add_checks(source.stem, source, arguments_for(source))
        for source in programs_in(options.checked):
            builder.add_checks(f"{source.parent.name}.{source.stem}", source, [""])
        for source in programs_in(options.timed if index == 0 else None):
            builder.add_timed(source)
    build_twins(folder, options.arch)
    wanted = {build.file for build in manifest.builds}
    for path in folder.iterdir():
        if path.name.removesuffix(".gpu") not in wanted and not path.name.startswith("twin-"):
            path.unlink()
    manifest.save(folder)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        print(f"bench-gpu: {error}", file=sys.stderr)
        sys.exit(2)
