"""The right solutions, and a way to put many submissions through `labcheck grade`."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[1]
# The name under which a solution is handed in, and the kind of part that judges it.
HANDED_IN_AS = {
    ("g15", ".py"): ("data.py", "lab"),
    ("clustering", ".py"): ("clusters.py", "lab"),
    ("g15", ".sql"): ("repair.sql", "sql"),
    ("pipeline", ".sql"): ("spending.sql", "sql"),
    ("pipeline", ".py"): ("coupon.ipynb", "lab"),
}


@dataclass(frozen=True)
class Solution:
    pack: str
    name: str
    text: str

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix


def right_solutions() -> list[Solution]:
    """Each pack's own solution, and those in right/."""
    paths = [*REPOSITORY.glob("exercises/*/solution.py"), *HERE.glob("right/*/*.*")]
    solutions = [
        Solution(path.parent.name, path.name, path.read_text(encoding="utf-8")) for path in sorted(paths)
    ]
    return [each for each in solutions if (each.pack, each.suffix) in HANDED_IN_AS]


def copy_course(folder: Path, call_seconds: float) -> Path:
    """A copy of the built-in course with another time limit."""
    for name in ("exercises", "rubrics"):
        shutil.copytree(REPOSITORY / name, folder / name)
    for rubric in folder.glob("rubrics/*.toml"):
        text = rubric.read_text(encoding="utf-8")
        rubric.write_text(
            text.replace("[lab]\n", f"[lab]\ncall_seconds = {call_seconds}\n"), encoding="utf-8"
        )
    return folder


def as_notebook(script: str) -> str:
    cells = [{"cell_type": "code", "source": script}]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def losses(
    labcheck: str, pack: str, solutions: Mapping[str, Solution], seed: str, options: Sequence[str] = ()
) -> dict[str, list[str]]:
    """The parts that each solution fails."""
    return {
        student: [
            f"{part['id']} is {part['status']}: {part['message']}"
            for part in parts
            if part["status"] != "correct"
        ]
        for student, parts in graded(labcheck, pack, solutions, seed, options).items()
    }


def graded(
    labcheck: str, pack: str, solutions: Mapping[str, Solution], seed: str, options: Sequence[str] = ()
) -> dict[str, list[Any]]:
    """Grades each solution on its student's cases and on `seed`'s hidden ones. Gives the parts that judge it."""
    with tempfile.TemporaryDirectory() as scratch:
        submissions, out = Path(scratch, "submissions"), Path(scratch, "out")
        for student, solution in solutions.items():
            (submissions / student).mkdir(parents=True)
            file, _ = HANDED_IN_AS[pack, solution.suffix]
            text = as_notebook(solution.text) if file.endswith(".ipynb") else solution.text
            (submissions / student / file).write_text(text, encoding="utf-8")
        (out / ".labcheck").mkdir(parents=True)
        (out / ".labcheck/seed").write_text(seed, encoding="utf-8")
        command = [
            labcheck,
            "grade",
            str(submissions),
            "--out",
            str(out),
            "--pack",
            pack,
            "--python",
            sys.executable,
        ]
        subprocess.run([*command, "--variants", *options], stdout=subprocess.DEVNULL, check=True)
        return {
            student: parts_of_kind(
                out / "students" / student / "report.json", HANDED_IN_AS[pack, solution.suffix][1]
            )
            for student, solution in solutions.items()
        }


def parts_of_kind(report: Path, kind: str) -> list[Any]:
    exercises = json.loads(report.read_text(encoding="utf-8"))["exercises"]
    parts = [part for exercise in exercises for part in exercise["parts"] if part["kind"] == kind]
    if not parts:
        sys.exit(f"{report} has no {kind} part")
    return parts
