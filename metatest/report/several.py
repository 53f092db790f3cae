"""One analysis of several annotations."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from metatest.report.summary import Section, Summary
from metatest.report.view import View, headlines

if TYPE_CHECKING:
    from metatest.analyses.result import Results

_MOST_LEADS = 3  # more verdicts than this do not read as one paragraph
_BRIEF_COLUMNS = 7  # as many as fit a terminal


def summary(results: Results) -> Summary:
    first, details = results[0], parts(results)
    lead = " ".join(part.lead for part in details)
    if len(details) > _MOST_LEADS:
        lead = f"{len(details)} annotations were analysed, each on its own, with no correction for their number."
    table = headlines(results)
    overview = Section(
        "Overview", skipped_lines(results), table=table, rows=len(table), brief=list(table.columns[:_BRIEF_COLUMNS])
    )
    return Summary(f"metatest {first.verb}: {first.network_name}", lead, [overview], details)


def skipped_lines(results: Results) -> list[str]:
    return [f"Skipped {name}: {cause}" for name, cause in results.skipped.items()]


def parts(results: Results) -> list[Summary]:
    """Each member's summary, without the lines about its inputs that an earlier one has already given."""
    several_networks = len({result.network_name for result in results}) > 1
    seen: set[str] = set()
    summaries = []
    for result in results:
        whole = result.summary()
        *sections, inputs = whole.sections
        fresh = [line for line in inputs.text if line not in seen]
        seen.update(fresh)
        title = f"{result.annotation} on {result.network_name}" if several_networks else str(result.annotation)
        summaries.append(replace(whole, title=title, sections=[*sections, replace(inputs, text=fresh)]))
    return summaries


VIEW = View(summary=summary)
