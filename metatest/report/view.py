"""How a kind of result is shown. Each verb's module supplies one `View`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report.summary import Chart, Summary

if TYPE_CHECKING:
    from metatest.analyses.result import Presentable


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


@dataclass(frozen=True, kw_only=True)
class View:
    """Functions of a result. `tables` and `charts` are keyed by the names of their files.

    The `methods` of several results together add to those of each.
    """

    summary: Callable[[Any], Summary]
    methods: Callable[[Any], list[str]] = _no_sentences
    headline: Callable[[Any], dict[str, Any]] = _nothing
    main_table: Callable[[Any], Frame] = headlines
    tables: Callable[[Any], dict[str, Frame]] = _nothing
    charts: Callable[[Any], dict[str, Chart]] = _nothing


def all_tables(result: Presentable) -> dict[str, Frame]:
    tables = {"summary": headlines(result)}
    if (matches := getattr(result, "matches", None)) is not None:
        tables["matches"] = matches
    if (unmatched := getattr(result, "unmatched", None)) is not None and len(unmatched):
        tables["unmatched"] = unmatched
    return tables | result.view.tables(result)
