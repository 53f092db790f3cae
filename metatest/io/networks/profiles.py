"""What a sample of rows shows about each column, and about pairs of columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metatest.io.tables.column import as_number, is_number
from metatest.io.tables.layout import Layout

NO_ID = frozenset({"", "-", "NA", "N/A", "#N/A", "NaN", "nan", "None", "null", "NULL", "UNKNOWN"})
_MOSTLY = 0.9  # real tables have a few cells that break any rule


@dataclass(frozen=True, eq=False)
class Profile:
    column: int
    cells: list[str]

    @cached_property
    def values(self) -> frozenset[str]:
        return frozenset(self.cells) - NO_ID

    @cached_property
    def numbers(self) -> list[float]:
        """The cells as numbers, if nearly all of them are."""
        parsed = {value: as_number(value) for value in self.values if is_number(value)}
        enough = len(parsed) >= _MOSTLY * len(self.values)
        return [parsed[cell] for cell in self.cells if cell in parsed] if enough else []

    @property
    def numeric(self) -> bool:
        return bool(self.numbers)

    @cached_property
    def could_be_ids(self) -> bool:
        """Ids fill most rows, and are not fractions or negative."""
        measures = sum(number < 0 or not number.is_integer() for number in self.numbers)
        return 2 * sum(map(bool, self.cells)) > len(self.cells) and measures <= (1 - _MOSTLY) * len(self.numbers)

    @property
    def all_distinct(self) -> bool:
        return len(self.values) == len(self.cells)


def profiles(layout: Layout, columns: Iterable[int]) -> list[Profile]:
    rows = layout.wide_sample
    return [Profile(column, [cells[column] if column < len(cells) else "" for cells in rows]) for column in columns]


def n_loops(first: Profile, second: Profile) -> int:
    return sum(a == b and a not in NO_ID for a, b in zip(first.cells, second.cells, strict=True))


def shared_pool(first: Profile, second: Profile) -> float:
    """From 0 to 1, how far two columns draw on one pool of ids. A column that copies another draws on none."""
    shared = first.values & second.values
    if not shared or 2 * n_loops(first, second) > len(first.cells):
        return 0
    if not (first.numeric or second.numeric):
        return 1  # words are not shared by accident
    if not (first.numeric and second.numeric):
        return 0
    # Small numbers are shared by accident, so the columns must also cover the same values and range.
    (low_a, high_a), (low_b, high_b) = (np.quantile(profile.numbers, [0.05, 0.95]) for profile in (first, second))
    ranges = max(min(high_a, high_b) - max(low_a, low_b) + 1, 0) / (max(high_a, high_b) - min(low_a, low_b) + 1)
    return float(len(shared) / len(first.values | second.values) + ranges) / 2


def meet_by_chance(first: Profile, second: Profile) -> bool:
    """Whether two columns are equal in about as many rows as unrelated numbers would be. An edge's ends seldom are."""
    counts = Counter(second.cells)
    expected = sum(counts[cell] for cell in first.cells) / len(first.cells)
    return max(1, expected / 3) <= n_loops(first, second) <= 3 * expected


def determines(fine: Sequence[Profile], coarse: Sequence[Profile]) -> bool:
    """Whether an id in the first columns nearly always has the same value beside it in the second."""
    pairs = [
        (key, value)
        for keys, values in zip(fine, coarse, strict=True)
        for key, value in zip(keys.cells, values.cells, strict=True)
        if key not in NO_ID and value not in NO_ID
    ]
    n_keys = len({key for key, _ in pairs})
    return len(set(pairs)) - n_keys <= (1 - _MOSTLY) * (len(pairs) - n_keys)


def same_ids(first: Sequence[Profile], second: Sequence[Profile]) -> bool:
    """Whether two sets of columns name the same things."""
    return determines(first, second) and determines(second, first)
