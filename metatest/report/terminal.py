"""A summary as plain text."""

from __future__ import annotations

import io
import textwrap
from dataclasses import replace

from metatest.report.summary import Section, Summary, is_numeric
from metatest.report.text import plural, visible

WIDTH = 100
SCREEN_LINES = 40
_INDENT = 2
_CLOSING_LINES = 2
_FEWEST_ROWS = 5  # a table is never cut below this to fit the screen: the answer matters more than the fit
_NARROWEST_TEXT = 20  # narrower, and names would wrap into a column of single words


def as_text(summary: Summary, details: bool = True) -> str:
    if details:
        parts = [f"{_rule(part.title)}\n{as_text(part, details)}" for part in summary.parts]
        return "\n\n".join([_body(_with_every_result(summary), details), *parts])
    if not summary.parts:
        return _body(summary, details)
    if _body(summary, details).count("\n") + _CLOSING_LINES >= SCREEN_LINES:
        sections = [replace(section, text=section.short_text or section.text) for section in summary.sections]
        summary = replace(summary, sections=sections)
    while True:
        text = f"{_body(summary, details)}\n\nAdd --details, or use to_text(details=True), for each result in full."
        longest = max(summary.sections, key=_n_rows)
        if text.count("\n") < SCREEN_LINES or _n_rows(longest) <= _FEWEST_ROWS:
            return text
        shorter = replace(longest, rows=min(_n_rows(longest) - 1, SCREEN_LINES))
        summary = replace(summary, sections=[shorter if other is longest else other for other in summary.sections])


def _with_every_result(summary: Summary) -> Summary:
    sections = [replace(section, rows=max(section.rows, len(summary.parts))) for section in summary.sections]
    return replace(summary, sections=sections)


def _n_rows(section: Section) -> int:
    if section.table is None or section.report_only or section.detail:
        return 0
    return min(len(section.table), section.rows)


def _rule(title: str) -> str:
    return f"{f' {visible(title)} ':=^{WIDTH}}"


def _body(summary: Summary, details: bool) -> str:
    blocks = ["\n".join(_wrap(line) for line in [summary.lead, *summary.notices])]
    for section in summary.sections:
        if section.report_only or (section.detail and not details):
            continue
        lines = [*_facts(section), *(_wrap(text, _INDENT) for text in section.text), *_table(section)]
        if lines:
            blocks.append("\n".join([_wrap(section.heading), *lines]))
    return "\n\n".join(blocks)


def _wrap(text: str, indent: int = 0) -> str:
    margin = " " * indent
    return textwrap.fill(
        visible(text),
        WIDTH,
        initial_indent=margin,
        subsequent_indent=margin,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _facts(section: Section) -> list[str]:
    columns = [[visible(text) for text in column] for column in zip(*section.facts, strict=True)]
    return _grid(columns, [False, True, False]) if columns else []


def _table(section: Section) -> list[str]:
    if section.table is None or section.table.empty:
        return []
    table = section.short_table()
    columns = [[visible(name), *section.texts(column)] for name, column in table.items()]
    lines = _grid(columns, [is_numeric(column) for _, column in table.items()])
    if len(section.table) > len(table):
        lines.append(_wrap(f"... and {plural(len(section.table) - len(table), 'more row')}", _INDENT))
    return lines


def _grid(columns: list[list[str]], numeric: list[bool]) -> list[str]:
    """Text wraps between words, and numbers never do: a table that still does not fit grows wider than the screen."""
    from rich.cells import cell_len
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Column, Table
    from rich.text import Text

    widths = [max(1, *map(cell_len, column)) for column in columns]
    narrowest = [
        width if right else _narrowest(column) for column, width, right in zip(columns, widths, numeric, strict=True)
    ]
    while sum(widths) + _INDENT * len(widths) > WIDTH:
        can_shrink = [index for index, width in enumerate(widths) if width > narrowest[index]]
        if not can_shrink:
            break
        widths[max(can_shrink, key=widths.__getitem__)] -= 1
    grid = Table.grid(
        *(
            Column(width=width + _INDENT, justify="right" if right else "left", overflow="fold")
            for width, right in zip(widths, numeric, strict=True)
        )
    )
    for row in zip(*columns, strict=True):
        grid.add_row(*(Padding(Text(text), (0, 0, 0, _INDENT)) for text in row))
    output = io.StringIO()
    total = sum(widths) + _INDENT * len(widths)
    Console(file=output, width=total, height=SCREEN_LINES, color_system=None, force_jupyter=False).print(grid)
    return [line.rstrip() for line in output.getvalue().splitlines()]


def _narrowest(column: list[str]) -> int:
    longest_word = max((len(word) for text in column for word in text.split()), default=0)
    return min(max(longest_word, _NARROWEST_TEXT), WIDTH // 2)
