"""Summaries as HTML: a fragment for notebooks, and the self-contained report."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

from metatest.model.arrays import Frame
from metatest.report.summary import Section, Summary
from metatest.report.text import visible

MOST_REPORT_ROWS = 10_000


def _asset(name: str) -> str:
    return (resources.files("metatest.report") / "assets" / name).read_text(encoding="utf-8")


def rows_of(section: Section, table: Frame) -> list[tuple[str, ...]]:
    return list(zip(*(section.texts(column) for _, column in table.items()), strict=True))


@cache
def _templates() -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["visible"] = visible
    environment.globals.update(rows_of=rows_of, most_rows=MOST_REPORT_ROWS)
    return environment


def as_html(summary: Summary) -> str:
    return str(_templates().get_template("notebook.html").render(summary=summary))


def report_page(
    summary: Summary,
    figures: Sequence[Sequence[tuple[str, bytes]]],
    methods: str,
    references: Sequence[str],
    record: dict[str, Sequence[str]],
    command: str,
) -> str:
    """`figures` holds captions and SVG for the summary, then for each of its parts."""
    script = _asset("tables.js")
    return str(
        _templates()
        .get_template("report.html")
        .render(
            summary=summary,
            figures=[[(caption, base64.b64encode(svg).decode()) for caption, svg in own] for own in figures],
            methods=methods,
            references=references,
            record=record,
            command=command,
            style=_asset("report.css"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
