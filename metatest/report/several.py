"""One analysis of several annotations, or of several networks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from metatest.model.arrays import Frame, Series
from metatest.report import grids
from metatest.report.inputs import shared_input_section
from metatest.report.summary import Chart, Section, Summary
from metatest.report.text import is_lowest, plural
from metatest.report.view import View, headlines

if TYPE_CHECKING:
    from metatest.analyses.result import Result, Results

_MOST_LEADS = 3  # more verdicts than this do not read as one paragraph
_BRIEF_COLUMNS = 7  # as many as fit a terminal
# The number by which networks and annotations are set against each other: the first of these that the verb has.
_MEASURES = {
    "explained": "The share explained",
    "pvalue": "The p-value",
    "n_modules": "The number of modules",
    "freed": "The number of nodes freed",
}


def summary(results: Results) -> Summary:
    details, table = parts(results), headlines(results)
    brief = list(table.columns[:_BRIEF_COLUMNS])
    by_network = grid_section(results)
    overview = Section(
        "Overview",
        table=table,
        rows=len(table),
        brief=brief,
        bounds=pvalue_bounds(results.members),
        file="summary",
        detail=bool(by_network),
    )
    lead = " ".join(part.lead for part in details)
    if len(details) > _MOST_LEADS or on_several_networks(results):
        lead = _counting_lead(results, table)
    subject = plural(_n_networks(results), "network") if on_several_networks(results) else results[0].network_name
    sections = [*by_network, overview, *closing_sections(results)]
    return Summary(f"metatest {results[0].verb}: {subject}", lead, sections, details)


def _counting_lead(results: Results, table: Frame) -> str:
    if on_several_networks(results) and results[0].annotation is None:
        return f"{plural(len(results), 'network')} were analysed, each on its own."
    cases = plural(len(results), "annotation")
    if on_several_networks(results):
        cases = plural(len(results), "pair") + " of a network and an annotation"
    if "pvalue" not in table or "alpha" not in results[0].options:
        return f"{cases} were analysed, each on its own."
    alpha = results[0].options["alpha"]
    significant = (table["pvalue"] <= alpha) & table.get("testable", True)
    return (
        f"The labels are related to the edges (p <= {alpha:g}) for {significant.sum():,} of {cases}. "
        "Each was tested on its own, with no correction for their number."
    )


def _n_networks(results: Results) -> int:
    return len({result.network_name for result in results})


def on_several_networks(results: Results) -> bool:
    return _n_networks(results) > 1


def pvalue_bounds(members: Sequence[Result]) -> dict[str, Series]:
    """For a table with one row for each result. An adjusted p-value is a bound when its p-value is."""
    import pandas as pd

    def lowest(name: str) -> Series:
        pvalues = [(getattr(member, name, None), member.options.get("n_resamples", 0)) for member in members]
        return pd.Series([is_lowest(*pair) for pair in pvalues])

    return {"pvalue": lowest("pvalue"), "qvalue": lowest("pvalue"), "pvalue_free": lowest("pvalue_free")}


def closing_sections(results: Results) -> list[Section]:
    skipped = [f"{name}: {cause}" for name, cause in results.skipped.items()]
    inputs = shared_input_section(results.members, results.skipped)
    return [Section("Skipped", skipped, detail=True), inputs] if skipped else [inputs]


def parts(results: Results) -> list[Summary]:
    """Each member's summary, without the lines about its inputs that an earlier one has already given."""
    seen: set[str] = set()
    summaries = []
    for result in results:
        whole = result.summary()
        *sections, inputs = whole.sections
        fresh = [line for line in inputs.text if line not in seen]
        seen.update(fresh)
        title = title_of(result, results)
        summaries.append(replace(whole, title=title, sections=[*sections, replace(inputs, text=fresh, notice=())]))
    return summaries


def title_of(result: Result, results: Results) -> str:
    if result.annotation and on_several_networks(results):
        return f"{result.annotation} on {result.network_name}"
    return result.annotation or result.network_name


def _grid(results: Results) -> grids.Grid | None:
    if not on_several_networks(results) or results[0].annotation is None:
        return None
    table = headlines(results)
    measure = next((name for name in _MEASURES if name in table), None)
    if measure is None:
        return None
    texts = Section("", bounds=pvalue_bounds(results.members)).texts(table[measure])
    cells = table[["network", "annotation"]].assign(value=table[measure].astype(float), text=texts)
    return grids.Grid(cells, measure, _MEASURES[measure])


def grid_section(results: Results) -> list[Section]:
    """The table of networks against annotations, if there are several networks."""
    if (grid := _grid(results)) is None:
        return []
    table = grid.table("text")
    heading = f"{grid.title}, for each network and annotation"
    return [Section(heading, table=table, rows=len(table), figures=["networks"], file="networks")]


def tables(results: Results) -> dict[str, Frame]:
    grid = _grid(results)
    return {} if grid is None else {"networks": grid.table("value")}


def figures(results: Results) -> dict[str, Chart]:
    grid = _grid(results)
    return {} if grid is None else {"networks": grid.heat_map()}


VIEW = View(summary=summary, tables=tables, charts=figures)
