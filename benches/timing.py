"""Times commands against each other, in turns, so that a noisy moment falls on all alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

Job = Callable[[], object]
Student = TypeVar("Student")
CORES = len(os.sched_getaffinity(0))
# The lines of the closing table.
GOALS: list[str] = []


def run(*commands: Sequence[object], folder: Path, env: Mapping[str, str] | None = None, ok: int = 0) -> None:
    """Runs the commands side by side. An exit status above `ok` ends the benchmark."""
    quiet = subprocess.DEVNULL
    environment = {**os.environ, **env} if env else None
    started = [
        subprocess.Popen(list(map(str, words)), cwd=folder, env=environment, stdout=quiet, stderr=quiet)
        for words in commands
    ]
    for process in started:
        if not 0 <= process.wait() <= ok:
            raise SystemExit(f"exit status {process.returncode} from {process.args!r} in {folder}")


def seconds(job: Job) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def per_student(job: Callable[[Student], object], students: Sequence[Student]) -> float:
    """With every core at work."""
    with ThreadPoolExecutor(CORES) as pool:
        return seconds(lambda: list(pool.map(job, students))) / len(students)


def medians(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    """Each job's median time. In a turn a job runs once to warm the caches, and is then timed."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            job()
            times[name].append(seconds(job))
    return {name: statistics.median(taken) for name, taken in times.items()}


def usage(command: Sequence[object], folder: Path) -> tuple[float, float]:
    """Megabytes at the peak, and gigabytes written. A process inherits its parent's peak, so a small parent starts it."""
    report = "import os, sys; u = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2]"
    words = [sys.executable, "-S", "-c", report + "; print(u.ru_maxrss, u.ru_oublock)", *map(str, command)]
    output = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=True).stdout
    kilobytes, blocks = map(int, output.split()[-2:])
    return kilobytes / 1024, blocks * 512 / 1e9


def table(title: str, times: Mapping[str, float], ours: str = "labcheck") -> None:
    print(f"\n{title}")
    for name, taken in times.items():
        ratio = "" if name == ours else f"{taken / times[ours]:8.2f}x {ours}'s time"
        print(f"  {name:<44}{taken * 1000:10.2f} ms{ratio}", flush=True)


def goal(work: str, ratio: float, aim: float) -> None:
    GOALS.append(f"{work:<66}{ratio:7.1f}x    at least {aim}x" + "  MISSED" * (ratio < aim))


def limit(work: str, figure: float, most: float, unit: str) -> None:
    GOALS.append(f"{work:<66}{figure:7.1f} {unit:<4}at most {most} {unit}" + "  MISSED" * (figure > most))
