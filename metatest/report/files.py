"""The contents of a result's output folder: tables, figures and the report."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from metatest.model.arrays import Frame
from metatest.report import html, methods, style
from metatest.report.citations import cited_in
from metatest.report.text import visible
from metatest.runtime.progress import report

if TYPE_CHECKING:
    from metatest.analyses.result import Presentable, Result

# A spreadsheet would run these as formulas. A plain negative number is safe.
_FORMULA = re.compile(r"\s*(?![-+]?\d+(\.\d+)?\Z)[-+=@]")
_LONGEST_PREFIX = 60  # file systems allow about 255 bytes in a name


def report_files(result: Presentable, command: str | None) -> dict[str, bytes]:
    owners: list[tuple[str, Presentable]] = [("", result)]
    if result.members[0] is not result:
        owners += zip(_prefixes(result.members), result.members, strict=True)
    files: dict[str, bytes] = {}
    figures: list[list[tuple[str, bytes]]] = []
    for done, (prefix, owner) in enumerate(owners):
        report("Writing tables and figures", done, len(owners))
        files |= {f"{prefix}{name}.tsv": as_tsv(table) for name, table in owner.tables().items()}
        figures.append([])
        for name, chart in owner.charts().items():
            files |= {f"{prefix}{name}.{kind}": content for kind, content in style.render(chart).items()}
            figures[-1].append((chart.caption, files[f"{prefix}{name}.svg"]))
    paragraph = methods.paragraph(result)
    page = html.report_page(
        result.summary(), figures, paragraph, cited_in(paragraph), _record(result), command or _call(result)
    )
    report("Writing tables and figures", len(owners), len(owners))
    return files | {"report.html": page.encode()}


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
