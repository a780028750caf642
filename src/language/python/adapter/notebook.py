"""Runs a notebook's cells in IPython, so that they mean what they mean in Jupyter."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from importlib import import_module
from pathlib import Path

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from .caught import watched
from .imports import nothing
from .statements import split

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Iterator
    from typing import Any

    from .statements import Loader

# Magics that install packages or start other programs. They do nothing, as shell lines do.
INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
PROGRAMS = ("script", "bash", "sh", "cmd", "perl", "ruby", "python", "python2", "python3", "pypy")
# Shell lines that make or change a file, on which a later statement may depend.
WRITES_FILES = r"\b(7z|cp|curl|gdown|git|gunzip|gzip|kaggle|mv|sed|tar|unzip|wget|python\S* \S+\.py)\b| >"


def contents(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read()


class Shell(InteractiveShell):  # type: ignore[misc, unused-ignore]
    loader: Loader
    # The lab's file, and the number and text of the cell that is running.
    cell: tuple[str, int, str]
    # Errors are sent to labcheck, so IPython need not spend time on showing them.
    enable_gui = showtraceback = showsyntaxerror = showindentationerror = nothing  # type: ignore[assignment, unused-ignore]

    @classmethod
    def only(cls) -> Shell:
        """The one shell, which a warm interpreter makes before it forks."""
        config = Config()
        config.HistoryManager.enabled = False
        config.DisplayFormatter.active_types = ["text/plain"]
        shell: Shell = cls.instance(config=config)
        return shell

    @classmethod
    def start(cls, loader: Loader) -> Shell:
        shell = cls.only()
        shell.loader = loader
        shell.home_dir = shell.starting_dir = os.getcwd()  # type: ignore[misc, unused-ignore]
        shell.user_ns["_dh"][:] = [Path.cwd()]
        loader.namespaces.append(shell.user_ns)
        loader.to_python = shell.transform_cell
        for kind, names in (("line", INSTALLERS), ("cell", PROGRAMS)):
            for name in names:
                shell.register_magic_function(nothing, kind, name)
        return shell

    def system(self, line: str) -> None:  # type: ignore[override, unused-ignore]
        is_harmless = line.strip() in self.loader.starters_shell_lines or re.search(
            r"\b(pip3?|conda|apt)\b", line
        )
        if re.search(WRITES_FILES, line) and not is_harmless:
            self.loader.has_skipped_shell_line = True

    def getoutput(self, *arguments: Any, **options: Any) -> SList:
        self.loader.caught.note(PermissionError("shell lines do nothing here"))
        return SList()

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Whatever the notebook asks for, figures are drawn off screen."""
        return None, "inline"

    def run_notebook(self, program: dict[str, Any]) -> None:
        file = program["file"]
        path = self.loader.folder + file
        handed_in = contents(path)
        for number, text in program["cells"]:
            if text and (code := program["before_each_cell"]):
                exec(code, self.user_ns)
            with self.figures_of(number, is_wanted=number in program["drawn_cells"]):
                self.run_own_cell(file, number, text)
                self.loader.pause(f"cell {number}")
            # A cell may have written a module.
            sys.path_importer_cache.pop(self.loader.folder, None)
        if not file.endswith(".py"):
            return
        # A cell may have written the lab's file, as `%%writefile` does. If so, run that file too.
        if contents(path) not in (None, handed_in) and (syntax_error := self.loader.run_script(file)):
            key = self.loader.begin("import *", (file, 1, None))
            self.loader.start_losses().skipped("import *", str(key))
            self.loader.channel.send({"id": "skipped", "key": key, **syntax_error})

    def run_own_cell(self, file: str, number: int, text: str) -> None:
        # IPython would run a timed cell as one statement.
        text = re.sub(r"\A(\s*)%%(time|prun)\b", r"\1#", text)
        self.cell = file, number, text
        if text and (key := self.loader.begin(text, (file, 1, number))):
            error = InteractiveShell.run_cell(self, text, store_history=True).error_before_exec
            if error is not None:
                self.name_cell(str(getattr(error, "filename", "")), text)
                self.loader.end(text, key, error)

    @contextlib.contextmanager
    def figures_of(self, cell: int, is_wanted: bool) -> Iterator[None]:
        """Closes a cell's figures after it, as Jupyter does, and sends those that are wanted."""
        figures: Any = None
        if is_wanted:
            with contextlib.suppress(ImportError):
                figures = import_module(".figures", __package__)
                figures.pictures = []
        yield
        if figures:
            # A figure that cannot be drawn leaves the marker with the code and the saved pictures.
            with contextlib.suppress(Exception):
                figures.show()
            self.loader.channel.send({"id": "pictures", "cell": cell, "png": figures.pictures})
            figures.pictures = None
        getattr(sys.modules.get("matplotlib.pyplot"), "close", nothing)("all")

    def name_cell(self, name: str, code: str) -> None:
        """Maps IPython's name for a cell to its place, counting the blank and magic lines that it drops."""
        file, number, text = self.cell
        self.loader.cells[name] = file, number, text[: max(text.rfind(code.strip()), 0)].count("\n")

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        self.name_cell(cell_name, result.info.raw_cell)
        # IPython has dropped the blank lines above the code.
        statements = list(split(watched(nodelist, re.sub(r"\A\s*\n", "", result.info.raw_cell))))
        for statement in statements:
            place = self.loader.place_of(cell_name, statement.lineno)
            if not place or not (key := self.loader.begin(statement, place)):
                continue
            own = ExecutionResult(result.info)
            shown = interactivity if statement is statements[-1] else "none"
            await super().run_ast_nodes([statement], cell_name, shown, compiler, own)
            self.loader.end(
                statement, key, own.error_before_exec if own.error_in_exec is None else own.error_in_exec
            )
        return False
