"""Writes a Canvas download of model-written g15 submissions, and its gradebook.

The same options always give the same class.
"""

from __future__ import annotations

import argparse
import csv
import json
import random
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

SOLUTION = Path(__file__).resolve().parent.parent / "exercises" / "g15" / "solution.py"
GIVEN_NAMES = ["Ana", "Bo", "Chidi", "Dara", "Eitan", "Fen", "Gita", "José", "Mei"]
FAMILY_NAMES = ["Abara", "Berg", "Costa", "Dang", "Ito", "Lee", "Núñez", "O'Hara"]

# For each part: the right answer, then slips from the likeliest down.
TYPED = {
    "G15.01": {
        "mean": ["1", "334"],
        "scale": ["1", "1.414", "2"],
        "transformed": ["999", "706.4", "1000", "500"],
    },
    "G15.02": {
        "joined_rows": ["6", "5"],
        "joined_sum": ["36", "12", "72", "24"],
        "true_sum": ["12", "36"],
    },
    "G15.03": {
        "assignments": ["[0, 0, 1, 1]", "[0, 1, 1, 1]"],
        "centers": ["[1, 9]", "[0, 10]"],
        "objective": ["4", "8", "1", "2"],
    },
    "G15.04": {
        "a_easy": ["0.9"],
        "a_hard": ['"54/90"'],
        "b_easy": ['"80%"', "80"],
        "b_hard": ["0.5"],
        "a_aggregate": ["0.63", "0.75"],
        "b_aggregate": ["0.77", "0.65"],
        "a_equal_mix": ["0.75", "0.63"],
        "b_equal_mix": ["0.65", "0.77"],
        "better_equal_mix": ['"A"', '"B"'],
    },
    "G15.05": {
        "support": ["0.3", "0.4", "3"],
        "confidence": ['"3/4"', "0.6"],
        "lift": ["1.5", "1.875", "0.25", "about two"],
    },
    "G15.06": {
        "empty_cluster_test": [
            "{ points = [0, 1, 2], initial = [1, 100], centers = [1, 100] }",
            "{ points = [0, 10], initial = [0, 10], centers = [0, 10] }",
        ]
    },
}
WRITTEN = {
    "G15.01": (
        "explanation",
        "the held-out value would move the mean and the scale",
        "the score would no longer measure use on future data",
        "an extreme value should be looked into and not hidden",
    ),
    "G15.02": (
        "assumption",
        "no rows counts as zero only if the ledger is complete",
        "a player whose records were lost has an unknown total",
        "the left join keeps players who bought nothing",
    ),
    "G15.03": (
        "explanation",
        "each step is best only with the other block held fixed",
        "another start can end at another objective",
        "going down never proves that we reached the bottom",
    ),
    "G15.04": (
        "explanation",
        "the two totals weigh easy and hard cases differently",
        "A met mostly hard cases and B mostly easy ones",
        "a fair comparison needs one mix for both",
    ),
    "G15.05": (
        "explanation",
        "lift only compares frequencies that we observed",
        "a promotion on both items would give the same lift",
        "ten records are too few to trust",
    ),
}
OPENINGS = ["Because", "I think", "It is because", "Basically,", "Note that"]
JOINS = """FROM player
LEFT JOIN purchase ON purchase.player_id = player.id
LEFT JOIN session ON session.player_id = player.id
GROUP BY player.id"""
QUERIES = [
    """SELECT id,
  (SELECT SUM(amount) FROM purchase WHERE player_id = player.id),
  (SELECT COUNT(*) FROM session WHERE player_id = player.id)
FROM player""",
    f"SELECT player.id, SUM(amount), COUNT(session.id) {JOINS}",
    f"SELECT player.id, SUM(DISTINCT amount), COUNT(DISTINCT session.id) {JOINS}",
]
# Each of these spoils one function of the right lab that it follows.
LAB_SLIPS = [
    """def fit_scaler(X, right=fit_scaler):
    scaler = right(X)
    return {**scaler, "scale": [scale**2 for scale in scaler["scale"]]}""",
    """def transform(X, scaler, right=transform):
    right(X, scaler)
    return right(X, fit_scaler(X))""",
    """def split_groups(groups, seed=21, right=split_groups):
    return right(groups, 21)""",
    """def kmeans(X, initial, steps=50, right=kmeans):
    return right(X, initial, 50 if steps > 0 else steps)""",
]
# Each of these is added to the end of one student's lab.
MISBEHAVIOUR = [
    "def kmeans(X, initial, steps=50):\n    while True:\n        pass\n",
    "def fixture(seed=21, n_groups=30):\n    while True:\n        print('x' * 999)\n",
    "def fit_scaler(X):\n    return bytearray(10**11)\n",
    "import os\nos._exit(0)\n",
    "def transform(X, scaler:\n",
]


