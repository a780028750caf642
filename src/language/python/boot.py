"""Starts the adapter, whose modules come in environment variables so that nothing has to be installed."""

import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("this is Python " + sys.version.split()[0] + ", and labs need 3.9 or later")
del sys.path[0]  # The student's folder, whose files must not replace what the adapter imports.
PRELOADED = set(sys.modules)

import os
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE, PREFIX = "_labcheck", "LABCHECK_ADAPTER_"
SOURCES = {
    PACKAGE + "." + name[len(PREFIX) :].lower(): os.environ.pop(name)
    for name in list(os.environ)
    if name.startswith(PREFIX)
}


class Importer:
    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name != PACKAGE and name not in SOURCES:
            return None
        return ModuleSpec(name, self, is_package=name == PACKAGE)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(SOURCES.get(module.__name__, ""), f"<{module.__name__}>", "exec"), vars(module))


sys.meta_path.append(Importer())
__import__(PACKAGE + "." + sys.argv[1], fromlist=["serve"]).serve(PRELOADED)
