"""Seeded choices that can be made simpler one at a time.

Each choice has a path, and its value depends on the seed and that path alone, so changing one part
of a program leaves the others as they were. Generators put the simplest option first. A choice
under a path in `zeroed` takes that option, and whatever is zeroed, the program is well typed.
"""

import copy
import hashlib
from collections.abc import Sequence
from typing import TypeVar

Option = TypeVar("Option")
Place = tuple[int, ...]


class Dice:
    def __init__(self, seed: str, zeroed: frozenset[Place] = frozenset()) -> None:
        self.seed = seed
        self.zeroed = zeroed
        self.place: Place = ()
        self.used = 0
        self.nonzero: list[Place] = []  # of the whole program

    def part(self) -> "Dice":
        """Dice for one part of the program, which can be zeroed as a whole."""
        part = Dice(self.seed, self.zeroed)
        part.place, part.nonzero = self._next(), self.nonzero
        return part

    def twin(self) -> "Dice":
        """Dice that make the choices that these would make next."""
        return copy.copy(self)

    def below(self, limit: int) -> int:
        place = self._next()
        if any(place[:length] in self.zeroed for length in range(len(place) + 1)):
            return 0
        digest = hashlib.blake2b(f"{self.seed} {place}".encode(), digest_size=8).digest()
        value = int.from_bytes(digest, "little") % limit
        if value:
            self.nonzero.append(place)
        return value

    def chance(self, percent: int) -> bool:
        return self.below(100) >= 100 - percent

    def pick(self, options: Sequence[Option]) -> Option:
        return options[self.below(len(options))]

    def parts(self, most: int, percent: int) -> list["Dice"]:
        """Up to `most` parts. One that is zeroed is left out."""
        return [part for part in [self.part() for _ in range(most)] if part.chance(percent)]

    def _next(self) -> Place:
        self.used += 1
        return (*self.place, self.used)
