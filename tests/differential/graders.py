"""Hands a model-written assignment out with Otter and with nbgrader, and compares their scores with labcheck's."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell as code
from nbformat.v4 import new_markdown_cell as prose
from nbformat.v4 import new_raw_cell as raw
from nbgrader.api import Gradebook

LABCHECK = sys.argv[1]
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
SETUP = "import numpy as np\nvalues = np.loadtxt('data/values.txt')"
RIGHT = {
    "total": "total = values.sum()",
    "scale": "def scale(x):\n    return x / x.max()",
    "again": "total = int(np.random.randint(1000))",
    "why": "The largest value becomes 1.",
}
STUDENTS = {
    "right": {},
    "wrong_total": {"total": "total = values.mean()"},
    "half_scale": {"scale": "def scale(x):\n    return x / 8"},
    "crash": {"total": "total = values.summ()", "scale": "def scale(x):\n    raise KeyError(x)"},
    "prints": {"scale": "def scale(x):\n    print(x)\n    return x / x.max()", "again": "total = 3"},
    "idle": dict.fromkeys(RIGHT),
}


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (command, done.stdout[-2000:], done.stderr[-2000:])
    return done.stdout


def write_master(cells, path):
    (path.parent / "data").mkdir(parents=True)
    (path.parent / "data/values.txt").write_text("1\n2\n8\n")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    nbformat.write(notebook, path)


def hand_in(handout, folder):
    """Each answer replaces the cell after its question."""
    for student, changes in STUDENTS.items():
        notebook = nbformat.read(handout, 4)
        for question, cell in zip(notebook.cells, notebook.cells[1:]):
            for name, answer in {**RIGHT, **changes}.items():
                if answer and f"Question {name}." in question.source:
                    cell.source = answer
        folder(student).mkdir(parents=True)
        nbformat.write(notebook, folder(student) / "hw.ipynb")


def ours(folder, master, submissions):
    run(folder, LABCHECK, "new", "course", "--from", master)
    run(folder, LABCHECK, "verify", "--course", "course")
    run(folder, LABCHECK, "grade", submissions, "--course", "course", "--out", "results")
    scores = {}
    for row in csv.DictReader((folder / "results/gradebook.csv").read_text().splitlines()):
        assert row["status"] == ("final" if row["student"] == "idle" else "pending"), row
        report = json.loads((folder / "results/students" / row["student"] / "report.json").read_text())
        parts = report["exercises"][0]["parts"]
        assert parts[-1].get("answer") == (None if row["student"] == "idle" else RIGHT["why"]), parts[-1]
        scores[row["student"]] = {
            part["id"]: round(part["score"], 6) for part in parts if part["kind"] == "lab"
        }
    return scores


def otter(folder, is_doctest):
    def question(name, config, solution, tests):
        blocks = [raw(f"# BEGIN QUESTION\nname: {name}\n{config}"), prose(f"Question {name}.")]
        blocks += [raw("# BEGIN SOLUTION"), solution, raw("# END SOLUTION")]
        blocks += [raw("# BEGIN TESTS"), *map(code, tests), raw("# END TESTS")] if tests else []
        return [*blocks, raw("# END QUESTION")]

    def test(names, expression, head=""):
        call = f"test_{abs(hash(expression))}({names})"
        return head + (expression if is_doctest else f"def {call}:\n    assert {expression}\n{call}")

    points = '""" # BEGIN TEST CONFIG\npoints: 1.5\nhidden: true\nfailure_message: Scale by the largest.\n""" # END TEST CONFIG\n'
    config = f"files: [data]\ninit_cell: true\nexport_cell: false\nrun_tests: false\ntests: {{ok_format: {is_doctest}}}"
    cells = [
        raw(f"# ASSIGNMENT CONFIG\n{config}\ngenerate: {{seed: 7}}"),
        code(SETUP),
        code("## Ignore ##\nvalues = values"),
    ]
    tests = [
        test("total", "total is not None"),
        test("total", "total == 11", "# HIDDEN\n"),
        test("total", "total > 3"),
    ]
    cells += question("total", "points: 3", code(RIGHT["total"] + " # SOLUTION"), tests)
    tests = [
        test("scale, values", "scale(values)[-1] == 1"),
        test("np, scale", "scale(np.array([2, 4]))[0] == 0.5", points),
    ]
    cells += question("scale", "points: 2", code("def scale(x):\n    return x / x.max() # SOLUTION"), tests)
    tests = [test("total", "total == 175"), test("total", "total < 1000")]
    cells += question(
        "again",
        "all_or_nothing: true",
        code("np.random.seed(7) # SEED\n" + RIGHT["again"] + " # SOLUTION"),
        tests,
    )
    cells += question("why", "manual: true\npoints: 2", prose("It is the unit."), [])
    write_master(cells, folder / "hw.ipynb")
    run(folder, "otter", "assign", "hw.ipynb", "dist", "--no-pdfs")
    hand_in(folder / "dist/student/hw.ipynb", lambda student: folder / "class" / student)
    autograder = next(folder.glob("dist/autograder/*.zip"))

    def scores(student):
        (out := folder / "otter" / student).mkdir(parents=True)
        run(out, "otter", "run", "--no-logo", "-a", autograder, folder / "class" / student / "hw.ipynb")
        tests = json.loads((out / "results.json").read_text())["tests"]
        return {test["name"]: round(test["score"], 6) for test in tests if "score" in test}

    with ThreadPoolExecutor(2) as pool:
        theirs = dict(zip(STUDENTS, pool.map(scores, STUDENTS)))
    return theirs, ours(folder, "hw.ipynb", "class")


