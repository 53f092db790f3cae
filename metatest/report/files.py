"""The contents of a result's output folder: tables, figures and the report."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from metatest.model.arrays import Frame
from metatest.report import html, methods, style
from metatest.report.block_map import block_map
from metatest.report.citations import cited_in
from metatest.report.inputs import unmatched_sections
from metatest.report.map_files import MAP_SECTION, for_cytoscape
from metatest.report.summary import Section, Summary
from metatest.report.text import visible
from metatest.runtime.progress import report

if TYPE_CHECKING:
    from metatest.analyses.result import Presentable, Result

# A spreadsheet would run these as formulas. A plain negative number is safe.
_FORMULA = re.compile(r"\s*(?![-+]?\d+(\.\d+)?\Z)[-+=@]")
_LONGEST_PREFIX = 60  # file systems allow about 255 bytes in a name
_MOST_DRAWN = 4  # results with all their figures: GO's three aspects and one more. Each takes about a second.


def report_files(result: Presentable, command: str | None) -> dict[str, bytes]:
    summary, members = result.summary(), result.members
    owners: list[tuple[str, Presentable, Summary]] = [("", result, summary)]
    if members[0] is not result:
        owners += zip(_prefixes(members), members, summary.parts, strict=True)
    files: dict[str, bytes] = {}
    chapters = []
    for done, (prefix, owner, words) in enumerate(owners):
        report("Writing tables and figures", done, len(owners))
        drawn = done <= 1 or len(members) <= _MOST_DRAWN
        chapter, contents = _chapter(owner, words, prefix, drawn)
        chapters.append(chapter)
        files |= contents
    paragraph = methods.paragraph(result)
    record = {"References": cited_in(paragraph), **_record(result)}
    page = html.report_page(chapters, paragraph, record, command or _call(result))
    report("Writing tables and figures", len(owners), len(owners))
    return files | {"report.html": page.encode()}


def _chapter(owner: Presentable, summary: Summary, prefix: str, drawn: bool) -> tuple[html.Chapter, dict[str, bytes]]:
    single = owner.members[0] if owner.members[0] is owner else None
    files = {f"{prefix}{name}.tsv": as_tsv(table) for name, table in owner.tables().items()}
    pictures = {}
    for name, chart in owner.charts().items() if drawn else ():
        files |= {f"{prefix}{name}.{kind}": content for kind, content in style.render(chart).items()}
        pictures[name] = html.Picture(chart.caption, files[f"{prefix}{name}.svg"], chart.size)
    blocks = block_map(single) if single else None
    if single is not None:
        summary = _with_page_sections(summary, single, has_map=blocks is not None, drawn=drawn)
    if blocks is not None and drawn:
        members = owner.tables()["nodes"].groupby("block")["node"].agg(list).to_dict()
        files |= {f"{prefix}map.{kind}": content for kind, content in for_cytoscape(blocks, members).items()}
    return html.Chapter(summary, single, prefix, list(files), pictures, blocks), files


def _with_page_sections(summary: Summary, result: Result, has_map: bool, drawn: bool) -> Summary:
    """Every page has the map, if there are blocks, and lists what did not match."""
    sections = list(summary.sections)
    if has_map and not any("map" in section.figures for section in sections):
        sections.insert(len(sections) - 1, MAP_SECTION)
    sections += unmatched_sections(result)
    if not drawn:
        text = (
            f"With more than {_MOST_DRAWN} results, only the first has its figures drawn. For those of this one, "
            "analyse it alone, or open this folder with metatest.load and save that one result."
        )
        sections.append(Section("Figures", [text]))
    return replace(summary, sections=sections)


def as_tsv(table: Frame) -> bytes:
    def as_cell(value: object) -> object:
        if not isinstance(value, str | list):
            return value
        text = visible("|".join(value) if isinstance(value, list) else value)
        return f"'{text}" if _FORMULA.match(text) else text

    safe = table.assign(**{name: table[name].map(as_cell) for name in table.columns if table[name].dtype.kind == "O"})
    return safe.to_csv(sep="\t", index=False, lineterminator="\n", float_format="%.10g").encode()


def _prefixes(members: Sequence[Result]) -> list[str]:
    """File names come from users' text, so they keep only safe characters, and stay distinct."""
    names = [member.annotation or "" for member in members]
    if len({member.network_name for member in members}) > 1:
        names = [f"{member.network_name} {member.annotation}" for member in members]
    names = [re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:_LONGEST_PREFIX] for name in names]
    distinct = all(names) and len({name.lower() for name in names}) == len(names)
    return [f"{name}." if distinct else f"{number}-{name}." for number, name in enumerate(names, 1)]


def _record(result: Presentable) -> dict[str, Sequence[str]]:
    inputs = result.inputs()
    return {
        "Data releases": sorted(inputs.releases) or ["The input files state no release."],
        "Input files (SHA-256)": sorted(f"{name}: {checksum}" for name, checksum in inputs.files.items()),
        "Software": [", ".join(f"{name} {version}" for name, version in result.members[0].versions.items())],
    }


def _call(result: Presentable) -> str:
    first = result.members[0]
    options = first.options if first.seed is None else first.options | {"rng": first.seed}
    verb = getattr(result, "verb", first.verb)
    return f"metatest.{verb}({', '.join(['...', *(f'{key}={value!r}' for key, value in options.items())])})"
