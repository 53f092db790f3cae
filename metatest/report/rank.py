"""The words, table and figure of `rank`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.report import charts, several, version1
from metatest.report.style import BLUE, GREY, PALE_BLUE
from metatest.report.summary import Chart, Section, Summary
from metatest.report.text import number, share
from metatest.report.verdicts import with_interval
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.explanation import Joint, Ranking


_COLUMNS = {
    "explained": "how well the annotation predicts where links go, as a share of how well the fitted blocks do",
    "explained_low": "the lower end of its 95% interval",
    "explained_high": "the upper end",
    "tied": "whether it ties with the row above: the interval of their difference holds zero",
    "saving": "nats saved by a fit that knows the annotation",
    "unique": "nats that the best annotations together would lose without it",
    "pvalue": "from shuffles among nodes with as many links",
    "qvalue": "the p-value adjusted for the number of rows",
    "coverage": "the share of nodes labelled",
}
_BACKGROUND = (
    "Each annotation is set against the same blocks: groups of nodes that link to the rest of the network in the "
    "same way, found from the edges alone. The pattern is all that the blocks say about where each node's links go."
)
_MOST_BARS = 20
_LIKE_COVERAGE = 0.05  # a smaller spread in coverage seldom changes the order


def summary(result: Ranking) -> Summary:
    networks = list(dict.fromkeys(member.network_name for member in result))
    remarks, columns = _order_remarks(result), _COLUMNS
    brief = ["annotation", "verdict", "explained", "tied", "saving", "unique", "pvalue", "qvalue", "coverage"]
    shown = [*brief[:3], "explained_low", "explained_high", *brief[3:]]
    if result[0].definitions == 1:
        remarks, columns = [version1.ORDER], _COLUMNS | version1.RANK_COLUMNS
        brief = shown = [
            "annotation",
            "verdict",
            "gain",
            "noise",
            "explained",
            "saving",
            "pvalue",
            "qvalue",
            "coverage",
        ]
    table = result.table
    if table["unique"].isna().all():
        brief, shown = ([name for name in names if name != "unique"] for names in (brief, shown))
    if "network" in table:
        brief, shown = ["network", *brief], ["network", *shown]
    by_network = several.grid_section(result)
    sections = [
        *by_network,
        Section(
            "Ranking",
            [*_together(result), *remarks],
            table=table[shown],
            rows=len(result),
            brief=[name for name in brief if name != "pvalue"] if by_network else brief,
            columns=columns,
            bounds=several.pvalue_bounds(result.members),
            figures=["ranking"],
            file="summary",
            detail=bool(by_network),
            background=_BACKGROUND if all(member.blocks_without_labels for member in result) else "",
        ),
        *several.closing_sections(result),
    ]
    subject = networks[0] if len(networks) == 1 else "which network"
    return Summary(f"Which annotation explains {subject}?", _lead(result), sections, several.parts(result))


def _lead(result: Ranking) -> str:
    related = [member for member in result.results if member.verdict in ("explains", "partial")]
    one_network = len({member.network_name for member in result}) == 1
    if not related:
        if len(result) == 1:
            return result.results[0].reason
        if one_network:
            return f"None of the {len(result)} annotations is shown to explain this network."
        return "No annotation is shown to explain any of the networks."
    if not one_network:
        best = max(related, key=lambda member: member.explained)
        return f"The best pair is {best.annotation} on {best.network_name}. {best.reason}"
    lead = related[0].reason
    if related[0] is result[0] and len(result) > 1:
        lead += (
            f" It ties for first with {result[1].annotation}."
            if result[1].tied
            else f" It ranks first of {len(result)}."
        )
    return lead


def _order_remarks(result: Ranking) -> list[str]:
    if np.ptp([member.coverage for member in result]) <= _LIKE_COVERAGE or result[0].options["common"]:
        return []
    return ["Coverage differs, and can decide the order. To compare on shared nodes, use common=True (--common)."]


def _joints(result: Ranking) -> dict[str, Joint]:
    """Those of two annotations or more."""
    joints = {result[0].network_name: result.joint} if result.joint else result.joint_by_network
    return {name: joint for name, joint in joints.items() if len(joint.annotations) > 1}


def _together(result: Ranking) -> list[str]:
    lines = []
    for name, joint in _joints(result).items():
        n_ranked = sum(member.network_name == name for member in result)
        which = f"all {n_ranked}" if len(joint.annotations) == n_ranked else f"the best {len(joint.annotations)}"
        if n_ranked == 2:
            which = "the two"
        lines.append(
            f"Together, {which} annotations predict {with_interval(joint.explained, joint.explained_interval)} of the "
            f"pattern found in the links of {name}, and save {number(joint.saving)} nats."
        )
    return lines


def figures(result: Ranking) -> dict[str, Chart]:
    return several.figures(result) | {"ranking": _ranking_chart(result)}


def _ranking_chart(result: Ranking) -> Chart:
    shown, by_gain = result.results[:_MOST_BARS], result[0].definitions == 1
    names = [f"{several.title_of(member, result)} ({member.verdict})" for member in shown]
    colours = [{"explains": BLUE, "partial": PALE_BLUE}.get(member.verdict, GREY) for member in shown]

    def draw(ax: Any) -> None:
        if by_gain:
            gains = [member.gain for member in shown]
            charts.bars(ax, names, gains, colours, [number(gain) for gain in gains])
            ax.set_xlabel("nats saved against shuffled labels")
            return
        values, intervals = [member.explained for member in shown], [member.explained_interval for member in shown]
        charts.bars(ax, names, values, colours, [share(value) for value in values], intervals)
        charts.share_axis(ax, "share added" if shown[0].addition else "share of the pattern found in the links")

    which = "The annotations" if len(shown) == len(result) else f"The first {len(shown)} of {len(result):,} rows"
    caption = f"{which}, best first, with their verdicts."
    if not by_gain:
        caption += " Each line spans a 95% interval."
    return Chart(caption, draw, charts.bars_size(names))


def methods(result: Ranking) -> list[str]:
    sentences = []
    if result[0].options["common"]:
        sentences.append("Only labels on nodes that every annotation labelled were used.")
    if result[0].definitions == 1:
        sentences.append(version1.ORDER_SENTENCE)
    else:
        sentences.append(
            "Annotations were ranked by the share explained, and neighbours called tied if the paired 95% interval of "
            "their difference held zero."
        )
    if _joints(result):
        sentences.append(
            "The best annotations, at most ten, were used together by multiplying their predictions of each node's "
            "block, each raised to a fitted power whose cost was included."
        )
    if any(member.qvalue is not None for member in result):
        sentences.append("The p-values were adjusted for the false discovery rate (Benjamini and Hochberg 1995).")
    return sentences


VIEW = View(summary=summary, methods=methods, charts=figures, tables=several.tables)
