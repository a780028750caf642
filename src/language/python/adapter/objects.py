"""Values of the standard library, NumPy, pandas and other table libraries, as JSON."""

from __future__ import annotations

import datetime
import math
import sys
from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from decimal import Decimal
from fractions import Fraction

from .values import each, plain, typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

NAN = float("nan")
# More items than labcheck takes in one result.
MAX_ITEMS = 20_000_000


def reader(kind: type) -> Callable[[Any, int], Any]:
    numpy = sys.modules.get("numpy")
    if numpy and kind in (numpy.float64, numpy.int64, numpy.bool_, numpy.str_):
        python_type = type(kind().item())
        return lambda value, _: python_type(value)
    libraries = [base.__module__.partition(".")[0] for base in kind.__mro__]
    readers = [read for library, read in LIBRARIES.items() if library in libraries]

    def convert(value: Any, depth: int) -> Any:
        for read in readers:
            if (converted := read(value, depth)) is not NotImplemented:
                return converted
        return standard(value, depth)

    return convert


def standard(value: Any, depth: int) -> Any:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return plain(int.__index__(value), depth)
    if isinstance(value, Mapping):
        return plain(dict(value), depth)
    if isinstance(value, (set, frozenset)):
        return typed("set", each(value, depth))
    if (
        isinstance(value, (list, tuple, range, deque, KeysView, ValuesView, ItemsView))
        and len(value) < MAX_ITEMS
    ):
        return each(value, depth)
    if isinstance(value, datetime.datetime) and value.utcoffset() is not None:
        value = value.astimezone(datetime.timezone.utc)
    if isinstance(value, datetime.date):
        return typed("datetime", value.isoformat())
    if isinstance(value, datetime.time):
        return typed("time", value.isoformat())
    if isinstance(value, datetime.timedelta):
        microseconds = (value.days * 86_400 + value.seconds) * 10**6 + value.microseconds
        return typed("duration", microseconds * 1000 + getattr(value, "nanoseconds", 0))
    if isinstance(value, complex):
        return typed("complex", [value.real, value.imag])
    if isinstance(value, (bytes, bytearray)):
        return typed("bytes", value.hex())
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
        return plain(listed, depth)
    if hasattr(value, "__float__"):
        # A Fraction or a Decimal may be a whole number that no float holds.
        is_whole = isinstance(value, (Fraction, Decimal)) and math.isfinite(value) and value == int(value)
        return plain(int(value), depth) if is_whole else float(value)
    return typed("opaque", type(value).__name__)


def table(kind: str, index: Any, columns: Any, depth: int) -> dict[str, Any]:
    """`index` and `columns` hold pairs of a name and a sequence of cells."""
    labels, cells = (
        [[plain(name, depth), plain(own, depth)] for name, own in part] for part in (index, columns)
    )
    return {**typed(kind, cells), "index": labels}


def from_numpy(value: Any, depth: int) -> Any:
    numpy = sys.modules["numpy"]
    if not isinstance(value, (numpy.ndarray, numpy.generic)):
        return NotImplemented
    if value.size > MAX_ITEMS:
        return typed("opaque", "very large array")
    if value.dtype.kind in "fiubU" and value.dtype.char != "g":
        return value.tolist()
    if value.dtype.kind not in "Mm":
        return (
            plain(value.tolist(), depth)
            if value.dtype.char not in "gG"
            else from_numpy(narrowed(value), depth)
        )
    if value.ndim > 1:
        return each(value, depth)
    if value.dtype.kind == "M":
        unit = "ns" if numpy.datetime_data(value.dtype)[0] in ("ns", "ps", "fs", "as") else "us"
        texts = numpy.datetime_as_string(numpy.ravel(value), unit).tolist()
        items = [NAN if text == "NaT" else typed("datetime", text) for text in texts]
    else:
        spans = numpy.ravel(value).astype("timedelta64[ns]").tolist()
        items = [NAN if span is None else typed("duration", span) for span in spans]
    return items if value.ndim else items[0]


def narrowed(extended: Any) -> Any:
    """Narrows NumPy's extended precision, for which Python has no type."""
    return extended.astype(complex if extended.dtype.kind == "c" else float)


def from_pandas(value: Any, depth: int) -> Any:
    pandas = sys.modules["pandas"]
    if value is pandas.NA or value is pandas.NaT:
        return NAN
    if isinstance(value, pandas.Period):
        return typed("period", each([value.start_time, (value + 1).start_time], depth))
    if isinstance(value, pandas.Interval):
        return typed("interval", each([value.left, value.right, value.closed], depth))
    if not isinstance(value, (pandas.DataFrame, pandas.Series)):
        return NotImplemented

    def cells(column: Any) -> Any:
        is_numpy = isinstance(column.dtype, sys.modules["numpy"].dtype)
        return column.to_numpy() if is_numpy else list(column)

    index = [
        (name, cells(value.index.get_level_values(level))) for level, name in enumerate(value.index.names)
    ]
    if isinstance(value, pandas.Series):
        return table("series", index, [(value.name, cells(value))], depth)
    return table("table", index, [(name, cells(column)) for name, column in value.items()], depth)


def from_polars(value: Any, depth: int) -> Any:
    polars = sys.modules["polars"]
    if isinstance(value, polars.DataFrame):
        return table("table", [], value.to_dict(as_series=False).items(), depth)
    if isinstance(value, polars.Series):
        return table("series", [], [(value.name, value.to_list())], depth)
    return NotImplemented


def from_arrow(value: Any, depth: int) -> Any:
    if hasattr(value, "to_pydict"):
        return table("table", [], value.to_pydict().items(), depth)
    read = getattr(value, "to_pylist", None) or getattr(value, "as_py", None)
    return plain(read(), depth) if read else NotImplemented


def from_datascience(value: Any, depth: int) -> Any:
    return (
        table("table", [], zip(value.labels, value.columns), depth)
        if hasattr(value, "labels")
        else NotImplemented
    )


LIBRARIES = {
    "numpy": from_numpy,
    "pandas": from_pandas,
    "polars": from_polars,
    "pyarrow": from_arrow,
    "datascience": from_datascience,
}
