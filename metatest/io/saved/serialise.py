"""Results to and from JSON values, led by the type hints of their dataclasses."""

from __future__ import annotations

import dataclasses
import math
import types
import typing
from typing import Any

import numpy as np

# Marks a field that result.json holds but that `--json` leaves out, for its size.
BULK = {"bulk": True}


def encode(value: Any, bulk: bool = True) -> Any:
    """A table becomes a list of rows, and its column types go under "dtypes" beside it."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if bulk or not field.metadata.get("bulk")]
        items = {name: getattr(value, name) for name in names}
        dtypes = {name: _dtypes(item) for name, item in items.items() if hasattr(item, "columns")}
        return encode(items, bulk) | ({"dtypes": dtypes} if dtypes else {})
    if hasattr(value, "columns"):
        columns = [_finite(value[name].tolist()) for name in value.columns]
        names = list(value.columns)
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, dict):
        return {str(key): encode(item, bulk) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [item if isinstance(item, str) else encode(item, bulk) for item in value]
    return _finite([value.item() if isinstance(value, np.generic) else value])[0]


def _finite(values: list[Any]) -> list[Any]:
    return [None if isinstance(value, float) and not math.isfinite(value) else value for value in values]


def _dtypes(table: Any) -> dict[str, str]:
    kinds = {"i": "int64", "u": "int64", "f": "float64", "b": "bool"}
    return {name: kinds.get(dtype.kind, "text") for name, dtype in table.dtypes.items()}


def decode(kind: Any, value: Any) -> Any:
    """The inverse of `encode`, given the type that was encoded."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if value is None:
        return None
    if origin in (typing.Union, types.UnionType):
        return decode(arguments[0], value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        import pandas as pd

        hints, dtypes = typing.get_type_hints(kind, localns={"pd": pd}), value.get("dtypes", {})
        names = [field.name for field in dataclasses.fields(kind) if field.name in value]
        return kind(**{n: _table(value[n], dtypes[n]) if n in dtypes else decode(hints[n], value[n]) for n in names})
    if origin is dict:
        return {key: decode(arguments[1], item) for key, item in value.items()}
    if origin is list:
        return [decode(arguments[0], item) for item in value]
    if origin is tuple:
        return tuple(value)
    return np.array(value) if np.ndarray in (kind, origin) else value


def _table(rows: list[dict[str, Any]], dtypes: dict[str, str]) -> Any:
    import pandas as pd

    table = pd.DataFrame(rows, columns=list(dtypes))
    return table.astype({name: kind for name, kind in dtypes.items() if kind in ("int64", "float64", "bool")})
