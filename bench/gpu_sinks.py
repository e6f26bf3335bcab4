"""parallel-sink over many rounds, on the GPU and on the many CPU threads of its machine."""

import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import gpu_plan as plan
from gpu_card import peak_megabytes, succeed
from gpu_session import Session, print_head
from harness import BenchError

ROUNDS = 200
WINDOW = 20  # rounds in a mean, so that it takes in a tidying of the free lists


@dataclass(frozen=True)
class Round:
    ended_at: float  # milliseconds
    heap_kilobytes: int


def rounds_of(session: Session, compiler: str, variant: str, count: int) -> list[Round]:
    command = session.command(session.build(compiler, "tree_drop", variant), f"20 {count}")
    turns = succeed(command, {"BENDOPT_GPU_TRAFFIC": "turns"}).turns
    lasts = list({call: Round(ended_at, heap) for call, ended_at, heap in turns}.values())
    if not lasts or len(lasts) % count != 0:
        raise BenchError(f"{len(lasts)} calls don't divide into {count} rounds")
    each = len(lasts) // count
    return lasts[each - 1 :: each]


def mean_round(rounds: Sequence[Round], after: int) -> float:
    return (rounds[after + WINDOW].ended_at - rounds[after].ended_at) / WINDOW


def sinks(session: Session) -> None:
    print_head("tree_drop 20 over many rounds on the GPU", "", "measured", "at most")
    for compiler in session.manifest.compilers:
        original = rounds_of(session, compiler, plan.BASELINE, 3)[-1].heap_kilobytes
        runs = [rounds_of(session, compiler, plan.FULL, ROUNDS) for _ in range(3)]
        early = min(mean_round(run, 0) for run in runs)
        late = min(mean_round(run, ROUNDS - WINDOW - 1) for run in runs)
        second, last = (max(run[k].heap_kilobytes for run in runs) for k in (1, -1))
        name = f"The last {WINDOW} rounds of {ROUNDS} over the {WINDOW} from round 2"
        session.print_target(f"{name}, {compiler}", late, early, 1.1)
        name = f"The heap after round {ROUNDS}"
        session.print_target(f"{name} over that after round 2, {compiler}", last, second, 1.1)
        session.print_target(f"{name} over the baseline's after 3, {compiler}", last, original, 1.1)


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
