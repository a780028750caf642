"""A class of notebooks beside bare Python, Otter and nbgrader; and one notebook, checked again and again."""

import csv
import os
import shutil
import subprocess
from functools import partial
from itertools import count
from pathlib import Path

import assignment
from pages import Page
from timing import CORES, goal, medians, per_student, run, seconds, table

PACKAGES = ["pandas", "seaborn", "scikit-learn", "ipykernel", "otter-grader", "nbgrader", "setuptools"]
SIZE = 200
# The others grade each student from nothing, so a sample gives their time.
SAMPLE = 2 * CORES
BARE = "bare Python"
ONE_CORE = {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
IN_A_CELL = """
import sys, labcheck
exec(open("../lab.py").read())
for _ in sys.stdin:
    print(labcheck.check("inertia").passed, flush=True)
"""


class Notebooks:
    def __init__(self, labcheck: Path, python: Path, scratch: Path) -> None:
        self.labcheck, self.python, self.home = labcheck, python, scratch / "notebooks"
        self.env = {
            **ONE_CORE,
            "PATH": f"{python.parent}:{os.environ['PATH']}",
            "LABCHECK_PYTHON": str(python),
        }
        self.run = partial(run, env=self.env)
        assignment.write_script(self.home)
        self.bare = partial(self.run, [python, "lab.py"], folder=self.home)
        self.bare()

    def ours(self, own_data: bool) -> float:
        home = self.home / f"class {own_data}"
        assignment.write_course(home / "course", own_data)
        for number in range(SIZE):
            cells = assignment.answers(number, slips=own_data)
            assignment.write_notebook(home / f"class/s{number}/lab.ipynb", cells)
        grade = [self.labcheck, "grade", "class", "--course", "course", "--out", "out"]
        taken = seconds(partial(self.run, grade + ["--variants"] * own_data, folder=home))
        for row in csv.DictReader((home / "out/gradebook.csv").read_text().splitlines()):
            if row["score"] != ("4" if own_data and int(row["student"][1:]) % 3 == 1 else "5"):
                raise SystemExit(f"a notebook got the wrong score: {row}")
        return taken / SIZE

    def otter(self) -> float:
        home = self.home / "otter"
        assignment.write_for_otter(home)
        self.run(["otter", "assign", "lab.ipynb", "dist", "--no-pdfs"], folder=home)
        folders = [home / f"s{number}" for number in range(SAMPLE)]
        for number, folder in enumerate(folders):
            assignment.write_notebook(folder / "lab.ipynb", assignment.answers(number))
        command = ["otter", "run", "-a", next(home.glob("dist/autograder/*.zip")), "lab.ipynb"]
        return per_student(lambda folder: self.run(command, folder=folder), folders)

    def nbgrader(self) -> float:
        """It grades one student at a time, so each core gets a course of its own."""
        homes = [self.home / f"nbgrader {core}" for core in range(CORES)]
        for home in homes:
            assignment.write_for_nbgrader(home / "source/ps")
            self.run(["nbgrader", "generate_assignment", "ps"], folder=home)
            for number in range(SAMPLE):
                shutil.copytree(home / "release/ps", home / f"submitted/s{number}/ps")
        return (
            per_student(lambda home: self.run(["nbgrader", "autograde", "ps"], folder=home), homes) / SAMPLE
        )

    def whole_class(self) -> None:
        times = {
            "labcheck": self.ours(own_data=False),
            "labcheck, own data and slips": self.ours(own_data=True),
        }
        times[BARE] = per_student(lambda _: self.bare(), range(5 * SAMPLE))
        times |= {"Otter": self.otter(), "nbgrader": self.nbgrader()}
        table(f"A class of {SIZE} notebooks, per student, on {CORES} cores", times)
        for other, aim in [(BARE, 5), ("Otter", 20), ("nbgrader", 10)]:
            goal(f"a class of notebooks, against {other}", times[other] / times["labcheck"], aim)
        goal(
            f"the same with own data, against {BARE}",
            times[BARE] / times["labcheck, own data and slips"],
            2.5,
        )

    def again(self, module: Path) -> None:
        """`module` is the folder with labcheck's Python package."""
        assignment.write_course(self.home / "course", own_data=False)
        self.run([self.labcheck, "init", "hw", "--course", "course"], folder=self.home)
        saves, folder = count(), self.home / "hw"

        def save() -> None:
            assignment.write_notebook(folder / "lab.ipynb", assignment.answers(next(saves)))

        save()
        env = {**os.environ, **self.env, "PYTHONPATH": str(module)}
        env["PATH"] = f"{self.labcheck.parent}:{env['PATH']}"
        pipe = subprocess.PIPE
        start = partial(subprocess.Popen, cwd=folder, env=env, text=True, stdin=pipe, stdout=pipe, bufsize=1)
        parts = [f"L.{name}" for name in [*assignment.QUESTIONS, "plot"]]
        with (
            Page([self.labcheck, "open", folder], env) as page,
            start([self.python, "-c", IN_A_CELL]) as kernel,
        ):

            def in_the_page() -> None:
                save()
                page.ask(do="check", parts=parts)

            def in_a_cell() -> None:
                assert kernel.stdin and kernel.stdout
                kernel.stdin.write("\n")
                if kernel.stdout.readline() != "True\n":
                    raise SystemExit("the check in a cell failed")

            times = medians({BARE: self.bare, "in the page": in_the_page, "in a cell": in_a_cell}, 5)
        with start(
            [self.labcheck, "check", "--watch", "--course", "../course"], stderr=subprocess.STDOUT
        ) as watch:

            def wait() -> None:
                assert watch.stdout
                next(line for line in watch.stdout if line.startswith("Watching"))

            wait()
            times |= medians({"under --watch": lambda: (save(), wait())}, 5)  # type: ignore[func-returns-value]
            watch.kill()
        table("Checking a saved notebook again", times, ours=BARE)
        for way in list(times)[1:]:
            goal(f"checking again {way}, against a fresh Python", times[BARE] / times[way], 5)
