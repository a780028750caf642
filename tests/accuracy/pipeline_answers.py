"""Fails unless answers worked from each student's `pipeline` sheet get the verdicts that they deserve."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pipeline_solver import Answers, Habits, solve

RIGHT = [Habits(), Habits(digits=3, sign=-1), Habits(digits=4)]
# Where each slip is made, and its name. Every other part must keep its credit.
SLIPS = {
    "PL.01.inner_rows": "one-match-each",
    "PL.02.last_day": "ignored-delay",
    "PL.03.time_test": "dropped-the-first-day",
    "PL.04.means": "fitted-on-held-out",
    "PL.04.scales": "fitted-on-held-out",
    "PL.05.covariance": "divided-by-n",
}
OTHER_CHOICE = {"by-user": "by-time", "by-time": "by-user", "u": "v", "v": "u", "A": "B"}


def spoiled(value: Any) -> Any:
    """A wrong answer that is near the right one."""
    if isinstance(value, list):
        return [*value[:-1], spoiled(value[-1])]
    if isinstance(value, str):
        return OTHER_CHOICE.get(value, "A" if len(value) == 1 else "customer")
    return value + 1 if isinstance(value, int) else value * 0.95


def verdicts(labcheck: str, folder: Path, student: str, answers: dict[str, Answers]) -> dict[str, Any]:
    submission = {"pack": "pipeline", "student": student, **answers}
    (folder / "answers.json").write_text(json.dumps(submission), encoding="utf-8")
    command = [labcheck, "check", str(folder), "--format", "json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    parts = {f"{each['id']}.{part['id']}": part for each in report["exercises"] for part in each["parts"]}
    return {
        f"{exercise}.{part}": parts[f"{exercise}.{part}"]
        for exercise in answers
        for part in answers[exercise]
    }


def trials(labcheck: str, student: str) -> Iterator[tuple[str, bool, Any]]:
    """For each answer: what kind it is, whether its verdict is the one due, and the verdict."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        command = [labcheck, "init", scratch, "--pack", "pipeline", "--student", student]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        (folder / "answers.toml").unlink()
        sheet = (folder / "problems.md").read_text(encoding="utf-8")
        for habits in RIGHT:
            for part in verdicts(labcheck, folder, student, solve(sheet, habits)).values():
                yield "right", part["status"] == "correct", part
        for name, part in verdicts(labcheck, folder, student, solve(sheet, Habits(4, slips=True))).items():
            if name in SLIPS:
                yield "slip", part["mistake"] == SLIPS[name], part
            else:
                yield "after a slip", part["status"] in ("correct", "carried"), part
        right = solve(sheet, Habits())
        wrong = {name: {part: spoiled(value) for part, value in right[name].items()} for name in right}
        for part in verdicts(labcheck, folder, student, wrong).values():
            yield "wrong", part["status"] in ("wrong", "carried"), part


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labcheck", help="the binary")
    parser.add_argument("--students", type=int, default=500)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    faults = []
    for student in (f"sheet-{number}" for number in range(arguments.students)):
        for kind, is_due, part in trials(arguments.labcheck, student):
            counts[kind] += 1
            if not is_due:
                faults.append(f"{student}, {kind}: {part['id']} is {part['status']}: {part['message']}")
    print(f"{dict(counts)}: {len(faults)} misjudged")
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
