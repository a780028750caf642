"""Model-written submissions to time, and the data from which the peers do the same work."""

import json
import random
import shutil
import sqlite3
import tomllib
from pathlib import Path

from timing import run

ROOT = Path(__file__).resolve().parent.parent
LABS = {
    "plain Python": ROOT / "exercises/g15/solution.py",
    "NumPy": ROOT / "tests/acceptance/labs/arrays.py",
}
TEXTBOOK = tomllib.loads((ROOT / "tests/acceptance/answers/textbook.toml").read_text())
RIGHT_QUERY = TEXTBOOK["G15.02"].pop("repair")
WRONG_QUERY = (ROOT / "examples/attempt/repair.sql").read_text()

RECORDER = """
def recorded(name, function):
    def call(*arguments):
        with open({log!r} + "-" + __import__("os").environ["PYTHONHASHSEED"], "a") as log:
            print(__import__("json").dumps([name, arguments]), file=log)
        return function(*arguments)
    return call
for name in ["split_groups", "fit_scaler", "transform", "kmeans", "fixture"]:
    globals()[name] = recorded(name, globals()[name])
"""


def write(folder: Path, number: int = 0, lab: Path | None = None) -> Path:
    """Number 0 is all right. Of the others, one answer in five and one query in three are wrong."""
    draw = random.Random(number)
    answers = {exercise: dict(parts) for exercise, parts in TEXTBOOK.items()}
    for parts in answers.values():
        for part, value in parts.items():
            if isinstance(value, str) and " " in value:
                parts[part] = " ".join(draw.sample(value.split(), 8))
            elif number and isinstance(value, int | float) and draw.random() < 0.2:
                parts[part] = round(value * draw.uniform(0.5, 1.5), 2)
    folder.mkdir(parents=True)
    (folder / "answers.json").write_text(json.dumps(answers, indent=1))
    (folder / "repair.sql").write_text(f"-- {number}\n{WRONG_QUERY if number % 3 == 1 else RIGHT_QUERY}")
    if lab:
        (folder / "data.py").write_text(f"{lab.read_text()}\n# {number}\n")
    return folder


def store_key(harness: Path) -> None:
    parts = [[exercise, *part] for exercise, parts in TEXTBOOK.items() for part in parts.items()]
    (harness / "key.json").write_text(json.dumps(parts))
    draw, cases = random.Random(0), []
    for players in (12, 23):
        script = "CREATE TABLE player(id); CREATE TABLE purchase(id, player_id, amount); CREATE TABLE session(id, player_id);"
        script += "INSERT INTO player VALUES " + ",".join(f"({n})" for n in range(players))
        rows = [(n, draw.randrange(players)) for n in range(players * 3 // 2)]
        script += ";INSERT INTO purchase VALUES " + ",".join(str((*row, 2.5)) for row in rows)
        script += ";INSERT INTO session VALUES " + ",".join(map(str, rows))
        database = sqlite3.connect(":memory:")
        database.executescript(script)
        cases.append([script, database.execute(RIGHT_QUERY).fetchall()])
    (harness / "tables.json").write_text(json.dumps(cases))


def store_calls(labcheck: Path, harness: Path) -> None:
    """Records the very calls that `check` and `grade` make in each of their two interpreters."""
    for name, command in {
        "check": ["check", "class/one"],
        "grade": ["grade", "class", "--out", "out"],
    }.items():
        folder = harness / "recording"
        lab = write(folder / "class/one", lab=LABS["plain Python"]) / "data.py"
        lab.write_text(lab.read_text() + RECORDER.format(log=str(folder / "calls")))
        run([labcheck, *command, "--no-sandbox"], folder=folder)
        for seed in (1, 2):
            lines = (folder / f"calls-{seed}").read_text().splitlines()
            (harness / f"{name}-{seed}.json").write_text(f"[{','.join(lines)}]")
        shutil.rmtree(folder)
