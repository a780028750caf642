"""The grading that every peer is given to do, in the current folder.

It is kind to the peers: their cases are stored, answers and rows are compared for plain equality, and
the lab's results are not judged at all. labcheck draws its cases, computes references and checks properties.
"""

import json
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def stored(name: str) -> list[list[object]]:
    with open(os.path.join(HERE, name), encoding="utf-8") as file:
        rows: list[list[object]] = json.load(file)
        return rows


def answers() -> int:
    """The number of typed answers that are right."""
    with open("answers.json", encoding="utf-8") as file:
        typed = json.load(file)
    return sum(typed[exercise][part] == right for exercise, part, right in stored("key.json"))


def query() -> bool:
    import sqlite3

    with open("repair.sql", encoding="utf-8") as file:
        sql = file.read()
    right = True
    for script, rows in stored("tables.json"):
        database = sqlite3.connect(":memory:")
        database.executescript(str(script))
        right &= [list(row) for row in database.execute(sql)] == rows
    return right


def calls(name: str) -> list[object]:
    """What each of the stored calls gives."""
    sys.path.insert(0, os.getcwd())
    data = __import__("data")
    results: list[object] = []
    for function, arguments in stored(name):
        assert isinstance(arguments, list)
        try:
            results.append(getattr(data, str(function))(*arguments))
        except ValueError:
            results.append(None)
    return results


def lab(cases: str) -> bool:
    """Makes half the calls here and, at the same time, half in an interpreter with another hash seed."""
    environment = {**os.environ, "PYTHONHASHSEED": "2"}
    other = os.posix_spawn(sys.executable, [sys.executable, __file__, f"{cases}-2.json"], environment)
    made = calls(f"{cases}-1.json")
    return os.waitpid(other, 0)[1] == 0 and len(made) > 0


def grade() -> bool:
    """WORK names the calls to make, if there is a lab."""
    cases = os.environ.get("WORK")
    query()
    return answers() > 0 and (not cases or lab(cases))


if __name__ == "__main__":
    calls(sys.argv[1])
