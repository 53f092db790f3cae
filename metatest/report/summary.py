"""What a result has to say, apart from how it is shown."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from metatest.model.arrays import Frame, Series
from metatest.report.text import cell, probability

# In inches: one column of a journal's page, and narrow enough that 9-point text stays legible on a phone.
FIGURE_WIDTH = 5.0


class Fact(NamedTuple):
    label: str
    value: str
    meaning: str = ""


class Chart(NamedTuple):
    caption: str
    draw: Callable[[Any], None]
    size: tuple[float, float] = (FIGURE_WIDTH, 3.4)


@dataclass(frozen=True)
class Section:
    """A terminal shows `rows` rows of the table, and only its `brief` columns. The page shows all."""

    heading: str
    text: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    table: Frame | None = None
    rows: int = 10
    brief: Sequence[str] = ()
    columns: dict[str, str] = field(default_factory=dict)  # what each means
    report_only: bool = False
    detail: bool = False  # a terminal shows it only with --details
    # For a column of p-values, the rows where no shuffle did as well, so that the value is a bound. Aligned by index.
    bounds: Mapping[str, Series] = field(default_factory=dict)
    figures: Sequence[str] = ()  # the names of the charts that stand beside it on the page
    file: str = ""  # the name, among the result's tables, of the one that holds these rows
    background: str = ""  # for a newcomer, on the page only
    short_text: Sequence[str] = ()  # stands in for `text` where a terminal would otherwise have to cut a table
    notice: Sequence[str] = ()  # what a reader must not miss: it is shown straight after the lead

    @property
    def has_rows(self) -> bool:
        return self.table is not None and not self.table.empty

    def short_table(self) -> Frame:
        assert self.table is not None
        return self.table[list(self.brief or self.table.columns)].head(self.rows)

    def texts(self, column: Series, sign: str = "<=") -> list[str]:
        """How the cells of one of the table's columns read."""
        name = str(column.name)
        if name not in self.bounds:
            return [cell(value, name) for value in column.tolist()]
        bounded = self.bounds[name].reindex(column.index, fill_value=False)
        return [
            f"{sign}{probability(value)}" if is_bound else probability(value)
            for value, is_bound in zip(column.tolist(), bounded, strict=True)
        ]


@dataclass(frozen=True)
class Summary:
    """`lead` is the answer in a sentence. A summary of several results has theirs as `parts`."""

    title: str
    lead: str
    sections: Sequence[Section]
    parts: Sequence[Summary] = ()

    @property
    def notices(self) -> list[str]:
        return [line for section in self.sections for line in section.notice]


def is_numeric(column: Series) -> bool:
    return column.dtype.kind in "iuf"
