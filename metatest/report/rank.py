"""The words, table and figure of `rank`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from metatest.report import charts, several
from metatest.report.summary import Chart, Section, Summary
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.explanation import Ranking


_COLUMNS = {
    "gain": "nats saved against shuffled labels, which sets the order",
    "noise": "how much the gain varies between searches",
    "explained": "the share of the best fit's gain that the labels give alone; it does not add up across rows",
    "saving": "nats saved by a fit that knows the labels",
    "pvalue": "from shuffles among nodes of equal degree",
    "qvalue": "the p-value adjusted for the number of annotations",
    "coverage": "the share of nodes labelled",
    "ami": "chance-corrected agreement with the fitted blocks",
}


def summary(result: Ranking) -> Summary:
    best, *others = result.results
    related = [one for one in result.results if one.verdict in ("explains", "partial")]
    lead = f"None of the {len(result)} annotations is shown to explain this network."
    if related:
        lead = related[0].reason + f" It ranks first of {len(result)}." * (related[0] is best and len(result) > 1)
    remarks = ["Sorted by gain: the nats saved against shuffled labels."]
    if others and best.gain - others[0].gain <= 2 * np.hypot(best.noise, others[0].noise):
        remarks.append("The first two differ by less than the search noise, so their order is not settled.")
    if np.ptp([one.coverage for one in result.results]) > 0.05:
        remarks.append(
            "Coverage differs, and can decide the order. To compare on shared nodes, use common=True (--common)."
        )
    shown = [
        "annotation",
        "verdict",
        "gain",
        "noise",
        "explained",
        "pvalue",
        "qvalue",
        "coverage",
        "n_groups",
    ]
    section = Section(
        "Ranking",
        remarks,
        table=result.table[[*shown, "saving", "ami"]],
        rows=len(result),
        brief=shown,
        columns=_COLUMNS,
    )
    return Summary(f"Which annotation explains {best.network_name}?", lead, [section], several.parts(result))


def figures(result: Ranking) -> dict[str, Chart]:
    return {"ranking": charts.ranking(result.table)}


def methods(result: Ranking) -> list[str]:
    sentences = []
    if result[0].options["common"]:
        sentences.append("Only labels on nodes that every annotation labelled were used.")
    sentences.append("Annotations were ranked by the nats saved against shuffled labels.")
    if any(member.qvalue is not None for member in result):
        sentences.append("The p-values were adjusted for the false discovery rate (Benjamini and Hochberg 1995).")
    return sentences


VIEW = View(summary=summary, methods=methods, charts=figures)
