"""Check your work from a notebook: ``import labcheck; labcheck.check()``.

All grading is done by the ``labcheck`` program that was installed with this package.
"""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._checker import ask
from ._program import LabcheckError, program

__all__ = ["LabcheckError", "Report", "check", "program"]


@dataclass(frozen=True, repr=False)
class Report:
    """A graded submission. A notebook shows it as a page, and ``print`` as text."""

    data: dict[str, Any]
    """What ``labcheck check --format json`` prints."""
    text: str
    html: str
    passed: bool
    """Whether every part is correct or awaits a marker."""

    @property
    def score(self) -> float | None:
        """The points earned so far, or None while labcheck has failed to grade a part."""
        return None if self.data["ungraded"] else float(self.data["score"])

    @property
    def max_score(self) -> float:
        """The points on offer."""
        return float(self.data["max_score"])

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self.html


def check(
    folder: str | os.PathLike[str] | Mapping[str, Any] = ".",
    *,
    answers: Mapping[str, Any] | None = None,
    only: str | Iterable[str] = (),
    pack: str | None = None,
    student: str | None = None,
    course: str | os.PathLike[str] | None = None,
) -> Report:
    """Grade the files in ``folder``, running a lab with this notebook's Python.

    A name that is no folder is a question: ``check("by_station")`` checks that part on the
    variables as they are now, without running the saved notebook.

    ``answers`` is graded in place of a folder, and may be given in its place. It has the
    shape of ``answers.toml``, such as ``{"G15.01": {"mean": 1, "scale": "3/2"}}``, and the
    report covers only the exercises in it. The other arguments are the options of
    ``labcheck check``. Raises LabcheckError when labcheck can make no report.
    """
    ids = [only] if isinstance(only, str) else list(only)
    is_live = isinstance(folder, str) and _names_a_part(folder) and answers is None
    if isinstance(folder, str) and is_live:
        ids, folder = [*ids, folder], "."
    with tempfile.TemporaryDirectory(prefix="labcheck-") as scratch:
        if isinstance(folder, Mapping):
            answers = folder
            folder = "."
        if answers is not None:
            if folder != ".":
                raise TypeError("give check() a folder or answers, not both")
            folder = _save(answers, Path(scratch, "submission"))
            ids = ids or [key for key, value in answers.items() if isinstance(value, Mapping)]
        python = os.environ.get("LABCHECK_PYTHON") or sys.executable
        options = [("python", python), ("pack", pack), ("student", student), ("course", course)]
        options += [("only", each) for each in ids]
        flags = [f"--{flag}={value}" for flag, value in options if value is not None]
        request = {
            "arguments": [*flags, "--", os.fspath(folder)],
            "is_live": is_live,
            "last_cell": _last_cell(),
        }
        answer = ask(request, sys._getframe(1).f_globals)
    if "error" in answer:
        raise LabcheckError(answer["error"])
    return Report(**answer)


def _names_a_part(name: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]+", name)) and not os.path.isdir(name)


def _last_cell() -> str | None:
    """The last cell that was run before the checks; None outside a notebook."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    cells = shell.history_manager.input_hist_raw if shell else []
    earlier = (
        cell
        for cell in reversed(cells)
        if not re.fullmatch(r"(import labcheck\W*)?[\w.]*check\(.*\)\s*", cell)
    )
    return next(earlier, None)


def _save(answers: Mapping[str, Any], folder: Path) -> Path:
    folder.mkdir()
    text = json.dumps(answers, default=_plain)
    (folder / "answers.json").write_text(text, encoding="utf-8")
    return folder


def _plain(value: Any) -> Any:
    """A NumPy or pandas value as Python's own; a Fraction or a Decimal as one would type it."""
    if isinstance(value, Mapping):
        return dict(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)