def nbgrader(folder):
    def marked(cell, name, points=None, solution=False):
        keys = {"grade": points is not None, "solution": solution, "locked": not solution, "task": False}
        cell.metadata.nbgrader = {"grade_id": name, "schema_version": 3, **keys}
        cell.metadata.nbgrader.update({} if points is None else {"points": points})
        return cell

    def answer(name, text):
        return [prose(f"Question {name}."), marked(code(text), f"{name}_answer", solution=True)]

    hidden = "### BEGIN HIDDEN TESTS\nassert total == 11\n### END HIDDEN TESTS"
    cells = [marked(code(SETUP), "setup"), *answer("total", RIGHT["total"])]
    cells += [
        marked(code(f"assert total > 3\n{hidden}"), "total", 3),
        marked(code("unit = values[:2]\nassert total > 3"), "rough", 1),
    ]
    cells += answer(
        "scale", "def scale(x):\n    ### BEGIN SOLUTION\n    return x / x.max()\n    ### END SOLUTION"
    )
    cells += [marked(code("int(scale(unit)[-1] == 1) + int(scale(values)[-1] == 1)"), "scale", 2)]
    cells += [prose("Question why."), marked(prose("It is the unit."), "why", 2, solution=True)]
    write_master(cells, folder / "source/ps/hw.ipynb")
    run(folder, "nbgrader", "generate_assignment", "ps")
    hand_in(folder / "release/ps/hw.ipynb", lambda student: folder / "submitted" / student / "ps")
    # Both graders put a locked cell and the data back as they were.
    cheat = folder / "submitted/wrong_total/ps"
    (cheat / "hw.ipynb").write_text(
        (cheat / "hw.ipynb").read_text().replace("np.loadtxt('data/values.txt')", "np.array([11])")
    )
    shutil.copytree(folder / "source/ps/data", cheat / "data")
    (cheat / "data/values.txt").write_text("11\n11\n")
    run(folder, "nbgrader", "autograde", "ps")
    with Gradebook(f"sqlite:///{folder}/gradebook.db") as book:
        grades = {student: book.find_submission_notebook("hw", "ps", student).grades for student in STUDENTS}
        theirs = {
            student: {own.name: own.score for own in all if own.name != "why"}
            for student, all in grades.items()
        }
    return theirs, ours(folder, "source/ps/hw.ipynb", "submitted")


for compare in (lambda folder: otter(folder, True), lambda folder: otter(folder, False), nbgrader):
    with tempfile.TemporaryDirectory() as name:
        theirs, own = compare(Path(name))
    assert len({sum(scores.values()) for scores in theirs.values()}) >= 3, theirs
    assert own == theirs, "\n".join(f"{student}: {own[student]} {theirs[student]}" for student in STUDENTS)
