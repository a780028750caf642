"""Times `labcheck grade` on generated Canvas downloads, with every report written.

Typed answers and SQL are timed at two sizes. Labs are timed beside bare Python, which
makes the public calls twice (there are as many hidden ones) in one interpreter for each
student, on as many cores, and judges nothing.
"""

from __future__ import annotations

import argparse
import json
import marshal
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import make_class

BARE = """
import marshal, sys
sys.path.insert(0, sys.argv[1])
import data
calls = open(sys.argv[2], "rb").read()
for function, args in marshal.loads(calls) + marshal.loads(calls):
    try:
        getattr(data, function)(*args)
    except Exception:
        pass
"""


def generate(folder: Path, size: int, labs: bool) -> Path:
    # In a process of its own: a child's peak memory starts from its parent's.
    call = f"make_class.write(make_class.Path({str(folder)!r}), {size}, {labs}, False)"
    command = [sys.executable, "-Bc", f"import make_class; {call}"]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
    return folder


def grade(labcheck: str, folder: Path, name: str, size: int) -> float:
    command = [labcheck, "grade", "submissions.zip", "--out", "results"]
    command += ["--roster", "gradebook.csv", "--python", sys.executable]
    start = time.perf_counter()
    run = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{name}: labcheck failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    processor = usage.ru_utime + usage.ru_stime
    print(
        f"{name:18}{size:7}{seconds:8.2f} s{size / seconds:8.0f} a second"
        f"{megabytes:6.0f} MB{processor:8.2f} s of processor",
        flush=True,
    )
    return seconds


def bare(labcheck: str, folder: Path, size: int) -> float:
    lines = subprocess.check_output([labcheck, "cases"], cwd=folder).splitlines()
    calls = [(call["function"], call["args"]) for call in map(json.loads, lines)]
    (folder / "calls").write_bytes(marshal.dumps(calls))
    for number, files in enumerate(make_class.submissions(size, True, False)):
        (folder / str(number)).mkdir()
        (folder / str(number) / "data.py").write_bytes(files["data.py"])

    def run(number: int) -> None:
        command = [sys.executable, "-Bc", BARE, str(number), "calls"]
        subprocess.run(command, cwd=folder, check=True)

    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(run, range(size)))
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labcheck", type=os.path.abspath, help="a release build")
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--labs", type=int, default=200)
    options = parser.parse_args()
    labcheck, size = options.labcheck, options.size
    with tempfile.TemporaryDirectory() as scratch:
        small = generate(Path(scratch, "small"), size // 10, False)
        large = generate(Path(scratch, "large"), size, False)
        labs = generate(Path(scratch, "labs"), options.labs, True)
        tenth = grade(labcheck, small, "typed and SQL", size // 10)
        whole = grade(labcheck, large, "typed and SQL", size)
        grade(labcheck, large, "the same again", size)
        ours = grade(labcheck, labs, "with labs", options.labs)
        floor = bare(labcheck, labs, options.labs)
    print(f"Ten times the class takes {whole / tenth:.1f} times as long.")
    print(f"With labs it takes {ours / floor:.2f} times as long as bare Python.")


if __name__ == "__main__":
    main()
