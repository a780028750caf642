"""Times commands against each other, in turns, so that a noisy moment falls on all alike."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

Job = Callable[[], object]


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


def medians(jobs: Mapping[str, Job], rounds: int) -> dict[str, float]:
    """Each job's median time. In a turn a job runs once to warm the caches, and is then timed."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            job()
            times[name].append(seconds(job))
    return {name: statistics.median(taken) for name, taken in times.items()}


def peak_megabytes(command: Sequence[object], folder: Path) -> float:
    """A process inherits its parent's peak, so a small parent starts it."""
    report = "import os, sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2][2])"
    words = [os.environ["LABCHECK_PYTHON"], "-S", "-c", report, *map(str, command)]
    output = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=True).stdout
    return int(output.split()[-1]) / 1024


def table(title: str, times: Mapping[str, float], ours: str = "labcheck") -> None:
    print(f"\n{title}")
    for name, taken in times.items():
        ratio = "" if name == ours else f"{taken / times[ours]:8.2f}x {ours}'s time"
        print(f"  {name:<44}{taken * 1000:10.2f} ms{ratio}", flush=True)
