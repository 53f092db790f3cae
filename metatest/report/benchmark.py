"""The words, table and figure of `benchmark`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from metatest.model.arrays import Frame
from metatest.report import charts
from metatest.report.inputs import input_section
from metatest.report.summary import Chart, Section, Summary
from metatest.report.text import plural, score
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.benchmark import BenchmarkResult


_KINDS = {
    "gn": "Girvan-Newman networks (Girvan and Newman 2002)",
    "lfr": "LFR networks (Lancichinetti et al. 2008) from NetworKit",
    "sbm": "planted-partition networks",
}


def headline(result: BenchmarkResult) -> dict[str, Any]:
    means = result.table.groupby("method", sort=False)["ami"].mean()
    return {
        "generator": result.options["generator"],
        "best_method": means.idxmax(),
        "mean_ami": float(means.max()),
    }


def main_table(result: BenchmarkResult) -> Frame:
    return result.table


def tables(result: BenchmarkResult) -> dict[str, Frame]:
    return {"scores": result.table}


def summary(result: BenchmarkResult) -> Summary:
    best, repeats = headline(result), plural(result.options["repeats"], "network")
    means = result.table.pivot_table(index="mu", columns="method", values="ami", sort=False).round(2)
    means.insert(0, "realised_mu", result.table.groupby("mu")["realised_mu"].mean(), allow_duplicates=True)
    lead = (
        f"The highest mean AMI with the planted groups, over all mixings, is {score(best['mean_ami'])}, "
        f"by {best['best_method']}."
    )
    limit = (
        ""
        if result.threshold is None
        else f"In a large network, no detector can find these groups above mu = {result.threshold:.2f}."
    )
    sections = [
        Section(
            f"Mean AMI over {repeats} at each mixing (0 is chance, 1 is perfect)",
            table=means.reset_index(),
            rows=len(means),
        ),
        Section("All scores", table=result.table, report_only=True),
        replace(input_section(result, "mu is the share of edges between groups.", limit), heading="Notes"),
    ]
    return Summary(f"Community detectors on {best['generator']} networks", lead, sections)


def figures(result: BenchmarkResult) -> dict[str, Chart]:
    table = result.table.assign(x=result.table.groupby("mu")["realised_mu"].transform("mean"))
    mark = None if result.threshold is None else (result.threshold, "detectability threshold")
    xlabel = "realised mixing (share of edges between groups)"
    return {"scores": charts.curves(table, "x", "ami", "method", xlabel, "AMI with the planted groups", mark)}


def methods(result: BenchmarkResult) -> list[str]:
    options = result.options
    kind = _KINDS.get(options["generator"], "generated networks")
    return [
        f"The detectors ({', '.join(options['methods'])}) were run on {options['repeats']} "
        f"{kind} at each mixing of "
        f"{', '.join(map(str, options['mu']))}, and scored against the planted groups by adjusted mutual "
        "information (Vinh et al. 2010)."
    ]


VIEW = View(headline=headline, main_table=main_table, tables=tables, summary=summary, charts=figures, methods=methods)
