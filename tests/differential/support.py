"""Runs `labcheck eval`, whose path is the script's argument, and compares values."""

from __future__ import annotations

import json
import math
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass
class Refusal:
    """labcheck's error, in place of a value."""

    message: str


def plain(value: Any) -> Any:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return value


def evaluate(formula: str, given: dict[str, Any]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "given.json")
        path.write_text(json.dumps(plain(given)), encoding="utf-8")
        command = [sys.argv[1], "eval", formula, "--given", str(path)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode == 2:
        return Refusal(done.stderr)
    done.check_returncode()
    return json.loads(done.stdout)


def agree(got: Any, expected: Any) -> bool:
    """Whether two plain values have one shape, and numbers within 1e-9."""
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and all(map(agree, got, expected))
    if type(got) in (int, float) and type(expected) in (int, float):
        return math.isclose(got, expected, rel_tol=1e-9, abs_tol=1e-12)
    return type(got) is type(expected) and bool(got == expected)


def check(formula: str, given: dict[str, Any], expected: Any) -> None:
    got, expected = evaluate(formula, given), plain(expected)
    if not agree(got, expected):
        shown = f"given {plain(given)}"[:2000]
        sys.exit(f"{formula}\n{shown}\ngot      {got}\nexpected {expected}"[:9000])
