"""What is known of a program's variables from its statements, and how one takes a student's value."""

from __future__ import annotations

import ast
import datetime
import sys
from importlib import import_module

from .losses import changed_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The methods that change a list, a dict, a set or an array.
CHANGERS = {
    "add",
    "append",
    "clear",
    "extend",
    "fill",
    "insert",
    "pop",
    "remove",
    "reverse",
    "sort",
    "update",
}


def changes(statement: ast.AST, name: str) -> bool:
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef, ast.Lambda)):
        return getattr(statement, "name", "") == name
    if isinstance(statement, ast.comprehension):
        return False
    if isinstance(statement, ast.Name):
        return statement.id == name and not isinstance(statement.ctx, ast.Load)
    if changed_name(statement) == name:
        call = statement.value if isinstance(statement, ast.Expr) else None
        if not isinstance(call, ast.Call) or getattr(call.func, "attr", "") in CHANGERS:
            return True
        return any(option.arg == "inplace" for option in call.keywords)
    return any(changes(inner, name) for inner in ast.iter_child_nodes(statement))


def is_stub(statement: ast.AST) -> bool:
    """Whether it defines a function that has only blanks in it, or raises NotImplementedError."""

    def is_blank(inner: ast.stmt) -> bool:
        value = getattr(inner, "value", None)
        if isinstance(inner, ast.Assign):
            return getattr(value, "value", None) is ...
        return isinstance(inner, ast.Pass) or (
            isinstance(inner, ast.Expr) and isinstance(value, ast.Constant)
        )

    if not isinstance(statement, ast.FunctionDef):
        return False
    *before, last = statement.body
    returned = last.value if isinstance(last, ast.Return) else None
    gives_blank = getattr(returned, "value", None) is ... or (
        isinstance(returned, ast.Name) and any(changes(inner, returned.id) for inner in before)
    )
    refuses = isinstance(last, ast.Raise) and "NotImplementedError" in ast.dump(last)
    return all(map(is_blank, before)) and (is_blank(last) or gives_blank or refuses)


def decode(data: Any) -> Any:
    """The reverse of `values.encode`. A type that it does not know raises, so nothing follows from that value."""
    if isinstance(data, list):
        return [decode(item) for item in data]
    if not isinstance(data, dict):
        return data
    if "$type" not in data:
        return {key: decode(item) for key, item in data.items()}
    kind, value = data["$type"], decode(data["value"])
    if kind in ("table", "series"):
        return decode_table(kind, value, decode(data["index"]))
    readers: dict[str, Any] = {
        "float": float,
        "hex": lambda digits: int(digits, 16),
        "complex": lambda parts: complex(*parts),
        "set": lambda members: set(map(hashable, members)),
        "dict": lambda pairs: {hashable(key): item for key, item in pairs},
        "datetime": lambda text: datetime.datetime.fromisoformat(text.replace("Z", "+00:00")),
        "time": datetime.time.fromisoformat,
        "duration": lambda nanoseconds: datetime.timedelta(microseconds=nanoseconds / 1000),
        "interval": lambda parts: sys.modules["pandas"].Interval(*parts),
        "period": lambda ends: period(*ends),
    }
    return readers[kind](value)


def hashable(value: Any) -> Any:
    return tuple(map(hashable, value)) if isinstance(value, list) else value


def period(start: datetime.datetime, end: datetime.datetime) -> Any:
    periods = (sys.modules["pandas"].Period(start, unit) for unit in ("D", "W", "M", "Q", "Y", "h", "min"))
    return next(own for own in periods if (own.start_time, (own + 1).start_time) == (start, end))


def decode_table(kind: str, columns: list[Any], levels: list[Any]) -> Any:
    pandas = import_module("pandas")

    table = pandas.DataFrame({hashable(name): cells for name, cells in columns})
    indexes = [pandas.Index(cells, name=hashable(name)) for name, cells in levels]
    if indexes:
        table.index = pandas.MultiIndex.from_arrays(indexes) if len(indexes) > 1 else indexes[0]
    return table.iloc[:, 0].rename(hashable(columns[0][0])) if kind == "series" else table


def shaped_like(value: Any, own: Any) -> Any:
    """A student's value in the form of the solution's own, which the rest of the solution relies on."""
    library = type(own).__module__.partition(".")[0]
    is_table = type(value).__module__.startswith("pandas")
    if library == "pandas" and hasattr(own, "index"):
        return table_like(value, own, is_table)
    if library == "numpy":
        return sys.modules["numpy"].array(value)[()]
    if library == "polars":
        return type(own)(value.to_dict("list") if getattr(value, "ndim", 1) == 2 else list(value))
    if library == "datascience":
        return type(own).from_df(value)
    if isinstance(own, (list, tuple, set)):
        return type(own)(value.to_numpy().tolist() if is_table else value)
    return value.to_dict() if is_table and isinstance(own, dict) else value


def table_like(value: Any, own: Any, is_table: bool) -> Any:
    if not is_table:
        index = own.index if isinstance(value, list) and len(value) == len(own) else None
        value = type(own)(value, index, **({"columns": own.columns} if own.ndim == 2 else {}))
    labels = [name for name in own.index.names if name is not None]
    if value.ndim == 2 and labels and set(labels) <= set(value.columns):
        value = value.set_index(labels)
    elif own.ndim == 2 and set(value.index.names) & set(own.columns):
        value = value.reset_index()
    if value.index.nlevels == own.index.nlevels:
        value = value.rename_axis(own.index.names)
    if own.ndim == 1:
        return (value.squeeze(axis=1) if value.ndim == 2 else value).rename(own.name)
    value = value.to_frame(own.columns[0]) if value.ndim == 1 else value
    return value[own.columns] if set(value.columns) == set(own.columns) else value
