"""A result as JSON, with a `$type` for what JSON lacks. docs/protocol.md lists the types."""

from __future__ import annotations

from itertools import chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SCALARS = frozenset({type(None), bool, float, str})
# Python refuses to write a very long number in decimal.
LARGEST_DECIMAL = 1 << 4000
# A value nested deeper than this is cyclic, or is nothing that a lab asks for.
MAX_DEPTH = 50
# A list that holds itself twice has levels that double without end.
MAX_LEVEL = 100_000
# How to convert each other type that has been met.
READERS: dict[type, Callable[[Any, int], Any]] = {}


def encode(value: object) -> Any:
    try:
        return plain(value, 0)
    except Exception:  # Reading a student's object runs the student's code.
        return typed("opaque", type(value).__name__)


def is_json_already(value: object) -> bool:
    """Looks at a whole level of the value at a time, which is several times as fast as converting it."""
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        kinds = set(map(type, level))
        if kinds <= SCALARS:
            return True
        if not kinds - SCALARS <= {int, list, tuple, dict}:
            return False
        of: dict[type, list[Any]] = {
            kind: [item for item in level if type(item) is kind] for kind in kinds - SCALARS
        }
        keys = set(chain.from_iterable(of.get(dict, ())))
        is_huge = max(map(abs, of.pop(int, [0]))) >= LARGEST_DECIMAL
        if is_huge or "$type" in keys or not set(map(type, keys)) <= {str}:
            return False
        insides = [*of.get(list, ()), *of.get(tuple, ()), *map(dict.values, of.get(dict, ()))]
        if sum(map(len, insides)) > MAX_LEVEL:
            return False
        level = list(chain.from_iterable(insides))
    return False


def typed(kind: str, value: object) -> dict[str, Any]:
    return {"$type": kind, "value": value}


def plain(value: Any, depth: int) -> Any:
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is int:
        return value if abs(value) < LARGEST_DECIMAL else typed("hex", f"{value:x}")
    if depth > MAX_DEPTH:
        raise RecursionError
    if kind is list or kind is tuple:
        return each(value, depth)
    if kind is dict:
        items = each(value.values(), depth)
        if "$type" not in value and all(type(key) is str for key in value):
            return dict(zip(value, items))
        return typed("dict", list(zip(each(value, depth), items)))
    if kind not in READERS:
        from .objects import reader

        READERS[kind] = reader(kind)
    return READERS[kind](value, depth + 1)


def each(items: Any, depth: int) -> list[Any]:
    return [
        item
        if type(item) in SCALARS or (type(item) is int and abs(item) < LARGEST_DECIMAL)
        else plain(item, depth + 1)
        for item in items
    ]
