"""Runs the fixtures on the GPU against their results on the CPU."""

import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import gpu_plan as plan
from gpu_card import attempt, free_megabytes, own_kernels
from gpu_plan import Build, Check
from gpu_session import Session

SANITIZER_LINE = re.compile(r"=========.*\n")
MEGABYTES_BESIDE_SPAN = 1500  # a process's context and stacks


def at_once(session: Session) -> int:
    """Nothing is timed, and most of a run is the driver's compiling."""
    room = free_megabytes() // (plan.megabytes(session.options.span) + MEGABYTES_BESIDE_SPAN)
    return max(1, min(room, os.cpu_count() or 1))


def program_failures(
    session: Session, prefix: Sequence[str], build: Build, checks: Sequence[Check]
) -> list[str]:
    """A program's runs go one after another, as the first leaves its kernels compiled."""
    failures, outcomes = [], []
    title = f"{build.compiler}, {build.variant}, {' '.join([*prefix[:3], build.program])}"
    for check in checks:
        command = [*prefix, *session.command(build, check.arguments)]
        got = attempt(command, seconds=session.options.patience)
        outcomes.append(got)
        output = SANITIZER_LINE.sub("", got.output)
        if (got.status, output, got.errors) != (check.status, check.output, check.errors):
            said = (got.errors + got.output)[:600]
            failures.append(f"{title} {check.arguments}: exit {got.status}, {said}")
    # A run that ends in an error prints no count, and its error says more.
    dispatched = any(got.dispatches for got in outcomes)
    if build.variant == plan.CHECKED_VULKAN and not failures and not dispatched:
        failures.append(f"{title}: nothing was dispatched")
    verdict = "FAILED" if failures else "same"
    print(f"{title}: {verdict}, first run {outcomes[0].seconds:.1f} s", file=sys.stderr, flush=True)
    return failures


def run_checks(
    session: Session, title: str, variant: str, prefix: Sequence[str], checks: Sequence[Check]
) -> None:
    with ThreadPoolExecutor(at_once(session)) as pool:
        started = []
        for build in session.manifest.builds:
            own = [c for c in checks if (c.compiler, c.program) == (build.compiler, build.program)]
            if own and build.variant == variant:
                started.append(pool.submit(program_failures, session, prefix, build, own))
    results = [each.result() for each in started]
    session.failures += [failure for failures in results for failure in failures]
    print(f"\n{title}: {results.count([])} of {len(results)} builds.", flush=True)


def checks(session: Session) -> None:
    run_checks(session, "The CPU's results, CUDA", plan.CHECKED_CUDA, [], session.manifest.checks)


def vulkan_checks(session: Session) -> None:
    title = "The CPU's results, Vulkan"
    run_checks(session, title, plan.CHECKED_VULKAN, [], session.manifest.checks)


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
