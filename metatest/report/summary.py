"""What a result has to say, apart from how it is shown, and its plain-text form."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from metatest.model.arrays import Frame
from metatest.report.text import cell, shorten, visible

WIDTH = 100


class Fact(NamedTuple):
    label: str
    value: str
    meaning: str = ""


@dataclass(frozen=True)
class Section:
    """A terminal shows `rows` rows of the table, and only `brief` columns. The report shows all."""

    heading: str
    text: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    table: Frame | None = None
    rows: int = 10
    brief: Sequence[str] = ()
    columns: dict[str, str] = field(default_factory=dict)  # what each means
    report_only: bool = False

    def short_table(self) -> Frame:
        assert self.table is not None
        return self.table[list(self.brief or self.table.columns)].head(self.rows)


@dataclass(frozen=True)
class Summary:
    """`lead` is the answer in a sentence. A summary of several results has theirs as `parts`."""

    title: str
    lead: str
    sections: Sequence[Section]
    parts: Sequence[Summary] = ()


class Chart(NamedTuple):
    caption: str
    draw: Callable[[Any], None]
    size: tuple[float, float] = (7.0, 3.6)


def table_cells(table: Frame) -> list[list[tuple[str, Any]]]:
    """Each row's cells, as their text and their value."""
    columns = [[(cell(value, name), value) for value in table[name].tolist()] for name in table.columns]
    return [list(row) for row in zip(*columns, strict=True)]


def numeric_columns(table: Frame) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in table.dtypes]


def as_text(summary: Summary, details: bool = True) -> str:
    blocks = [_wrap(summary.lead)]
    for section in summary.sections:
        if not section.report_only:
            lines = [
                visible(section.heading),
                *_facts(section.facts),
                *(_wrap(text, "  ") for text in section.text),
            ]
            blocks.append("\n".join(lines + _table(section)))
    if details:
        blocks += [f"{f' {shorten(visible(part.title), 80)} ':=^{WIDTH}}\n{as_text(part)}" for part in summary.parts]
    return "\n\n".join(blocks)


def _wrap(text: str, first: str = "", later: str | None = None) -> str:
    later = first if later is None else later
    return textwrap.fill(
        visible(text),
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _facts(facts: Sequence[Fact]) -> list[str]:
    label_width = max((len(visible(fact.label)) for fact in facts), default=0)
    value_width = max((len(fact.value) for fact in facts), default=0)
    starts = [f"  {visible(fact.label):<{label_width}}  {fact.value:>{value_width}}  " for fact in facts]
    return [
        _wrap(fact.meaning, start, " " * len(start)) or start.rstrip()
        for fact, start in zip(facts, starts, strict=True)
    ]


def _table(section: Section) -> list[str]:
    if section.table is None or section.table.empty:
        return []
    table = section.short_table()
    numeric = numeric_columns(table)
    rows = [
        [visible(name) for name in table.columns],
        *([text for text, _ in row] for row in table_cells(table)),
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    while sum(widths) + 2 * len(widths) > WIDTH and max(widths) > 16:
        widths[widths.index(max(widths))] -= 1
    lines = []
    for row in rows:
        cells = zip(row, widths, numeric, strict=True)
        lines.append(
            "".join(f"  {shorten(text, width):{'>' if right else '<'}{width}}" for text, width, right in cells).rstrip()
        )
    if len(section.table) > len(table):
        lines.append(f"  ... and {len(section.table) - len(table):,} more")
    return lines
