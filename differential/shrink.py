"""Shrinks a failing program by zeroing its choices (dice.py), many candidates to a build."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate

from batch import Program
from dice import Place

Fails = Callable[[Sequence[Program]], list[bool]]
CANDIDATES = 32


def size(program: Program) -> int:
    return len(program.text())


def without(program: Program, place: Place) -> Program:
    return replace(program, zeroed=program.zeroed | {place})


def smaller(program: Program, needed: set[Place]) -> list[Place]:
    """Parts whose zeroing gives different, shorter programs, the shortest first."""
    parts = {place[:end] for place in program.roll()[1] for end in range(1, len(place) + 1)}
    by_text = {without(program, part).text(): part for part in sorted(parts - needed, reverse=True)}
    limit = size(program)
    return [by_text[text] for text in sorted(by_text, key=len) if len(text) < limit]


def shrink(program: Program, fails: Fails, rounds: int) -> Program:
    """Each round tries parts one by one, then those that could go, together."""
    needed: set[Place] = set()
    for _ in range(rounds):
        parts = smaller(program, needed)[:CANDIDATES]
        if not parts:
            break
        verdicts = fails([without(program, part) for part in parts])
        spare = [part for part, failed in zip(parts, verdicts, strict=True) if failed]
        needed.update(set(parts) - set(spare))
        if not spare:
            continue
        program = without(program, spare[0])
        chain = list(accumulate(spare[1:], without, initial=program))
        chain = list({candidate.text(): candidate for candidate in chain}.values())
        if len(chain) > 1:
            failing = [each for each, failed in zip(chain, fails(chain), strict=True) if failed]
            program = min([program, *failing], key=size)
    return program
