"""Runs the student's code one top-level statement at a time, and goes on past those that fail."""

from __future__ import annotations
import __future__

import ast
import builtins
import sys
from types import ModuleType

from . import caught

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from .channel import Channel
    from .imports import Imports
    from .losses import Losses

# The errors that come from a file's being absent, empty or other than it should be.
ABOUT_DATA = (LookupError, ValueError, AssertionError, StopIteration, EOFError)


def split(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """`import a, b` counts as two statements, so that a missing `a` does not cost `b`."""
    for statement in statements:
        if isinstance(statement, ast.Import) and len(statement.names) > 1:
            for number, alias in enumerate(statement.names):
                single = ast.copy_location(ast.Import([alias]), statement)
                single.col_offset += number
                yield single
        else:
            yield statement


class Loader:
    imports: Imports

    def __init__(
        self, channel: Channel, folder: str, program: dict[str, Any], pause: Callable[[str], None]
    ) -> None:
        """`pause` answers the calls that belong at a place, if there are any."""
        self.channel, self.folder, self.pause = channel, folder, pause
        # The keys of the statements that stopped an earlier process.
        self.skip: list[str] = program["skip"]
        self.starters_imports: list[str] = program["imports"]
        self.starters_shell_lines: list[str] = program["shell_lines"]
        # Turns a notebook's magics into Python.
        self.to_python: Callable[[str], str] = str
        # Whether a shell line that makes files has done nothing, which may explain any later error.
        self.has_skipped_shell_line = False
        # Each statement that ran to its end, with its key.
        self.history: list[tuple[str, ast.stmt]] = []
        self.caught = vars(builtins)[caught.NAME] = caught.Caught()
        self.namespaces: list[dict[str, Any]] = []
        # Most programs skip no statement, so what explains one is imported and set up only when needed.
        self.losses: Losses | None = None
        # By the file name that IPython gives a cell: the lab's file, the cell, and the lines above its code.
        self.cells: dict[str, tuple[str, int, int]] = {}

    def start_losses(self) -> Losses:
        if self.losses is None:
            from .losses import Losses

            self.losses = Losses(lambda name: any(name in namespace for namespace in self.namespaces))
            for _, code in self.history:
                self.losses.ran(code)
        return self.losses

    def find(self, name: str) -> Any:
        return next((namespace[name] for namespace in self.namespaces if name in namespace), None)

    def place_of(self, file: str, line: int) -> tuple[str, int, int | None] | None:
        if file in self.cells:
            name, cell, lines_above = self.cells[file]
            return name, lines_above + line, cell
        return (file[len(self.folder) :], line, None) if file.startswith(self.folder) else None

    def begin(self, code: ast.stmt | str, place: tuple[str, int, int | None]) -> str | None:
        """Announces a statement, and returns its key, or None if it is to be skipped."""
        file, line, cell = place
        key = f"{cell}:{line}:{getattr(code, 'col_offset', 'cell')}"
        if key in self.skip:
            self.start_losses().skipped(code, key)
            return None
        self.caught.errors.clear()
        self.channel.send({"id": "statement", "key": key, "frames": [(file, line, "", cell)]})
        return key

    def end(self, code: ast.stmt | str, key: str, error: BaseException | None) -> None:
        if error is not None:
            follows = self.start_losses().failed(code, key, error)
            self.channel.send({"id": "skipped", "key": key, "follows": follows, **self.describe(error)})
            return
        if self.losses:
            self.losses.ran(code)
        if not isinstance(code, str):
            self.history.append((key, code))
        if self.caught.errors:
            self.start_losses().caught(code, key)
            first = self.describe(self.caught.errors[0])
            self.channel.send({"id": "skipped", "key": key, "caught": True, **first})
        self.pause(key)

    def caught_need(self) -> object:
        """What the running statement or call lacked, going by the first error that it caught."""
        return self.describe(self.caught.errors[0])["need"] if self.caught.errors else None

    def describe(self, error: BaseException) -> dict[str, Any]:
        from .errors import describe, need

        reply = describe(error, self)
        caught_needs = (need(earlier, self) for earlier in self.caught.errors)
        lacked = reply["need"] or next(caught_needs, None)
        if self.has_skipped_shell_line and lacked and lacked[0] == "file":
            lacked = "shell", lacked[1]
        elif self.has_skipped_shell_line and not lacked and isinstance(error, ABOUT_DATA):
            lacked = "shell", ""
        return {**reply, "need": lacked}

    def run_script(self, file: str) -> dict[str, Any] | None:
        """Runs a file as an import would. Returns the error if it does not parse."""
        path = self.folder + file
        try:
            with open(path, encoding="utf-8") as source:
                text = source.read()
            statements = caught.watched(ast.parse(text, path).body, text)
        except Exception as error:
            return self.describe(error)
        module = ModuleType(self.imports.full_name(file.removesuffix(".py")))
        module.__file__ = path
        sys.modules.setdefault(module.__name__, module)
        self.namespaces.append(vars(module))
        # A script that was exported from a notebook may still call this.
        vars(builtins).setdefault("display", print)
        flags = 0
        for statement in split(statements):
            if not (key := self.begin(statement, (file, statement.lineno, None))):
                continue
            try:
                code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                flags |= code.co_flags & __future__.annotations.compiler_flag
                exec(code, vars(module))
            except BaseException as error:
                self.end(statement, key, error)
            else:
                self.end(statement, key, None)
        return None
