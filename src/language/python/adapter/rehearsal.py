"""Uses each library that a warm interpreter has imported, since a first use loads much more of it."""

from __future__ import annotations

import contextlib
import io
import sys
from importlib import import_module


def numpy() -> None:
    import_module("numpy.random")


def pandas() -> None:
    table = sys.modules["pandas"].read_csv(io.StringIO("a,b\nx,1\n"))
    repr(table.merge(table).groupby("a").mean())


def pyplot() -> None:
    module = sys.modules["matplotlib.pyplot"]
    module.plot([0, 1])
    module.savefig(io.BytesIO(), format="png")
    module.close("all")


def sklearn() -> None:
    sys.modules["sklearn.utils.parallel"]._get_threadpool_controller()


def notebook() -> None:
    sys.modules["_labcheck.notebook"].Shell.only()


def rehearse() -> None:
    steps = {"numpy": numpy, "pandas": pandas, "matplotlib.pyplot": pyplot, "sklearn": sklearn}
    for module, step in {**steps, "_labcheck.notebook": notebook}.items():
        if module in sys.modules:
            # Another version of a library may not take this, and is then only slower.
            with contextlib.suppress(Exception):
                step()
