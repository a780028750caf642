"""Fails if a right solution loses a point, on many students' cases and hidden seeds, or on a busy machine."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from grading import Solution, copy_course, losses, right_solutions

CALL_SECONDS_UNDER_LOAD = 0.5
# Gives a lab one call that is well within that limit, and past it if waiting for a core counts.
LONG_CALL = """
def fit_scaler(X, fit=fit_scaler, calls=[]):
    import time
    calls.append(time.process_time())
    while len(calls) == 1 and time.process_time() < calls[0] + 0.06:
        pass
    return fit(X)
"""


def failures(labcheck: str, solutions: list[Solution], seed: str, options: Sequence[str] = ()) -> list[str]:
    """Grades each solution once, under a student id of its own."""
    found = []
    for pack in sorted({each.pack for each in solutions}):
        students = {f"{seed}-{each.name.replace('.', '-')}": each for each in solutions if each.pack == pack}
        lost = losses(labcheck, pack, students, seed, options)
        found += [
            f"{pack}, student {student}, seed {seed}: {part}"
            for student, parts in lost.items()
            for part in parts
        ]
    return found


def failures_under_load(labcheck: str, solutions: list[Solution], per_core: int) -> list[str]:
    labs = (each for each in solutions if "def fit_scaler" in each.text)
    solutions = solutions + [replace(lab, name=f"long-{lab.name}", text=lab.text + LONG_CALL) for lab in labs]
    # Each ends by itself if this process is killed.
    spin = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
    rivals = [
        subprocess.Popen([sys.executable, "-S", "-c", spin]) for _ in range(per_core * (os.cpu_count() or 1))
    ]
    try:
        with tempfile.TemporaryDirectory() as folder:
            course = copy_course(Path(folder), CALL_SECONDS_UNDER_LOAD)
            return failures(labcheck, solutions, "load", ["--course", str(course)])
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labcheck", help="the binary")
    parser.add_argument("--pack", help="only this pack's solutions")
    parser.add_argument(
        "--seeds", type=int, default=1000, help="how many hidden seeds, each with new student ids"
    )
    parser.add_argument(
        "--slow-every", type=int, default=1, help="grade the slow solutions on every Nth seed only"
    )
    parser.add_argument("--load", type=int, default=16, help="busy processes for each core in the last round")
    arguments = parser.parse_args()

    solutions = [each for each in right_solutions() if arguments.pack in (None, each.pack)]
    quick = [each for each in solutions if not any(slow in each.text for slow in ("numpy", "fractions"))]
    rounds = [quick if number % arguments.slow_every else solutions for number in range(arguments.seeds)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = pool.map(lambda at: failures(arguments.labcheck, rounds[at], f"s{at}"), range(len(rounds)))
        found = [failure for result in results for failure in result]
    graded = sum(map(len, rounds))
    print(
        f"{len(solutions)} solutions, {arguments.seeds} seeds, {graded} submissions: {len(found)} parts lost"
    )
    if arguments.load:
        started = time.monotonic()
        slowed = failures_under_load(arguments.labcheck, quick, arguments.load)
        print(f"under load for {time.monotonic() - started:.1f} s: {len(slowed)} parts lost")
        found += slowed
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
