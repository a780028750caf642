"""A notebook assignment on 20,000 rows, written out for labcheck, Otter and nbgrader, and a class's answers to it."""

import json
import random
from pathlib import Path
from typing import Any

ROWS = 20_000
SETUP = """import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

rides = pd.read_csv("rides.csv")"""
# By variable: the cell that sets it, and a test of it for the peers.
QUESTIONS = {
    "spread": ("spread = rides.minutes.std(ddof=0)", "12 < spread < 13"),
    "longest": ("longest = (rides.minutes.max() - rides.minutes.mean()) / spread", "1 < longest < 2"),
    "by_station": ("by_station = rides.groupby('station')[['minutes', 'km']].mean()", "len(by_station) == 8"),
    "share": (
        (
            "scaled = StandardScaler().fit_transform(rides[['minutes', 'km', 'age']])\n"
            "share = PCA(2).fit(scaled).explained_variance_ratio_"
        ),
        "share.sum() > 0.6",
    ),
    "inertia": ("inertia = KMeans(3, init=scaled[:3], max_iter=20).fit(scaled).inertia_", "inertia > 1000"),
}
PLOT = "sns.histplot(rides, x='minutes', bins=20)\nplt.show()"
SLIP = "spread = rides.minutes.var(ddof=0)"
VARIANT = f"""[variant]
station = "choice({list("ABCDEFGH")}, size={ROWS})"
minutes = "integers(3, 45, size={ROWS})"
km = "integers(1, 20, size={ROWS})"
age = "integers(16, 80, size={ROWS})"
"rides.csv" = "{{'station': station, 'minutes': minutes, 'km': km, 'age': age}}"
"""
Cell = dict[str, Any]


def cell(source: str, kind: str = "code", **metadata: object) -> Cell:
    outputs: Cell = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": metadata, **outputs}


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_notebook(path: Path, cells: list[Cell]) -> None:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    write(path, json.dumps(notebook))


def data() -> str:
    draw = random.Random(0)
    ranges = [range(3, 45), range(1, 20), range(16, 80)]
    rows = ([draw.choice("ABCDEFGH"), *(str(draw.choice(own)) for own in ranges)] for _ in range(ROWS))
    return "station,minutes,km,age\n" + "".join(",".join(row) + "\n" for row in rows)


def answers(number: int, slips: bool = False) -> list[Cell]:
    """With `slips`, one student in three has a wrong `spread`, from which `longest` follows."""
    sources = [source for source, _ in QUESTIONS.values()]
    if slips and number % 3 == 1:
        sources[0] = SLIP
    return [cell(SETUP), *map(cell, sources), cell(f"{PLOT}  # {number}", tags=["plot"])]


def write_script(folder: Path) -> None:
    write(folder / "rides.csv", data())
    write(folder / "lab.py", "\n".join(own["source"] for own in answers(0)))


def write_course(course: Path, own_data: bool) -> None:
    folder = course / "exercises/lab"
    write(folder / "rides.csv", data())
    solutions = [cell(f"# BEGIN SOLUTION\n{source}\n# END SOLUTION") for source, _ in QUESTIONS.values()]
    plot = cell(f"# BEGIN SOLUTION\n{PLOT}\n# END SOLUTION", tags=["plot"])
    write_notebook(folder / "master.ipynb", [cell(SETUP), *solutions, plot])
    spec = 'format = 1\nid = "L"\ntitle = "Rides"\nprompt = "See the notebook."\n'
    spec += '[lab]\nfile = "lab.ipynb"\nsolution = "master.ipynb"\nsupport = ["rides.csv"]\n'
    spec += VARIANT if own_data else ""
    for name in QUESTIONS:
        spec += f'[[part]]\nid = "{name}"\nkind = "lab"\nask = "Set it."\nvalue = "{name}"\nordered = true\n'
    write(
        folder / "spec.toml", spec + '[[part]]\nid = "plot"\nkind = "written"\nask = "Draw."\ncell = "plot"\n'
    )
    rules = "".join(f"{name} = {{ points = 1 }}\n" for name in [*QUESTIONS, "plot"])
    write(course / "rubrics/lab.toml", f'format = 1\ntitle = "Rides"\n[exercise.L]\n{rules}')


def write_for_otter(folder: Path) -> None:
    cells = [
        cell("# ASSIGNMENT CONFIG\nfiles: [rides.csv]\nexport_cell: false\nrun_tests: false", "raw"),
        cell(SETUP),
    ]
    for name, (source, test) in QUESTIONS.items():
        marks = [
            f"BEGIN QUESTION\nname: {name}",
            "BEGIN SOLUTION",
            "END SOLUTION",
            "BEGIN TESTS",
            "END TESTS",
        ]
        question, solution, solved, tests, tested = (cell(f"# {mark}", "raw") for mark in marks)
        cells += [question, solution, cell(source), solved, tests, cell(f"assert {test}"), tested]
        cells.append(cell("# END QUESTION", "raw"))
    write(folder / "rides.csv", data())
    write_notebook(folder / "lab.ipynb", [*cells, cell(PLOT)])


def write_for_nbgrader(folder: Path) -> None:
    """The source is also each student's submission."""
    cells = [cell(SETUP)]
    for name, (source, test) in QUESTIONS.items():
        keys = {"grade": True, "solution": False, "locked": True, "task": False, "points": 1}
        cells += [
            cell(source),
            cell(f"assert {test}", nbgrader={"grade_id": name, "schema_version": 3, **keys}),
        ]
    write(folder / "rides.csv", data())
    write_notebook(folder / "lab.ipynb", [*cells, cell(PLOT)])
