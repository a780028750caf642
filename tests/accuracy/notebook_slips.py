"""Fails unless each slip in `pipeline`'s notebook is named, and costs only the part in which it is made."""

from __future__ import annotations

import argparse
import sys
import tomllib
from typing import Any

from grading import HERE, REPOSITORY, Solution, graded


def edited(text: str, edits: list[list[str]]) -> str:
    for old, new in edits:
        if text.count(old) != 1:
            sys.exit(f"{old!r} must occur exactly once")
        text = text.replace(old, new)
    return text


def untried(slips: list[Any]) -> set[tuple[str, str]]:
    """The named mistakes that no slip makes, each with its part."""
    spec = tomllib.loads((REPOSITORY / "exercises/pipeline/06-coupon.toml").read_text(encoding="utf-8"))
    named = {(part["id"], mistake["id"]) for part in spec["part"] for mistake in part.get("mistake", [])}
    return named - {cost for slip in slips for cost in slip["costs"].items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labcheck", help="the binary")
    parser.add_argument("--last", type=int, default=0, help="grade only this many, from the end of the list")
    parser.add_argument("--seed", default="slips", help="picks the students, and so their data")
    arguments = parser.parse_args()

    slips = tomllib.loads((HERE / "edits/frames.toml").read_text(encoding="utf-8"))["slip"]
    faults = [f"no slip makes {mistake} in {part}" for part, mistake in sorted(untried(slips))]
    right = (HERE / "right/pipeline/frames.py").read_text(encoding="utf-8")
    students = {f"{arguments.seed}-{at}": slip for at, slip in list(enumerate(slips))[-arguments.last :]}
    notebooks = {
        student: Solution("pipeline", "frames.py", edited(right, slip["edits"]))
        for student, slip in students.items()
    }
    for student, parts in graded(arguments.labcheck, "pipeline", notebooks, arguments.seed).items():
        lost = [part for part in parts if part["status"] not in ("correct", "carried")]
        costs = {part["id"]: part["mistake"] or "" for part in lost}
        if costs != students[student]["costs"]:
            faults.append(f"{student}: {students[student]} costs {costs}")
    print(f"{len(students)} notebooks: {len(faults)} misjudged")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
