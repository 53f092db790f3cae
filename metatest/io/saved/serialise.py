"""Dataclasses to and from JSON values, through cattrs. What is ours is the form of tables and arrays."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_origin

import numpy as np

from metatest.model.arrays import Frame

if TYPE_CHECKING:
    import cattrs

T = TypeVar("T")

# Marks a field that result.json holds but that `--json` leaves out, for its size.
BULK = {"bulk": True}
_COLUMN_TYPES = {"i": "int64", "u": "int64", "f": "float64", "b": "bool"}


def encode(value: Any, bulk: bool = True) -> dict[str, Any]:
    """A table becomes a list of rows, and its column types go under "dtypes" beside it."""
    return dict(_converter(bulk).unstructure(value))


def decode(kind: type[T], values: dict[str, Any]) -> T:
    """The inverse of `encode`, for values whose tables `with_tables` has restored."""
    return _converter(True).structure(values, kind)


def with_tables(values: dict[str, Any]) -> dict[str, Any]:
    """An `object_hook` for `json.loads`."""
    import pandas as pd

    if isinstance(values.get("dtypes"), dict):
        for name, dtypes in values.pop("dtypes").items():
            typed = {column: kind for column, kind in dtypes.items() if kind in _COLUMN_TYPES.values()}
            values[name] = pd.DataFrame(values[name], columns=list(dtypes)).astype(typed)
    return values


@cache
def _converter(bulk: bool) -> cattrs.Converter:
    import cattrs
    import pandas as pd
    from cattrs.gen import make_dict_unstructure_fn, override

    converter = cattrs.Converter(detailed_validation=False, unstruct_collection_overrides={tuple: list})

    def dataclass_encoder(kind: Any) -> Callable[[Any], dict[str, Any]]:
        omitted: dict[str, Any] = {
            field.name: override(omit=True)
            for field in dataclasses.fields(kind)
            if field.metadata.get("bulk") and not bulk
        }
        encode_fields = make_dict_unstructure_fn(kind, converter, **omitted)

        def encode_with_types(value: Any) -> dict[str, Any]:
            values = encode_fields(value)
            tables = {name: getattr(value, name) for name in values if isinstance(getattr(value, name), pd.DataFrame)}
            if tables:
                values["dtypes"] = {name: _column_types(table) for name, table in tables.items()}
            return values

        return encode_with_types

    converter.register_unstructure_hook_factory(dataclasses.is_dataclass, dataclass_encoder)
    converter.register_unstructure_hook(pd.DataFrame, _rows)
    converter.register_unstructure_hook_func(_is_array, np.ndarray.tolist)
    for scalar in (int, float, np.generic):
        converter.register_unstructure_hook(scalar, _plain)
    converter.register_structure_hook_func(_is_array, lambda values, _: np.array(values))
    converter.register_structure_hook(float, lambda value, _: math.nan if value is None else float(value))
    return converter


def _is_array(kind: Any) -> bool:
    return np.ndarray in (kind, get_origin(kind))


def _plain(value: Any) -> Any:
    """JSON has no NumPy scalars, NaN or infinity."""
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _rows(table: Frame) -> list[dict[str, Any]]:
    names = list(table.columns)
    columns = [list(map(_plain, table[name].tolist())) for name in names]
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _column_types(table: Frame) -> dict[str, str]:
    return {str(name): _COLUMN_TYPES.get(dtype.kind, "text") for name, dtype in table.dtypes.items()}
