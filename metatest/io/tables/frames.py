"""DataFrames and Parquet files as tab-separated text, so that every table takes one path."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np
import pyarrow
from pyarrow import csv

from metatest.model.arrays import Frame
from metatest.model.ids import as_text

_BATCH_ROWS = 500_000  # about one block of a file
_UNNAMED = re.compile(r"Unnamed: \d+|__index_level_\d+__")  # pandas' names for a column that had none


def is_from(value: object, package: str) -> bool:
    """Check a type without importing its package."""
    return any(kind.__module__.split(".")[0] == package for kind in type(value).__mro__)


def is_frame(value: object) -> bool:
    return hasattr(value, "itertuples")


def has_names(frame: Frame) -> bool:
    """Whether the columns have names, and not just their positions."""
    return not np.array_equal(frame.columns, np.arange(frame.shape[1]))


def frame_as_text(frame: Frame, index: bool | None = None) -> Iterator[bytes]:
    """The index comes first if `index` says so. By default it does unless it merely numbers the rows from 0."""
    if index is None:
        index = frame.index.names != [None] or not np.array_equal(frame.index, np.arange(len(frame)))
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)] if index else []
    columns: list[Any] = [*levels, *(column for _, column in frame.items())]
    if has_names(frame):
        yield _header([column.name for column in columns])
    table = pyarrow.table([_texts(column) for column in columns], names=list(map(str, range(len(columns)))))
    yield from map(_lines, table.to_batches(_BATCH_ROWS))


def parquet_as_text(file: IO[bytes]) -> Iterator[bytes]:
    from pyarrow import parquet

    stored = parquet.ParquetFile(file)
    names = stored.schema_arrow.names
    # pandas stores its index last, and a table has it first.
    index = [name for name in (stored.schema_arrow.pandas_metadata or {}).get("index_columns", ()) if name in names]
    order = sorted(range(len(names)), key=lambda column: names[column] not in index)
    yield _header([names[column] for column in order])
    for batch in stored.iter_batches(_BATCH_ROWS):
        columns = [_flat(batch.column(column)) for column in order]
        yield _lines(pyarrow.table(columns, names=list(map(str, order))))


def _flat(column: Any) -> Any:
    if pyarrow.types.is_nested(column.type):
        return pyarrow.array([_cell(cell) for cell in column.to_pylist()], pyarrow.string())
    return column


def _texts(column: Any) -> Any:
    import pandas as pd

    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf" and not (abs(column.to_numpy()) > 1e9).any():
        return pyarrow.array(column.to_numpy(), from_pandas=True)  # Arrow would spell larger floats with exponents
    if column.dtype == object:
        return pyarrow.array([_cell(cell) for cell in column.tolist()], pyarrow.string())
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return pyarrow.array([_cell(value) for value in values], pyarrow.string()).take(codes)


def _cell(value: object) -> str:
    """A cell that holds several values becomes a list, as a file would spell it. A tuple is one id."""
    if isinstance(value, list | set | frozenset | np.ndarray):
        items: Iterable[object] = value
        return "|".join(sorted(map(as_text, items)))
    return as_text(value)


def _header(names: Sequence[object]) -> bytes:
    texts = ["" if _UNNAMED.fullmatch(text) else text for text in map(as_text, names)]
    return _lines(pyarrow.table([[text] for text in texts], names=list(map(str, range(len(texts))))))


def _lines(rows: Any) -> bytes:
    text = io.BytesIO()
    csv.write_csv(rows, text, csv.WriteOptions(include_header=False, delimiter="\t"))
    return text.getvalue()
