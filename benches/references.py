"""Times the clustering references beside scikit-learn and SciPy.

Both sides get the same points, already in memory, and all the cores. Each time is
the best of several runs, and the two sides' results must agree.
"""

from __future__ import annotations

import argparse
import json
import math
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage  # type: ignore[import-untyped]
from sklearn.cluster import KMeans  # type: ignore[import-untyped]
from sklearn.metrics import silhouette_samples  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parent.parent
STEPS = 50
# The peers' idle threads spin for a moment, and would take cores from our side.
SETTLE_SECONDS = 0.3


@dataclass(frozen=True)
class Job:
    function: str
    count: int
    width: int
    k: int = 0


JOBS = [
    *(Job("kmeans", 10_000, 64, k) for k in (3, 10, 100)),
    *(Job(method, 5_000, width) for method in ("single", "complete", "average") for width in (2, 64)),
    *(Job("silhouette", 5_000, width, 10) for width in (2, 64)),
    Job("best_clustering", 14, 2, 4),
]


def peer(job: Job, points: NDArray[np.float64]) -> Callable[[], float] | None:
    if job.function == "kmeans":
        model = KMeans(job.k, init=points[: job.k], n_init=1, max_iter=STEPS, tol=0)
        return lambda: float(model.fit(points).inertia_)
    if job.function == "silhouette":
        labels = np.arange(job.count) % job.k
        return lambda: float(silhouette_samples(points, labels).sum())
    if job.function == "best_clustering":
        return None
    return lambda: float(linkage(points, job.function)[:, 2].sum())


def best_of(runs: int, work: Callable[[], float]) -> tuple[float, float]:
    seconds, result = math.inf, math.nan
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        seconds = min(seconds, time.perf_counter() - start)
    return seconds, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    runs = parser.parse_args().runs
    command = ["cargo", "bench", "--quiet", "--bench", "references", "--", "--stdin"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as ours:
        assert ours.stdin is not None and ours.stdout is not None
        print(f"{'':34}{'labcheck':>11}{'peer':>11}{'speed-up':>10}")
        for job in JOBS:
            points = np.random.default_rng(1).normal(size=(job.count, job.width))
            settings = {"function": job.function, "k": job.k, "steps": STEPS}
            request = {**settings, "runs": runs, "points": points.tolist()}
            time.sleep(SETTLE_SECONDS)
            print(json.dumps(request), file=ours.stdin, flush=True)
            seconds, result = json.loads(ours.stdout.readline())
            name = f"{job.function} {job.count} x {job.width}"
            name += f", k = {job.k}" if job.k else ""
            line = f"{name:34}{seconds * 1e3:8.1f} ms"
            if work := peer(job, points):
                theirs, expected = best_of(runs, work)
                if not math.isclose(result, expected, rel_tol=1e-9):
                    raise SystemExit(f"{name}: got {result}, and the peer {expected}")
                line += f"{theirs * 1e3:8.1f} ms{theirs / seconds:9.1f}x"
            print(line, flush=True)


if __name__ == "__main__":
    main()
