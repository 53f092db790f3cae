"""A column of text held as codes, so that work on its values is done once for each distinct value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metatest.model.arrays import Floats, Ints, Mask, sorted_distinct

_NUMBER = re.compile(r"[-+\u2212]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


def as_number(text: str) -> float:
    """A number with a decimal point or comma; NaN for anything else.

    >>> as_number("0,5"), as_number("1e-3"), as_number("nan")
    (0.5, 0.001, nan)
    """
    return float(text.replace(",", ".").replace("\u2212", "-")) if _NUMBER.fullmatch(text) else float("nan")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


@dataclass(frozen=True)
class Column:
    codes: Ints
    values: Sequence[str]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Column:
        position: dict[str, int] = {}
        codes = np.array([position.setdefault(text, len(position)) for text in texts], dtype=np.int32)
        return cls(codes, list(position))

    @classmethod
    def joined(cls, parts: Sequence[Column]) -> Column:
        if len(parts) == 1:
            return parts[0]
        merged = cls.of(value for part in parts for value in part.values)
        codes = np.empty(sum(len(part) for part in parts), dtype=np.int32)
        row = offset = 0
        for part in parts:
            codes[row : row + len(part)] = merged.codes[offset:][part.codes]
            row, offset = row + len(part), offset + len(part.values)
        return cls(codes, merged.values)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Mask | Ints) -> Column:
        """The chosen rows. Values that no longer occur are forgotten."""
        codes = self.codes[rows]
        used = np.zeros(len(self.values), dtype=bool)
        used[codes] = True
        if used.all():
            return Column(codes, self.values)
        renumbered = (np.cumsum(used) - 1).astype(np.int32)
        return Column(renumbered[codes], [self.values[index] for index in np.flatnonzero(used).tolist()])

    def at(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def texts(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]

    def where(self, test: Callable[[str], object]) -> Mask:
        passed = np.array([bool(test(value)) for value in self.values], dtype=bool)
        return passed[self.codes] if passed.any() else np.zeros(len(self), dtype=bool)

    def holds(self, *pieces: str) -> bool:
        """Whether any value has one of the pieces. On a million values, it is far quicker than `where`."""
        return any(piece in self._text for piece in pieces)

    @cached_property
    def _text(self) -> str:
        return "\n".join(self.values)

    def empty(self) -> Mask:
        return self.where(lambda value: not value) if "" in self.values else np.zeros(len(self), dtype=bool)

    def map(self, change: Callable[[str], str]) -> Column:
        changed = Column.of(map(change, self.values))
        return Column(changed.codes[self.codes], changed.values)

    def numbers(self) -> Floats:
        return np.array([as_number(value) for value in self.values], dtype=float)[self.codes]

    def counts(self) -> dict[str, int]:
        return dict(zip(self.values, np.bincount(self.codes, minlength=len(self.values)).tolist(), strict=True))

    def explode(self, split: Callable[[str], Iterable[str]]) -> tuple[Ints, Column]:
        """One row for each piece of each cell: the row that it came from, and the piece."""
        pieces = [[piece for piece in map(str.strip, split(value)) if piece] for value in self.values]
        flat = Column.of(piece for cell in pieces for piece in cell)
        sizes = np.array([len(cell) for cell in pieces], dtype=np.int64)
        repeats = sizes[self.codes]
        rows = np.repeat(np.arange(len(self)), repeats)
        shift = (np.cumsum(sizes) - sizes)[self.codes] - (np.cumsum(repeats) - repeats)
        return rows, Column(flat.codes[np.arange(len(rows)) + shift[rows]], flat.values)

    def pairs(self, other: Column) -> list[tuple[int, str]]:
        """The distinct pairs of a code here and a value of `other` in the same row."""
        keys = sorted_distinct(self.codes.astype(np.int64) * len(other.values) + other.codes).tolist()
        return [(key // len(other.values), other.values[key % len(other.values)]) for key in keys]
