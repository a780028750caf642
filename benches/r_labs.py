"""A class of model-written labs in R, beside bare Rscript running the same files."""

import os
from functools import partial
from pathlib import Path

from submissions import ROOT
from timing import CORES, limit, per_student, run, seconds, table

COURSE = ROOT / "examples/r"
SIZE = 60
FLOOR = "bare Rscript, the floor"
BASE = (COURSE / "exercises/cars/solution.R").read_text()
LABS = {
    "base R": BASE,
    "dplyr": "library(dplyr)\n"
    + BASE.replace("aggregate(mpg ~ cyl, mtcars, mean)", "summarise(group_by(mtcars, cyl), mpg = mean(mpg))"),
}


def whole_class(labcheck: Path, scratch: Path) -> None:
    bare = [os.environ.get("LABCHECK_RSCRIPT", "Rscript"), "cars.R"]
    for name, code in LABS.items():
        home = scratch / f"labs in {name}"
        folders = [home / f"class/s{number}" for number in range(SIZE)]
        for number, folder in enumerate(folders):
            folder.mkdir(parents=True)
            (folder / "cars.R").write_text(f"{code}# {number}\n")
        run(bare, folder=folders[0])
        grade = partial(run, [labcheck, "grade", "class", "--course", COURSE, "--out", "out"], folder=home)
        times = {"labcheck": seconds(grade) / SIZE}
        if (home / "out/gradebook.csv").read_text().count(",5,final,") != SIZE:
            raise SystemExit(f"not every lab in {name} got full marks")
        times[FLOOR] = per_student(lambda own: run(bare, folder=own), folders)
        limit(
            f"a class of labs in {name}, as a multiple of bare Rscript",
            times["labcheck"] / times[FLOOR],
            1.2,
            "x",
        )
        table(f"A class of {SIZE}, per student, on {CORES} cores: labs in {name}", times, ours=FLOOR)
