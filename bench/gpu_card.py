"""Runs built programs on the GPU, and times their rounds."""

import ctypes
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import BenchError

TIME_LIMIT = 30  # seconds
TRAFFIC = re.compile(
    r"bendopt: \d+ turns in (\S+) ms, \d+ faults, (\d+) bytes up, (\d+) bytes down\n"
)
DISPATCHES = re.compile(r"bendopt: (\d+) dispatches")
TURN = re.compile(r"bendopt: a turn of call (\d+) from \S+ to (\S+) ms, heap (\d+) KB")
NOTES = re.compile(r"(bend: compiling the GPU program|bendopt: (\d+ dispatches|a turn of)).*\n")
HELPER_KERNELS = re.compile(r"window_dev|bendopt_(put_words|get_pages|post_task|lanes_\w+)")
# A child of this process would start out with its peak, which the CUDA context makes large.
PEAK_PRINTER = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def hold_card() -> str:
    """Keeps a context open, so that no run waits for the card to wake. Returns the card's name."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise BenchError(f"no NVIDIA driver: {error}") from error
    name = ctypes.create_string_buffer(b"an unnamed card", 256)
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0):
        raise BenchError("no usable NVIDIA GPU")
    if hasattr(driver, "cuDeviceGetName"):
        driver.cuDeviceGetName(name, len(name), 0)
    return name.value.decode()


def free_megabytes() -> int:
    query = ["nvidia-smi", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
    first = attempt(query).output.partition("\n")[0].strip()
    return int(first) if first.isdigit() else 0


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str
    errors: str  # the program's own
    seconds: float  # until its first output: closing the driver takes long, and varies
    turn_milliseconds: float
    bytes_moved: int
    dispatches: int  # under Vulkan
    turns: Sequence[tuple[int, float, int]]  # if asked for: the call, the end in ms, the heap in KB


def attempt(
    command: Sequence[str], settings: Mapping[str, str] | None = None, seconds: float = TIME_LIMIT
) -> Outcome:
    environment = {**os.environ, "BENDOPT_GPU_TRAFFIC": "1", **(settings or {})}
    with tempfile.TemporaryFile("w+") as error_file:
        started = time.perf_counter()
        with subprocess.Popen(
            ["timeout", "-s", "KILL", str(seconds), *command],
            stdout=subprocess.PIPE,
            stderr=error_file,
            env=environment,
            text=True,
        ) as child:
            assert child.stdout
            output = child.stdout.readline()
            waited = time.perf_counter() - started
            output += child.stdout.read()
        error_file.seek(0)
        errors = error_file.read()
    traffic = TRAFFIC.search(errors)
    milliseconds, up, down = traffic.groups() if traffic else ("0", "0", "0")
    own = NOTES.sub("", TRAFFIC.sub("", errors))
    moved, dispatches = int(up) + int(down), sum(map(int, DISPATCHES.findall(errors)))
    turns = [(int(call), float(end), int(heap)) for call, end, heap in TURN.findall(errors)]
    return Outcome(
        child.returncode, output, own, waited, float(milliseconds), moved, dispatches, turns
    )


def succeed(command: Sequence[str], settings: Mapping[str, str] | None = None) -> Outcome:
    outcome = attempt(command, settings)
    if outcome.status != 0:
        raise BenchError(f"`{' '.join(command)}` ended with {outcome.status}: {outcome.errors}")
    return outcome


def peak_megabytes(command: Sequence[str]) -> float:
    return int(succeed([sys.executable, "-c", PEAK_PRINTER, *command]).output) / 1024


@dataclass(frozen=True)
class Slope:
    milliseconds: float
    bytes_moved: float
    outputs: Mapping[int, str]  # by rounds


def slope(
    command: Callable[[int], Sequence[str]], short: int, guess: float, seconds: float, repeats: int
) -> Slope:
    """What a round adds, from the fastest short run to the fastest that takes `seconds` more.

    `guess` is in milliseconds a round. The extra rounds are a power of two, so that different
    builds often run the same number and their outputs can be compared.
    """
    shorts = [succeed(command(short)) for _ in range(repeats)]
    first = min(shorts, key=lambda outcome: outcome.seconds)
    while True:
        extra = 2 ** max(0, math.ceil(math.log2(seconds * 1000 / guess)))
        longs = [succeed(command(short + extra))]
        added = longs[0].seconds - first.seconds
        if added > seconds * 0.7:
            break
        guess = max(added, seconds / 16) * 1000 / extra
    longs += [succeed(command(short + extra)) for _ in range(repeats - 1)]
    last = min(longs, key=lambda outcome: outcome.seconds)
    if any(len({outcome.output for outcome in same}) > 1 for same in (shorts, longs)):
        raise BenchError(f"`{' '.join(command(short))}` prints different results from run to run")
    outputs = {short: first.output, short + extra: last.output}
    moved = (last.bytes_moved - first.bytes_moved) / extra
    return Slope((last.seconds - first.seconds) * 1000 / extra, moved, outputs)


def own_kernels(binary: Path) -> dict[str, int]:
    """The registers of each, from the device program that Bend keeps beside it, behind a hash."""
    with tempfile.NamedTemporaryFile(suffix=".cubin") as cubin:
        cubin.write(Path(f"{binary}.gpu").read_bytes()[8:])
        cubin.flush()
        listing = attempt(["cuobjdump", "-res-usage", cubin.name]).output
    found = re.findall(r"Function (\w+):\s+REG:(\d+)", listing)
    return {name: int(count) for name, count in sorted(found) if not HELPER_KERNELS.fullmatch(name)}
