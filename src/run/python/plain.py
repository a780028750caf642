"""Turns NumPy, pandas and other values that JSON has no form for into ones that it has."""

from collections import deque
from collections.abc import KeysView, Mapping, ValuesView

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def labelled(labels: "Any", values: "list[Any]") -> object:
    """A pandas axis with names may stand for a dict or for a list, so it is marked as both."""
    names = list(labels)
    if names and all(isinstance(name, str) for name in names) and len(set(names)) == len(names):
        return {"$labelled": True, **dict(zip(names, values))}
    return values


def plain(value: "Any") -> object:
    if hasattr(value, "itertuples"):
        columns = list(value.columns)
        return labelled(value.index, [labelled(columns, list(row)) for row in value.itertuples(False, None)])
    if hasattr(value, "iloc"):
        return labelled(value.index, value.tolist())
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
        return listed
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset, range, deque, KeysView, ValuesView)):
        return list(value)
    if hasattr(value, "__float__") and not isinstance(value, complex):
        return float(value)
    return f"<{type(value).__name__} object>"
