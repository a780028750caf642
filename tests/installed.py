"""Uses an installed labcheck outside the checkout: init, check, grade.

python tests/installed.py            the wheel in this Python, with its wrapper
python tests/installed.py PROGRAM    a program, say from `cargo install`
"""

from __future__ import annotations

import csv
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LAB = Path(__file__).resolve().parents[1] / "exercises" / "g15" / "solution.py"


def use(program: list[str], folder: Path) -> None:
    def run(status: int, *words: str) -> str:
        done = subprocess.run(
            [*program, *words], cwd=folder, capture_output=True, encoding="utf-8", check=False
        )
        assert done.returncode == status, done
        return done.stdout

    run(0, "init", "class/ana")
    assert json.loads(run(1, "check", "class/ana", "--format", "json"))["score"] == 0

    shutil.copy(LAB, folder / "class" / "ana" / "data.py")
    report = json.loads(run(1, "check", "class/ana", "--format", "json"))
    statuses = {
        part["status"] for each in report["exercises"] for part in each["parts"] if part["kind"] == "lab"
    }
    assert statuses == {"correct"}, report

    run(0, "grade", "class", "--out", "results", *([] if sys.platform == "linux" else ["--no-sandbox"]))
    with open(folder / "results" / "gradebook.csv", encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert float(row["score"]) == report["score"], row


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        use(sys.argv[1:] or [sys.executable, "-m", "labcheck"], Path(scratch))
    if not sys.argv[1:]:
        import labcheck

        assert labcheck.check({"G15.01": {"mean": 1}}, only="G15.01.mean").passed
    print("init, check and grade work")
