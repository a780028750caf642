"""Grades mutants of right solutions, and fails unless those that survive are the ones in equivalent.toml."""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from grading import HANDED_IN_AS, HERE, Solution, copy_course, losses, right_solutions
from mutate import notebook_mutants, python_mutants, sql_mutants

CALL_SECONDS = 1
MUTATORS = {".py": python_mutants, ".ipynb": notebook_mutants, ".sql": sql_mutants}


class Entry(NamedTuple):
    # The original's name and the change, as equivalent.toml lists them.
    key: tuple[str, str]
    solution: Solution


def equivalents() -> dict[str, set[str]]:
    """The solutions to mutate, each with the changes that leave it right."""
    listed = tomllib.loads((HERE / "equivalent.toml").read_text(encoding="utf-8"))
    return {
        name: {change for group in reasons.values() for change in group} for name, reasons in listed.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labcheck", help="the binary")
    parser.add_argument("--only", default="", help="a pack or a solution, such as g15/loops.py")
    parser.add_argument("--sample", type=int, help="grade only this many mutants")
    parser.add_argument(
        "--seed", default="mutants", help="picks the sample, the student ids and the hidden cases"
    )
    arguments = parser.parse_args()

    listed = {name: changes for name, changes in equivalents().items() if name.startswith(arguments.only)}
    solutions = {f"{each.pack}/{each.name}": each for each in right_solutions()}
    mutants: list[Entry] = []
    for name in listed:
        original = solutions[name]
        make = MUTATORS[Path(HANDED_IN_AS[original.pack, original.suffix][0]).suffix]
        changed = dict.fromkeys(make(original.text))
        mutants += [Entry((name, each.change), replace(original, text=each.text)) for each in changed]
    if arguments.sample:
        mutants = random.Random(arguments.seed).sample(mutants, arguments.sample)

    students = {f"{arguments.seed}-{number}": each for number, each in enumerate(mutants)}
    survivors = []
    with tempfile.TemporaryDirectory() as folder:
        course = ["--course", str(copy_course(Path(folder), CALL_SECONDS))]
        for pack in sorted({each.solution.pack for each in mutants}):
            own = {student: each.solution for student, each in students.items() if each.solution.pack == pack}
            lost = losses(arguments.labcheck, pack, own, arguments.seed, course)
            survivors += [students[student].key for student, parts in lost.items() if not parts]

    faults = [
        f"survived, and is not listed: {name} {change}"
        for name, change in survivors
        if change not in listed[name]
    ]
    graded = {each.key for each in mutants}
    for name, changes in listed.items():
        due = sorted(change for change in changes if not arguments.sample or (name, change) in graded)
        faults += [
            f"listed, and did not survive: {name} {change}"
            for change in due
            if (name, change) not in survivors
        ]
    print(f"{len(mutants)} mutants: {len(mutants) - len(survivors)} caught, {len(survivors)} survived")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
