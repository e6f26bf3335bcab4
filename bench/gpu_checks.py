"""Runs the fixtures on the GPU against their results on the CPU."""

import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gpu_plan as plan
from gpu_card import attempt, free_megabytes, own_kernels
from gpu_plan import Check
from gpu_session import Session

SANITIZER_LINE = re.compile(r"=========.*\n")
MEGABYTES_BESIDE_SPAN = 1500  # a process's context and stacks


def at_once(session: Session) -> int:
    """Nothing is timed, and most of a run is the driver's compiling."""
    room = free_megabytes() // (plan.megabytes(session.options.span) + MEGABYTES_BESIDE_SPAN)
    return max(1, min(room, os.cpu_count() or 1))


def check_failure(
    session: Session, variant: str, prefix: Sequence[str], check: Check
) -> str | None:
    build = session.build(check.compiler, check.program, variant)
    got = attempt([*prefix, *session.command(build, check.arguments)], seconds=plan.CHECK_SECONDS)
    output = SANITIZER_LINE.sub("", got.output)
    run = " ".join([*prefix[:3], check.program, check.arguments])
    title = f"{check.compiler}, {variant}, `{run}`"
    if (got.status, output, got.errors) != (check.status, check.output, check.errors):
        return f"{title}: exit {got.status}, {(got.errors + got.output)[:600]}"
    if got.dispatches:
        session.dispatched.add((check.compiler, check.program))
    return None


def run_checks(
    session: Session, title: str, variant: str, prefix: Sequence[str], checks: Sequence[Check]
) -> None:
    with ThreadPoolExecutor(at_once(session)) as pool:
        results = pool.map(partial(check_failure, session, variant, prefix), checks)
        failures = [each for each in results if each]
    session.failures += failures
    programs = len({check.program for check in checks})
    passed = len(checks) - len(failures)
    print(f"\n{title}: {passed} of {len(checks)} runs of {programs} programs.", flush=True)


def checks(session: Session) -> None:
    manifest = session.manifest
    run_checks(session, "The CPU's result on CUDA", plan.CHECKED_CUDA, [], manifest.checks)
    built = [
        c for c in manifest.checks if manifest.find(c.compiler, c.program, plan.CHECKED_VULKAN)
    ]
    if built:
        run_checks(session, "The CPU's result on Vulkan", plan.CHECKED_VULKAN, [], built)
    for compiler, program in sorted({(c.compiler, c.program) for c in built} - session.dispatched):
        session.failures.append(f"{compiler}, {program}: no right result came from a dispatch")


def sanitizer(session: Session) -> None:
    """Each fixture's first run, if the program has kernels of its own."""
    firsts: dict[str, Check] = {}
    for check in session.manifest.checks:
        if check.arguments and check.program not in firsts and check.status == 0:
            build = session.build(check.compiler, check.program, plan.CHECKED_CUDA)
            if list(own_kernels(session.folder / build.file)) != ["bend_dev"]:
                firsts[check.program] = check
    for tool in ("memcheck", "racecheck", "synccheck"):
        prefix = ["compute-sanitizer", "--tool", tool, "--error-exitcode=99"]
        prefix += [] if tool == "memcheck" else ["--kernel-name", "kns=bendopt_"]
        run_checks(session, f"Clean under {tool}", plan.CHECKED_CUDA, prefix, [*firsts.values()])
