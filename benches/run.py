"""Times labcheck beside other graders and bare Python, and prints the ratios of one run.

usage: python3 benches/run.py [student] [class] [commands] [r]    (Python 3.11 or later, on Linux; `r` needs R and dplyr)

It builds labcheck and installs the peers under target/. Every side uses that one Python, makes the
same calls in two interpreters, and labcheck's isolation is on.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import peers
import r_labs
import submissions
from submissions import LABS, ROOT
from timing import Job, medians, peak_megabytes, run, seconds, table

LABCHECK = Path(os.environ.get("LABCHECK", ROOT / "target/release/labcheck"))
ENVIRONMENTS = ROOT / "target/peers"
FLOOR = "bare Python, the floor"
CORES = len(os.sched_getaffinity(0))


def environment(name: str, packages: list[str]) -> Path:
    python = ENVIRONMENTS / name / "bin/python"
    if not (python.parent.parent / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENTS / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        # Its start-up hook would slow every Python that the peers and the floor start.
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
            table(f"One student: {title}", medians(jobs, 40) | medians(slow, 2))
            if not lab:
                print(
                    f"  labcheck's peak memory is under {peak_megabytes([LABCHECK, 'check'], folder):.0f} MB"
                )

    def whole_class(self) -> None:
        sizes = [(1000, None, "typed answers and queries"), (10_000, None, "typed answers and queries")]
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
                with ThreadPoolExecutor(CORES) as pool:
                    times[name] = seconds(lambda: list(pool.map(one, folders[:100]))) / 100  # noqa: B023
            table(f"A class of {size:,}, per student, on {CORES} cores: {title}", times)
            if not lab:
                print(f"  labcheck's peak memory is {peak_megabytes([*grade, 'again'], home):.0f} MB")

    def commands(self) -> None:
        folder = submissions.write(self.scratch / "commands")

        def timed(line: str) -> Job:
            def job() -> None:
                run([LABCHECK, *line.split()], folder=folder, ok=1)
                shutil.rmtree(folder / "new", ignore_errors=True)

            return job

        quick = ["--version", "check", "check --student s1042", "check --format html", "init new", "show"]
        quick += ["init new --pack clustering --student s1042", "hint G15.01", "solution G15.03", "cases"]
        quick += ["eval 1+1", "eval sum(range(1000000))", "schema exercise", "new new"]
        slow = ["verify --pack g15 --variants 1000", "verify --pack clustering --variants 1000"]
        times = medians({line: timed(line) for line in quick}, 20) | medians(
            {line: timed(line) for line in slow}, 1
        )
        table("Other commands", times, ours="--version")


def main() -> None:
    if "LABCHECK" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as scratch:
        # The labs in R need none of the peers.
        bench = cache(partial(Bench, Path(scratch)))
        sections: dict[str, Job] = {
            "student": lambda: bench().student(),
            "class": lambda: bench().whole_class(),
            "commands": lambda: bench().commands(),
            "r": partial(r_labs.whole_class, LABCHECK, Path(scratch), CORES),
        }
        for name in sys.argv[1:] or sections:
            sections[name]()


if __name__ == "__main__":
    main()
