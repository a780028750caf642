"""Finds the labcheck program."""

from __future__ import annotations

import shutil
from importlib import metadata
from pathlib import Path


class LabcheckError(RuntimeError):
    """labcheck could not do its job; the message says why."""


def program() -> Path:
    """The program that was installed with this package, or else the one on PATH.

    A notebook's kernel often runs without its environment's scripts on PATH.
    """
    try:
        installed = metadata.files("labcheck") or []
    except metadata.PackageNotFoundError:
        installed = []
    for file in installed:
        if file.name in ("labcheck", "labcheck.exe") and Path(file.locate()).is_file():
            return Path(file.locate()).resolve()
    if found := shutil.which("labcheck"):
        return Path(found)
    raise LabcheckError("the labcheck program was not found; install the labcheck wheel again")
