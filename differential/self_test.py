"""Tests of the generator, the shrinker and the tally. They need no Bend."""

import contextlib
import io
import re
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

import batch
import run_built
import tally
from batch import Program
from dice import Dice
from running import Pending, Runner
from shrink import shrink, size, smaller, without

SAMPLES = [Program(family, number) for family in batch.FAMILIES for number in range(30)]


class Generator(unittest.TestCase):
    def assert_defined_before_use(self, source: str) -> None:
        known: set[str] = set()
        for item in source.split("\n\n")[1:]:
            name = re.findall(r"^(?:def|type) ([\w.]+)", item, re.MULTILINE)[0]
            self.assertNotIn(name, known)
            known.add(name)
            called = set(re.findall(r"(?<![\w.])([a-z][\w.]*)!?\(", item))
            self.assertLessEqual(called, known, item)

    def test_a_number_gives_one_program(self) -> None:
        texts = [program.text() for program in SAMPLES]
        self.assertEqual(texts, [program.text() for program in SAMPLES])
        self.assertEqual(len(set(texts)), len(texts))

    def test_programs_of_a_batch_keep_their_names_apart(self) -> None:
        for family in batch.FAMILIES:
            self.assert_defined_before_use(batch.source([Program(family, 3)] * 2, 4))

    def test_remarks_find_their_program(self) -> None:
        emitted = "Term spin_1() {\n  _rest_0;\n}\nTerm spin_2() {\n  _p7_rest_0;\n}\n"
        names = ["p12_loop", "word_fold", "spin_1", "spin_2"]
        self.assertEqual([batch.owner(name, emitted) for name in names], [12, None, None, 7])

    def test_every_candidate_of_the_shrinker_is_whole(self) -> None:
        for program in SAMPLES[::15]:
            candidates = [without(program, place) for place in [(), *smaller(program, set())]]
            self.assert_defined_before_use(batch.source(candidates, 4))

    def test_zeroing_a_part_leaves_the_others(self) -> None:
        def rolls(dice: Dice) -> list[list[int]]:
            return [[part.below(1000) for _ in range(3)] for part in (dice.part(), dice.part())]

        whole, zeroed = rolls(Dice("seed")), rolls(Dice("seed", frozenset({(1,)})))
        self.assertNotEqual(whole[0], [0, 0, 0])
        self.assertEqual(zeroed, [[0, 0, 0], whole[1]])


class Shrinker(unittest.TestCase):
    def test_it_keeps_the_fault_and_drops_the_rest(self) -> None:
        for family, fault in (("loops", "Array.swap"), ("trees", "F32.div"), ("writes", "set_if")):
            programs = [Program(family, number) for number in range(100)]
            program = max((each for each in programs if fault in each.text()), key=size)

            def fails(candidates: Sequence[Program], fault: str = fault) -> list[bool]:
                return [fault in candidate.text() for candidate in candidates]

            shrunk = shrink(program, fails, 8)
            self.assertIn(fault, shrunk.text())
            self.assertLess(size(shrunk), size(program) * 0.75, family)

    def test_it_returns_a_program_that_fails(self) -> None:
        program = SAMPLES[0]
        self.assertEqual(shrink(program, lambda each: [False] * len(each), 3), program)


class Tally(unittest.TestCase):
    def test_a_program_counts_once(self) -> None:
        entries = [
            tally.Entry("cpu", "old", "loops", 0, 10, applied={"vectorize": [1, 2]}),
            tally.Entry("cpu", "new", "loops", 0, 10, applied={"vectorize": [2, 3]}, failed=[3]),
            tally.Entry("cpu", "new", "trees", 0, 5),
        ]
        counts = tally.counts(entries)
        rows = ["Programs", "From old", "From new", "`vectorize` applied", "Failed"]
        self.assertEqual([counts[row] for row in rows], [15, 10, 15, 3, 1])


class BuiltBatches(unittest.TestCase):
    def failed(self, script: str) -> tuple[bool, list[list[int]]]:
        """The verdict and the log, if programs 40 and 41 should print 5 and 6."""
        with tempfile.TemporaryDirectory() as name, contextlib.redirect_stdout(io.StringIO()):
            folder, log = Path(name) / "batch", Path(name) / "log.jsonl"
            folder.mkdir()
            (folder / "all").write_text(f"#!/bin/sh\n{script}\n")
            (folder / "all").chmod(0o755)
            entry = tally.Entry("cuda", "new", "loops", 40, 2)
            Pending(Runner("cuda", 2, False, 1, 60), entry, ["5", "6"], ["all"]).save(folder)
            passed = run_built.run_all(Path(name), 2)
            return passed, [each.failed for each in tally.read(log)]

    def test_equal_lines_pass(self) -> None:
        self.assertEqual(self.failed("echo 5 6 done"), (True, [[]]))

    def test_a_difference_names_its_program(self) -> None:
        self.assertEqual(self.failed("echo 5 7 done"), (False, [[41]]))

    def test_a_crash_names_its_program(self) -> None:
        self.assertEqual(self.failed('test "$3" = 2 && echo 6'), (False, [[40]]))


if __name__ == "__main__":
    unittest.main()
