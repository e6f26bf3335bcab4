"""The tables of times, traffic and registers."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import gpu_plan as plan
from gpu_card import Outcome, own_kernels, succeed
from gpu_plan import Build, Row
from gpu_session import Session, figure, print_head, print_row

MOST_KILOBYTES = 64  # moved in a round
MOST_TIMES_CUDA = {"matmul": 1.2, "orbit": 1.2}  # for Vulkan; 1.5 for the others


def print_targets(session: Session, compiler: str, twins: dict[Row, float | None]) -> None:
    full = {row: session.time(compiler, row, plan.FULL, None) for row in plan.ROWS}
    print_head(f"Targets, {compiler}", "", "measured", "at most")
    for row in plan.ROWS:
        if row.most_times_twin:
            name = f"{row.title} over its twin"
            session.print_target(name, full[row], twins[row], row.most_times_twin)
        if row.most_milliseconds:
            session.print_target(f"{row.title}, ms", full[row], 1, row.most_milliseconds)
    batched = session.time(compiler, plan.POLLED_ROW, plan.BATCHED, None)
    # A release that splits the poll itself keeps the split loop, so the fastest one counts.
    times = (
        session.time(each, plan.POLLED_ROW, plan.UNPOLLED, batched)
        for each in session.manifest.compilers
    )
    unpolled = min(filter(None, times), default=None)
    name = f"orbit 18, batch-poll ({figure(batched)} ms) over no poll ({figure(unpolled)} ms)"
    session.print_target(name, batched, unpolled, 1.05)
    session.print_target("tree_drop over tree_owned", full[plan.ROWS[-1]], full[plan.ROWS[-2]], 1.5)


def print_traffic(session: Session, compiler: str) -> None:
    print_head(f"KB moved in a round, {compiler}", "", *plan.COLUMNS)
    for row in plan.ROWS:
        builds = (session.manifest.find(compiler, row.workload, name) for name in plan.COLUMNS)
        slopes = [
            session.slopes.get((row.title, build.file)) if build else None for build in builds
        ]
        moved = [max(found.bytes_moved, 0) / 1024 if found else None for found in slopes]
        is_missed = [each is not None and each > MOST_KILOBYTES for each in moved]
        session.missed += sum(is_missed)
        marks = (": MISSED" if each else "" for each in is_missed)
        print_row(row.title, *(figure(a) + b for a, b in zip(moved, marks, strict=True)))


def rounds(session: Session) -> None:
    twins = {row: session.twin_time(row) for row in plan.ROWS}
    for compiler in session.manifest.compilers:
        print_head(f"Milliseconds a round, {compiler}", "", *plan.COLUMNS, "twin", plan.VULKAN)
        for row in plan.ROWS:
            times: list[float | None] = []
            for variant in plan.COLUMNS:
                times.append(session.time(compiler, row, variant, times[-1] if times else None))
            on_vulkan = session.time(compiler, row, plan.VULKAN, times[-1])
            print_row(row.title, *map(figure, [*times, twins[row], on_vulkan]))
        print_targets(session, compiler, twins)
        print_traffic(session, compiler)


def vulkan(session: Session) -> None:
    for compiler in session.manifest.compilers:
        print_head(f"Vulkan, {compiler}", "", "CUDA", "Vulkan", "ratio", "at most")
        for row in plan.ROWS:
            cuda = session.time(compiler, row, plan.FULL, None)
            vulkan = session.time(compiler, row, plan.VULKAN, cuda)
            cells = f"{row.title} | {figure(cuda)} | {figure(vulkan)}"
            session.print_target(cells, vulkan, cuda, MOST_TIMES_CUDA.get(row.workload, 1.5))


def registers(session: Session) -> None:
    for compiler in session.manifest.compilers:
        print_head(f"Registers, {compiler}", "", plan.BASELINE, "all passes")
        for workload in plan.WORKLOADS:
            cells = []
            for variant in (plan.BASELINE, plan.FULL):
                kernels = own_kernels(
                    session.folder / session.build(compiler, workload, variant).file
                )
                cells.append(", ".join(f"`{name}` {count}" for name, count in kernels.items()))
            print_row(workload, *cells)


def with_lanes(session: Session, build: Build, lanes: int) -> Build:
    """A copy with a device program of its own."""
    copy = replace(build, file=f"{build.file}.{lanes}")
    shutil.copy(session.folder / build.file, session.folder / copy.file)
    succeed(copy.command(session.folder, "--gpu-build", ""), {"BENDOPT_GPU_LANES": str(lanes)})
    return copy


def best(session: Session, build: Build, settings: dict[str, str]) -> Outcome:
    runs = [succeed(session.command(build, ""), settings) for _ in range(session.options.repeats)]
    return min(runs, key=lambda outcome: outcome.seconds)


def programs(session: Session) -> None:
    if not session.manifest.timed_programs:
        return
    compiler = session.manifest.compilers[0]
    heads = [f"turns on {lanes:,} lanes" for lanes in plan.LANE_COUNTS]
    whole = [f"process, {plan.LANE_COUNTS[0]:,} lanes", "process, all passes"]
    print_head(f"Milliseconds of whole programs, {compiler}", "", *heads, *whole)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        pending = {
            name: pool.map(
                partial(with_lanes, session, session.build(compiler, name, plan.LANES)),
                plan.LANE_COUNTS,
            )
            for name in session.manifest.timed_programs
        }
    for name, copies in pending.items():
        each = zip(copies, plan.LANE_COUNTS, strict=True)
        runs = [best(session, copy, {"BENDOPT_GPU_LANES": str(lanes)}) for copy, lanes in each]
        full = best(session, session.build(compiler, name, plan.DEFAULT), {})
        if any(run.output != full.output for run in runs):
            session.failures.append(f"{name}: the builds' outputs differ")
        times = [run.turn_milliseconds for run in runs]
        times += [runs[0].seconds * 1000, full.seconds * 1000]
        print_row(name.partition(".")[2], *map(figure, times))
