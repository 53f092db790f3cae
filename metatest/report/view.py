"""How a kind of result is shown. Each verb's module supplies one `View`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report import map_files
from metatest.report.summary import Chart, Summary

if TYPE_CHECKING:
    from metatest.analyses.result import Presentable, Result


def _nothing(_: Any) -> dict[str, Any]:
    return {}


def _no_sentences(_: Any) -> list[str]:
    return []


def headlines(result: Presentable) -> Frame:
    """One row of the main numbers for each result."""
    import pandas as pd

    rows = [member.view.headline(member) for member in result.members]
    networks = [member.network_name for member in result.members]
    if len(set(networks)) > 1:
        rows = [{"network": network} | row for network, row in zip(networks, rows, strict=True)]
    return pd.DataFrame(rows)


def _terms_with_members(result: Result) -> Frame | None:
    """The result's own table of terms if it lists their members, or else the groups of its labels."""
    tables = result.view.tables(result)
    if "members" in tables.get("terms", ()):
        return tables["terms"]
    if "label" not in tables.get("nodes", ()):
        return None
    labelled = tables["nodes"][tables["nodes"]["label"] != ""]
    return labelled.groupby("label").agg(size=("node", "size"), members=("node", list)).reset_index(names="name")


@dataclass(frozen=True, kw_only=True)
class View:
    """Functions of a result. `tables` and `charts` are keyed by the names of their files.

    The `methods` of several results together add to those of each. `terms` is what the page's search finds.
    """

    summary: Callable[[Any], Summary]
    methods: Callable[[Any], list[str]] = _no_sentences
    headline: Callable[[Any], dict[str, Any]] = _nothing
    main_table: Callable[[Any], Frame] = headlines
    tables: Callable[[Any], dict[str, Frame]] = _nothing
    charts: Callable[[Any], dict[str, Chart]] = _nothing
    terms: Callable[[Any], Frame | None] = _terms_with_members


def all_tables(result: Presentable) -> dict[str, Frame]:
    tables = {"summary": headlines(result)}
    if (matches := getattr(result, "matches", None)) is not None:
        tables["matches"] = matches
    if (unmatched := getattr(result, "unmatched", None)) is not None and len(unmatched):
        tables["unmatched"] = unmatched
    return tables | result.view.tables(result)


def all_charts(result: Presentable) -> dict[str, Chart]:
    first = result.members[0]
    return result.view.charts(result) | (map_files.figures(first) if first is result else {})
