"""Fails unless each student's data for `pipeline`'s notebook show what its prose and its criteria say."""

from __future__ import annotations

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from grading import HERE


def faults(labcheck: str, student: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [labcheck, "init", scratch, "--pack", "pipeline", "--student", student]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        os.chdir(scratch)
        solved = runpy.run_path(str(HERE / "right/pipeline/arrays.py"))
        os.chdir(HERE)
    rate, n = (solved["rates"].pivot(index="cluster", columns="coupon", values=key) for key in ("rate", "n"))
    claims = {
        "every cluster has test customers with and without a coupon": n.shape == (3, 2)
        and n.notna().all(axis=None),
        "in every cluster, those with a coupon cancel less": (rate.yes < rate.no).all(),
        "overall, they cancel more": solved["overall"]["yes"] > solved["overall"]["no"],
        "most coupons went to the cluster that cancels most": n.yes[rate.no.idxmax()] > n.yes.sum() / 2,
    }
    yield from (f"{student}: it is not so that {claim}" for claim, holds in claims.items() if not holds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labcheck", type=Path, help="the binary")
    parser.add_argument("--students", type=int, default=1000)
    arguments = parser.parse_args()
    labcheck = str(arguments.labcheck.resolve())
    found = [fault for number in range(arguments.students) for fault in faults(labcheck, f"data-{number}")]
    print(f"{arguments.students} students: {len(found)} faults")
    sys.exit("\n".join(found) or 0)


if __name__ == "__main__":
    main()
