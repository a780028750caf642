"""Lets the student's files be imported under any name, without replacing a module that a library needs.

A file `signal.py` is what the student's own `import signal` gets, and pandas still gets Python's. So the
outcome is the same whether or not pandas was imported before the student's code arrived.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import PathFinder
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .caught import Caught

# The package under which a student's file is loaded when a library has its name.
OWN = "_own"


def nothing(*arguments: object, **options: object) -> None:
    pass


class Grader:
    __init__ = check = check_all = export = to_pdf = run_plugin = add_plugin_files = nothing


class Imports:
    def __init__(self, folder: str, preloaded: set[str], in_notebook: bool, caught: Caught) -> None:
        self.folder, self.libraries, self.caught = folder, list(sys.path), caught
        # A student's file never shadows these. In Jupyter it cannot shadow the standard library either.
        self.reserved = {*preloaded, *sys.builtin_module_names}
        if in_notebook:
            self.reserved.update(getattr(sys, "stdlib_module_names", ()))
        sys.path += [folder, ""] if in_notebook else [folder]
        sys.modules[OWN] = ModuleType(OWN)
        sys.modules[OWN].__path__ = [folder]
        # A notebook may check itself with labcheck or Otter, which must not start grading it again.
        for name, members in (("labcheck", {"check": nothing}), ("otter", {"Notebook": Grader})):
            sys.modules[name] = ModuleType(name)
            vars(sys.modules[name]).update(members)
        self.real = builtins.__import__
        builtins.__import__ = self.load

    def full_name(self, name: str) -> str:
        """The name under which the student's import of `name` is loaded."""
        top = name.partition(".")[0]
        if top in self.reserved or not self.is_own(top) or not PathFinder.find_spec(top, self.libraries):
            return name
        return f"{OWN}.{name}"

    def is_own(self, top: str) -> bool:
        return any(os.path.isfile(self.folder + top + end) for end in (".py", os.sep + "__init__.py"))

    def load(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        importer = globals or {}
        is_students = importer.get("__name__") == "__main__" or str(importer.get("__file__")).startswith(
            self.folder
        )
        if level or not is_students:
            return self.real(name, globals, locals, fromlist, level)
        try:
            full_name = self.full_name(name)
            module = self.real(full_name, globals, locals, fromlist, 0)
        except ImportError as error:
            self.caught.note(error)
            raise
        if full_name == name or fromlist:
            return module
        return sys.modules[f"{OWN}.{name.partition('.')[0]}"]
