"""Summaries as HTML: a fragment for notebooks, and the self-contained report."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import resources
from typing import TYPE_CHECKING, Any, NamedTuple

from metatest.model.arrays import Frame
from metatest.report import glossary
from metatest.report.block_map import BlockMap, colour_scale
from metatest.report.page_data import MOST_EDGES, MOST_ROWS, PageData, has_room_for, page_texts
from metatest.report.summary import Section, Summary, is_numeric
from metatest.report.text import plural, visible

if TYPE_CHECKING:
    from metatest.analyses.result import Result

_SCRIPTS = ("data.js", "tables.js", "cards.js", "map.js", "search.js")


class Picture(NamedTuple):
    caption: str
    svg: bytes
    inches: tuple[float, float]


@dataclass(frozen=True)
class Chapter:
    """One summary on the page. `result` is None for the overview of several, and `files` are those beside the page."""

    summary: Summary
    result: Result | None
    prefix: str
    files: Sequence[str]
    pictures: dict[str, Picture] = field(default_factory=dict)
    map: BlockMap | None = None

    @property
    def name(self) -> str:
        """What the search calls this result. A part's title is its name, but a whole page's title is a question."""
        if self.prefix or self.result is None:
            return self.summary.title
        return self.result.annotation or self.result.network_name

    def pictures_beside(self, section: Section) -> dict[str, Picture]:
        """A picture that no section asks for goes beside the first. The map is drawn by the page itself."""
        names = list(section.figures)
        if section is self.summary.sections[0]:
            placed = {name for other in self.summary.sections for name in other.figures}
            names += [name for name in self.pictures if name not in placed]
        return {name: self.pictures[name] for name in names if name in self.pictures and name != "map"}


def _asset(name: str) -> str:
    return (resources.files("metatest.report") / "assets" / name).read_text(encoding="utf-8")


def _rows(section: Section, table: Frame) -> list[tuple[str, ...]]:
    return list(zip(*(page_texts(section, column) for _, column in table.items()), strict=True))


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _colour_stops() -> str:
    from matplotlib.colors import to_hex

    return ", ".join(to_hex(colour_scale()(share)) for share in (0.0, 0.5, 1.0))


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
    environment.filters.update(visible=visible, base64=_base64)
    environment.globals.update(
        rows_of=_rows, is_numeric=is_numeric, plural=plural, most_rows=MOST_ROWS, colour_stops=_colour_stops
    )
    return environment


def as_html(summary: Summary) -> str:
    return str(_templates().get_template("notebook.html").render(summary=summary))


def report_page(chapters: Sequence[Chapter], methods: str, record: dict[str, Sequence[str]], command: str) -> str:
    """The first chapter opens the page, and any others are its parts."""
    results = [chapter.result for chapter in chapters if chapter.result is not None]
    script = "\n".join(map(_asset, _SCRIPTS))
    limit = ""
    if not all(has_room_for(result.network) for result in results if result.network):
        limit = (
            f"To stay quick, a page searches at most {MOST_ROWS:,} nodes, and lists partners only in a network of at "
            f"most that size and {MOST_EDGES:,} edges. The files have every node."
        )
    template = _templates().get_template("report.html")
    return str(
        template.render(
            chapters=chapters,
            data=PageData(results),
            limit=limit,
            words=glossary.used_in([chapter.summary for chapter in chapters]),
            methods=methods,
            record=record,
            command=command,
            style=_asset("report.css"),
            script=script,
            script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        )
    )
