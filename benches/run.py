"""Times labcheck beside other graders and bare Python, and prints the ratios of one run.

usage: python3 benches/run.py [notebooks] [again] [hang] [student] [class] [huge] [pages] [r] [commands]

With no names it runs them all. It needs Linux and Python 3.11 or later, and `r` needs R and dplyr.

It builds labcheck and installs the peers under target/. Every side uses that one Python, makes the
same calls in two interpreters, and labcheck's isolation is on.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import notebooks
import pages
import peers
import r_labs
import submissions
from submissions import LABS, ROOT
from timing import CORES, GOALS, Job, goal, limit, medians, per_student, run, seconds, table, usage

LABCHECK = Path(os.environ.get("LABCHECK", ROOT / "target/release/labcheck"))
ENVIRONMENTS = ROOT / "target/peers"
FLOOR = "bare Python, the floor"


def environment(name: str, packages: list[str]) -> Path:
    python = ENVIRONMENTS / name / "bin/python"
    if not (python.parent.parent / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENTS / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        # Its start-up hook would slow every Python that the peers and the floor start.
        if "setuptools" not in packages:
            subprocess.run([python, "-m", "pip", "uninstall", "-qy", "setuptools"], check=True)
        (python.parent.parent / "ready").touch()
    return python


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch, self.harness = scratch, scratch / "harness"
        self.python = environment("all", peers.PACKAGES)
        os.environ.update(
            LABCHECK_PYTHON=str(self.python), PYTHONPATH=str(self.harness), OPENBLAS_NUM_THREADS="1"
        )
        self.harness.mkdir()
        shutil.copy(ROOT / "benches/peers/work.py", self.harness)
        submissions.store_key(self.harness)
        submissions.store_calls(LABCHECK, self.harness)
        peers.install(self.harness)
        self.peers = peers.commands(self.python, environment("otter", peers.OTTER_PACKAGES), self.harness)

    def peer(self, name: str, folder: Path, cases: str) -> None:
        # A submitted lab has never been compiled before, for any grader.
        run(self.peers[name], folder=folder, env={"WORK": cases})
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)

    def floor(self, folder: Path, cases: str) -> None:
        halves = ([self.python, "-B", self.harness / "work.py", f"{cases}-{half}.json"] for half in (1, 2))
        run(*halves, folder=folder)

    def student(self) -> None:
        works = [("typed answers and a right query", 0, None), ("typed answers and a wrong query", 1, None)]
        for title, number, lab in [
            *works,
            *((f"the same with a lab in {name}", 0, lab) for name, lab in LABS.items()),
        ]:
            folder = submissions.write(self.scratch / title, number, lab)
            theirs = Path(shutil.copytree(folder, self.scratch / f"{title}, for peers"))
            peers.prepare(theirs)
            cases = "check" if lab else ""
            jobs: dict[str, Job] = {"labcheck": partial(run, [LABCHECK, "check"], folder=folder, ok=1)}
            if lab:
                jobs[FLOOR] = partial(self.floor, theirs, cases)
            jobs[peers.FASTEST] = partial(self.peer, peers.FASTEST, theirs, cases)
            slow = {name: partial(self.peer, name, theirs, cases) for name in self.peers if name not in jobs}
            times = medians(jobs, 40) | medians(slow, 1)
            table(f"One student: {title}", times)
            if not number:
                work = f"a lab in {title.split(' in ')[1]}" if lab else "typed answers"
                goal(
                    f"one student, {work}, against the fastest peer",
                    times[peers.FASTEST] / times["labcheck"],
                    2 if lab else 10,
                )

    def hang(self) -> None:
        folder = submissions.write(self.scratch / "hang")
        names = ["split_groups", "fit_scaler", "transform", "kmeans", "fixture"]
        (folder / "data.py").write_text(
            "".join(f"def {name}(*_):\n    while True:\n        pass\n" for name in names)
        )
        limit(
            "a lab that hangs in every function",
            seconds(partial(run, [LABCHECK, "check"], folder=folder, ok=1)),
            12,
            "s",
        )

    def huge(self) -> None:
        home = self.scratch / "huge"
        for number in range(100_000):
            submissions.write(home / f"class/s{number}", number)
        os.sync()
        used: list[float] = []
        taken = seconds(lambda: used.extend(usage([LABCHECK, "grade", "class", "--out", "out"], home)))
        for what, figure, most, unit in zip(
            ["time", "memory", "written"], [taken, *used], [25, 300, 1.5], ["s", "MB", "GB"]
        ):
            limit(f"100,000 typed submissions: {what}", figure, most, unit)
        shutil.rmtree(home)

    def whole_class(self) -> None:
        sizes = [(1000, None, "typed answers"), (10_000, None, "typed answers")]
        for size, lab, title in [*sizes, *((200, lab, f"labs in {name}") for name, lab in LABS.items())]:
            home = self.scratch / f"{size} {title}"
            folders = [submissions.write(home / f"class/s{number}", number, lab) for number in range(size)]
            grade = [LABCHECK, "grade", "class", "--out"]
            os.sync()
            times = {"labcheck": seconds(partial(run, [*grade, "out"], folder=home)) / size}
            times["labcheck again, with nothing changed"] = (
                seconds(partial(run, [*grade, "out"], folder=home)) / size
            )
            others = {peers.FASTEST: partial(self.peer, peers.FASTEST, cases="grade" if lab else "")}
            if lab:
                others[FLOOR] = partial(self.floor, cases="grade")
            for name, one in others.items():
                times[name] = per_student(one, folders[:100])
            table(f"A class of {size:,}, per student, on {CORES} cores: {title}", times)
            goal(
                f"a class of {size:,}, {title}, against the fastest peer",
                times[peers.FASTEST] / times["labcheck"],
                2.5 if lab else 20,
            )

    def commands(self) -> None:
        folder = submissions.write(self.scratch / "commands")

        def timed(line: str) -> Job:
            def job() -> None:
                run([LABCHECK, *line.split()], folder=folder, ok=1)
                shutil.rmtree(folder / "new", ignore_errors=True)

            return job

        quick = ["--version", "check", "check --student s1042", "check --format html", "init new", "show"]
        quick += ["init new --pack clustering --student s1042", "hint G15.01", "solution G15.03", "cases"]
        quick += ["eval 1+1", "eval sum(range(1000000))", "schema exercise", "new new", "completions bash"]
        slow = ["verify --pack g15 --variants 1000", "verify --pack clustering --variants 1000"]
        slow += [
            "release --pack g15 --out new",
            "export github --out new",
            "export gradescope --out new/a.zip",
        ]
        times = medians({line: timed(line) for line in quick}, 20) | medians(
            {line: timed(line) for line in slow}, 1
        )
        table("Other commands", times, ours="--version")


def main() -> None:
    if "LABCHECK" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        # Each section installs only the peers that it needs.
        books = cache(
            lambda: notebooks.Notebooks(LABCHECK, environment("notebooks", notebooks.PACKAGES), Path(scratch))
        )
        bench = cache(partial(Bench, Path(scratch)))
        sections: dict[str, Job] = {
            "notebooks": lambda: books().whole_class(),
            "again": lambda: books().again(ROOT / "python"),
            "hang": lambda: bench().hang(),
            "student": lambda: bench().student(),
            "class": lambda: bench().whole_class(),
            "huge": lambda: bench().huge(),
            "pages": partial(pages.both, LABCHECK, Path(scratch)),
            "commands": lambda: bench().commands(),
            "r": partial(r_labs.whole_class, LABCHECK, Path(scratch)),
        }
        for name in sys.argv[1:] or sections:
            sections[name]()
    print("\nAgainst the aims", *GOALS, sep="\n  ")


if __name__ == "__main__":
    main()
