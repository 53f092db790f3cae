"""A table held in memory, so that it can be read again once the network is known."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from metatest.io.tables.column import Column
from metatest.io.tables.layout import keyword
from metatest.model.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Grid:
    """`titles` is the header, if there is one; it was `commented` if it began with #.

    With `indexed`, the last column is not the table's own: it is the index of a DataFrame, which counts the rows.
    """

    columns: Sequence[Column]
    lines: Ints
    titles: Sequence[str] | None = None
    commented: bool = False
    indexed: bool = False

    @classmethod
    def of_rows(cls, rows: Sequence[Sequence[str]], lines: Ints, titles: Sequence[str] | None = None) -> Grid:
        width = len(titles or ()) or max(map(len, rows))
        return cls([Column.of(row[at] if at < len(row) else "" for row in rows) for at in range(width)], lines, titles)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    @cached_property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        names: dict[str, None] = {}
        for number, title in enumerate(self.titles or [""] * self.width, 1):
            name = title or f"column {number}"
            names[f"{name} (column {number})" if name in names else name] = None
        return [*list(names)[:-1], "the index"] if self.indexed else list(names)

    @cached_property
    def words(self) -> list[str]:
        return [keyword(title) for title in self.titles or [""] * self.width]

    def is_untitled(self, column: int) -> bool:
        """Whether the header passes over a column, as R and pandas do for row names."""
        return self.is_index(column) or (self.titles is not None and not self.titles[column])

    def is_index(self, column: int) -> bool:
        return self.indexed and column == self.width - 1

    def is_distinct(self, column: int) -> bool:
        cells = self.columns[column]
        blank = "" in cells.values
        return len(cells.values) - blank == len(self) - (cells.empty().sum() if blank else 0)

    def rows(self, kept: Mask) -> Grid:
        return replace(self, columns=[column[kept] for column in self.columns], lines=self.lines[kept])

    def top_row(self) -> list[str]:
        return list(self.titles or [column.at(0) for column in self.columns])

    def transposed(self) -> Grid:
        """The first column becomes the header."""
        rows = [column.texts() for column in self.columns]
        if self.titles:
            rows = [[title, *cells] for title, cells in zip(self.titles, rows, strict=True)]
        rows = rows[:-1] if self.indexed else rows
        return Grid.of_rows(rows[1:], np.full(len(rows) - 1, self.lines[0]), rows[0])
