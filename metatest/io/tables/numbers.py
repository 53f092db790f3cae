"""A column of numbers, as people write them."""

from __future__ import annotations

import re

import numpy as np

from metatest.io.tables.column import Column, as_number, is_number
from metatest.model.arrays import Floats, Mask

NO_NUMBER = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"})
_INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE).fullmatch
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?").fullmatch


def read_numbers(column: Column) -> tuple[Floats, Mask]:
    """The numbers, with NaN for a missing one, and the cells that are no number or could be two.

    All of the column's cells decide whether a comma marks decimals or thousands.

    >>> [read_numbers(Column.of(cells))[0].tolist() for cells in (["1,234", "56"], ["1,234", "0,5"])]
    [[1234.0, 56.0], [1.234, 0.5]]
    """
    cells = column.values
    try:
        return np.array(cells, dtype=float)[column.codes], np.zeros(len(column), dtype=bool)
    except ValueError:
        comma = _meaning_of_comma([cell for cell in cells if is_number(cell) or _GROUPED(cell)])
    numbers = np.array([_number(cell, comma) for cell in cells], dtype=float)
    unreadable = np.isnan(numbers) & np.array([cell.lower() not in NO_NUMBER for cell in cells], dtype=bool)
    return numbers[column.codes], unreadable[column.codes]


def _meaning_of_comma(numbers: list[str]) -> str | None:
    """What stands for the comma in Python's spelling, or None if the cells do not settle it."""
    commas = [cell for cell in numbers if "," in cell]
    has_points = any("." in cell for cell in numbers)
    if not all(map(_GROUPED, commas)):
        return None if has_points else "."
    if not all(map(is_number, commas)):
        return ""  # 1,234,567 or 1,234.5
    others = [cell for cell in numbers if "," not in cell]
    return "" if others and not has_points and all(abs(as_number(cell)) < 1000 for cell in others) else None


def _number(cell: str, comma: str | None) -> float:
    if _INFINITE(cell):
        return float(cell)
    if "," in cell:
        return np.nan if comma is None else as_number(cell.replace(",", comma))
    return as_number(cell)
