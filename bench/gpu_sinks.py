"""parallel-sink over many rounds, on the GPU and on the many CPU threads of its machine."""

import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import gpu_plan as plan
from gpu_card import peak_megabytes, succeed
from gpu_session import Session, figure, print_head, print_row
from harness import BenchError

ROUNDS = 200
FEW = 10  # rounds of the baseline, which takes a second for each
MOST_GROWTH = 1.1
STEADY = (("tree_drop", "+ parallel-sink"), ("tree_drop", plan.FULL), ("tree_owned", plan.BASELINE))
WINDOW = 20  # rounds in a mean, so that it takes in a tidying of the free lists


@dataclass(frozen=True)
class Round:
    ended_at: float  # milliseconds
    heap_kilobytes: int


@cache
def rounds_of(
    session: Session, compiler: str, program: str, variant: str, count: int
) -> list[Round]:
    command = session.command(session.build(compiler, program, variant), f"20 {count}")
    turns = succeed(command, {"BENDOPT_GPU_TRAFFIC": "turns"}).turns
    lasts = list({call: Round(ended_at, heap) for call, ended_at, heap in turns}.values())
    if not lasts or len(lasts) % count != 0:
        raise BenchError(f"{len(lasts)} calls don't divide into {count} rounds")
    each = len(lasts) // count
    return lasts[each - 1 :: each]


def mean_round(rounds: Sequence[Round], after: int) -> float:
    return (rounds[after + WINDOW].ended_at - rounds[after].ended_at) / WINDOW


def sinks(session: Session) -> None:
    """tree_owned has no sink, so its baseline shows what Bend's allocator does on its own."""
    heads = (
        "last rounds over first",
        f"heap, round {ROUNDS} over 2",
        f"heap, round {FEW} over baseline's",
    )
    for compiler in session.manifest.compilers:
        print_head(f"{ROUNDS} rounds on the GPU, {compiler}", "", *heads)
        for program, variant in STEADY:
            original = rounds_of(session, compiler, program, plan.BASELINE, FEW)[-1].heap_kilobytes
            rounds = rounds_of(session, compiler, program, variant, ROUNDS)
            ratios = (
                mean_round(rounds, ROUNDS - WINDOW - 1) / mean_round(rounds, 0),
                rounds[-1].heap_kilobytes / rounds[1].heap_kilobytes,
                rounds[FEW - 1].heap_kilobytes / original,
            )
            missed = [program == "tree_drop" and each > MOST_GROWTH for each in ratios]
            session.missed += sum(missed)
            marks = (": MISSED" if each else "" for each in missed)
            cells = (figure(each) + mark for each, mark in zip(ratios, marks, strict=True))
            print_row(f"{program}, {variant}", *cells)


def threads(session: Session) -> None:
    count = min(len(os.sched_getaffinity(0)), 16)

    def command(compiler: str, program: str, variant: str, rounds: int) -> list[str]:
        build = session.build(compiler, program, variant)
        return build.command(session.folder, f"--threads {count}", f"20 {rounds}")

    def ratio(above: Sequence[str], below: Sequence[str]) -> float:
        return statistics.median(succeed(above).seconds / succeed(below).seconds for _ in range(5))

    print_head(f"tree_drop 20 on {count} CPU threads", "", "measured", "at most")
    for compiler in session.manifest.compilers:
        short, long = (command(compiler, "tree_drop", plan.CPU, n) for n in (10, ROUNDS))
        owned = command(compiler, "tree_owned", plan.CPU, 10)
        original = command(compiler, "tree_drop", plan.ORIGINAL, ROUNDS)
        session.print_target(f"Over tree_owned, {compiler}", ratio(short, owned), 1, 1.25)
        name = f"A round of {ROUNDS} over one of 10, {compiler}"
        session.print_target(name, ratio(long, short), ROUNDS / 10, 1.1)
        memory = peak_megabytes(long)
        name = f"Peak memory in {ROUNDS} rounds"
        session.print_target(
            f"{name} over that in 10, {compiler}", memory, peak_megabytes(short), 1.1
        )
        session.print_target(
            f"{name} over Bend's own, {compiler}", memory, peak_megabytes(original), 1.1
        )