def pick(choices: list[str], draw: random.Random, skill: float) -> str:
    if len(choices) == 1 or draw.random() < skill:
        return choices[0]
    return draw.choices(choices[1:], [4, 2, 1][: len(choices) - 1])[0]


def answers(draw: random.Random, skill: float) -> str:
    lines = []
    for exercise, parts in TYPED.items():
        lines.append(f'["{exercise}"]')
        lines += [f"{part} = {pick(own, draw, skill)}" for part, own in parts.items()]
        if exercise in WRITTEN and draw.random() < skill + 0.2:
            part, *points = WRITTEN[exercise]
            said = ", and ".join(draw.sample(points, draw.randint(1, 3)))
            lines.append(f'{part} = "{draw.choice(OPENINGS)} {said}."')
    return "\n".join(lines) + "\n"


def lab(draw: random.Random, skill: float) -> str:
    slips = [slip for slip in LAB_SLIPS if draw.random() > 0.4 + 0.6 * skill]
    return "\n\n".join([SOLUTION.read_text("utf-8"), *slips, ""])


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def disguised(number: int, files: dict[str, bytes]) -> dict[str, bytes]:
    """Some students' work, under the names and in the wrappings that an LMS sees."""
    code = files.pop("data.py")
    if number % 40 == 7:
        cells = ["%matplotlib inline", code.decode()]
        notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
        return {**files, "data.ipynb": json.dumps(notebook).encode()}
    if number % 40 == 9:
        inside = {f"lab 6/{name}": content for name, content in files.items()}
        return {"lab6.zip": zipped({**inside, "lab 6/data.py": code})}
    if number == 30:
        return {**files, "lab6_final.py": code}
    if number == 31:
        return {"lab6.zip": zipped({**files, "data.py": code})[:999]}
    if 20 <= number < 20 + len(MISBEHAVIOUR):
        code += b"\n" + MISBEHAVIOUR[number - 20].encode()
    return {**files, ["data-1.py", "Data.PY", "data.py"][min(number % 11, 2)]: code}


def submissions(size: int) -> Iterator[dict[str, bytes]]:
    draw = random.Random(15)
    for number in range(size):
        skill = draw.triangular(0.2, 1.0, 0.95)
        # The comment keeps any two submissions from being the same file.
        texts = {
            "answers.toml": f"# {number}\n{answers(draw, skill)}",
            "repair.sql": f"-- {number}\n{pick(QUERIES, draw, skill - 0.2)}\n",
            "data.py": f"{lab(draw, skill)}# {number}\n",
        }
        yield disguised(number, {name: text.encode() for name, text in texts.items()})


def write(folder: Path, size: int) -> None:
    """Writes submissions.zip and gradebook.csv. Three more students hand in nothing."""
    draw = random.Random(6)
    uploads: dict[str, bytes] = {}
    rows = [
        ["Student", "ID", "SIS Login ID", "Section", "Lab 5 (9005)", "Lab 6 (9006)"],
        ["    Points Possible", "", "", "", "100.00", "100.00"],
    ]
    for number, files in enumerate([*submissions(size), {}, {}, {}]):
        name = f"{draw.choice(FAMILY_NAMES)}, {draw.choice(GIVEN_NAMES)}"
        user = 5001 + number
        rows.append([name, str(user), f"s{user}", "A", str(draw.randint(50, 100)), ""])
        label = "".join(filter(str.isalpha, name.lower()))
        label += "_LATE" if draw.random() < 0.06 else ""
        for file, content in files.items():
            uploads[f"{label}_{user}_{880000 + len(uploads)}_{file}"] = content
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "submissions.zip").write_bytes(zipped(uploads))
    with (folder / "gradebook.csv").open("w", encoding="utf-8", newline="") as sheet:
        csv.writer(sheet).writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=200)
    options = parser.parse_args()
    write(options.folder, options.size)
