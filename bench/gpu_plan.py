"""What the GPU benchmarks measure, and the manifest that their build step leaves for the run."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Row:
    workload: str
    size: int
    short_rounds: int = 4
    most_times_twin: float | None = None
    most_milliseconds: float | None = None

    @property
    def title(self) -> str:
        return f"{self.workload} {self.size}"


ROWS = (
    Row("matmul", 12, most_times_twin=1.2),
    Row("matmul", 9, most_times_twin=1.6),
    Row("orbit", 18, most_times_twin=1.1),
    Row("stencil", 12, most_times_twin=2.0),
    Row("plasma", 23, most_times_twin=3.0),
    Row("empty_bang", 14, most_milliseconds=0.05),
    Row("tree_owned", 20),
    Row("tree_drop", 20, short_rounds=1),  # a round takes a second without parallel-sink
)
WORKLOADS = tuple(dict.fromkeys(row.workload for row in ROWS))

# Each column adds its passes to those before it.
COLUMNS = {
    "device-heap": "device-heap",
    "+ parallel-sink": "parallel-sink",
    "+ lanes": "lanes",
    "+ masks": "hoist-masks,strip-masks",
    "+ batch-poll": "batch-poll",
    "+ leaf-kernel": "leaf-kernel",
    "+ spread": "spread",
}
BASELINE, *_, FULL = COLUMNS

# The other builds.
VULKAN = "Vulkan"
BATCHED = "device-heap,batch-poll"
UNPOLLED = "device-heap, no poll"
LANES = "device-heap,lanes"
DEFAULT = "default"
CPU = "cpu"
ORIGINAL = "Bend's own, on the CPU"
CHECKED_CUDA = "CUDA check"
CHECKED_VULKAN = "Vulkan check"

POLLED_ROW = ROWS[2]
LANE_COUNTS = (16384, 32768, 65536)

# Arguments for the fixtures that are checked against the CPU, where the usual ones don't suit.
USUAL_ARGUMENTS = ("6 3", "12 2")
TRIAL_ARGUMENTS = ("1 5",)
ARGUMENTS = {
    "heap_handover": ("0 20", "1 20", "2 16", "3 8", "4 20", "5 10"),
    "kernel_errors": ("0 10", "1 10", "2 10"),
    "kernel_heap": ("5 3", "15 2"),
    "kernel_joins": ("0 1", "9 3", "22 5"),
    "kernel_missed": ("4 3",),
    "kernel_nested": ("3 4", "9 8"),
    "kernel_shared": ("9 3", "1 3"),
    "kernel_steps": ("255 2", "37 5", "100 0"),
    "kernel_wrappers": ("9 1", "4 3"),
    "lane_errors": ("0 47", "0 48", "2 42", "2 43"),
    "loop_errors": ("0 4999", "0 5000", "1 48", "2 100"),
    "matmul": ("6 3",),
    "sink_owners": ("16 0", "16 1", "16 2"),
    "sink_places": ("16 0", "16 1", "16 2", "16 3"),
    "sink_shapes": ("16 0", "16 1", "16 2", "16 3"),
    "stencil": ("6 3", "10 3"),
}


def megabytes(span: str) -> int:
    """0 if it is no size."""
    found = re.fullmatch(r"(\d+)([MG])B", span)
    return int(found[1]) * (1024 if found[2] == "G" else 1) if found else 0


@dataclass
class Build:
    compiler: str
    program: str
    variant: str
    file: str  # a column whose passes changed nothing shares the file of the column before
    takes_rts: bool

    def command(self, folder: Path, flags: str, arguments: str) -> list[str]:
        flags = f"+RTS {flags} -RTS" if self.takes_rts else flags
        return [str(folder / self.file), *flags.split(), *arguments.split()]


@dataclass
class Check:
    """What the unoptimized program did on the CPU."""

    compiler: str
    program: str
    arguments: str
    status: int
    output: str
    errors: str


@dataclass
class Manifest:
    compilers: list[str] = field(default_factory=list)
    builds: list[Build] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    timed_programs: list[str] = field(default_factory=list)

    def find(self, compiler: str, program: str, variant: str) -> Build | None:
        wanted = (compiler, program, variant)
        found = (b for b in self.builds if (b.compiler, b.program, b.variant) == wanted)
        return next(found, None)

    def save(self, folder: Path) -> None:
        (folder / "manifest.json").write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(folder: Path) -> "Manifest":
        saved = json.loads((folder / "manifest.json").read_text())
        builds = [Build(**build) for build in saved["builds"]]
        checks = [Check(**check) for check in saved["checks"]]
        return Manifest(saved["compilers"], builds, checks, saved["timed_programs"])
