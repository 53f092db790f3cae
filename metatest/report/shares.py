"""The share that an annotation explains: how much, through which terms, and where it fails."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from metatest.model.arrays import Frame
from metatest.report import charts, version1
from metatest.report.inputs import coverage_facts
from metatest.report.links import members_by_block
from metatest.report.style import BLUE, DARK_ORANGE, ORANGE, PALE_BLUE
from metatest.report.summary import Chart, Fact, Section
from metatest.report.text import number, plural, share, shorten, visible

if TYPE_CHECKING:
    from metatest.analyses.explanation import Explanation

_TERM_COLUMNS = {
    "size": "members in the network",
    "part": "the term's part of the share explained; with that of the unlabelled nodes, the parts add up to it",
    "explained": "the share explained among its members alone",
    "block": "the block that holds most of its members",
}
_BLOCK_COLUMNS = {
    "labelled": "its nodes that have a label",
    "share": "its share of the pattern in the links",
    "explained": "the share explained among its nodes alone",
    "unexplained": "the part of the whole pattern that is left unexplained here",
    "best_terms": "the terms whose members are most nearly the block's",
    "members": "the best linked first",
}
_BACKGROUND = (
    "A block is a group of nodes that link to the rest of the network in the same way, such as the subunits of a "
    "complex. Blocks are found from the edges. The pattern is all that they say about where each node's links go, "
    "so 100% means that the annotation says as much as the blocks do, not that it predicts every edge."
)
_TOP_TERMS, _TOP_BLOCKS = 5, 3
_VISIBLE_PART = 0.001  # a smaller part would be a bar of no width


def _is_related(result: Explanation) -> bool:
    return result.verdict in ("explains", "partial")


def share_section(result: Explanation) -> Section:
    facts = [*_share_facts(result), *coverage_facts(result.coverage, result.n_labelled, result.n_groups)]
    background = "" if result.definitions == 1 else _BACKGROUND
    return Section("How much it explains", facts=facts, figures=["explained"], background=background)


def _share_facts(result: Explanation) -> list[Fact]:
    if result.definitions == 1:
        return [Fact("explained", share(result.explained), version1.EXPLAINED)]
    meaning = "how well it predicts where each node's links go, as a share of how well the node's fitted block does"
    if (addition := result.addition) is None:
        return [Fact("explained", share(result.explained), meaning)]
    facts = [
        Fact("given alone", share(addition.given_explained), f"{addition.given}: {meaning}"),
        Fact("together", share(addition.joint_explained), f"{addition.given} and {result.annotation}"),
        Fact(
            "added",
            share(result.explained),
            f"the difference, before rounding; the saving changes by {number(result.saving)} nats",
        ),
    ]
    for name, part, verb in (("inside", addition.inside, "labels"), ("outside", addition.outside, "does not label")):
        nodes = f"{plural(part.n_nodes, 'node')} that {addition.given} {verb}"
        meaning = f"the part added at the {nodes}, with {number(part.saving)} nats"
        facts.append(Fact(name, share(part.explained), meaning))
    return facts


def terms_with_members(result: Explanation) -> Frame | None:
    if result.terms is None or result.term_members is None or result.network is None or not result.network.nodes:
        return result.terms
    ids = np.array(result.network.nodes, dtype=object)[result.term_members.nodes]
    return result.terms.assign(
        members=[members.tolist() for members in np.split(ids, result.term_members.starts[1:-1])]
    )


def _blocks_by_unexplained(result: Explanation) -> Frame | None:
    """None where the blocks say nothing, and with `given`, where what is not added may yet be explained."""
    if result.blocks is None or not result.blocks_without_labels or result.addition:
        return None
    blocks = result.blocks.copy()
    blocks["members"] = blocks["block"].map(members_by_block(result.nodes))
    order = ["block", "size", "labelled", "share", "explained", "unexplained", "best_terms", "members"]
    return blocks[order].sort_values("unexplained", ascending=False, kind="stable")


def where_sections(result: Explanation) -> list[Section]:
    sections = []
    if (terms := terms_with_members(result)) is not None and _is_related(result):
        distinct = terms[terms["same_as"] == ""].drop(columns="same_as")
        if (distinct["term"] == distinct["name"]).all():
            distinct = distinct.drop(columns="term")
        if not result.blocks_without_labels:
            distinct = distinct.drop(columns="block")
        background = f"The annotation has {plural(len(terms), 'term')} in this network."
        if copies := len(terms) - len(distinct):
            background += f" The table leaves out {copies:,} with just the same members as another."
        if result.n_groups < len(distinct):
            background += f" Where a node can have only one, {result.n_groups:,} are used."
        sections.append(
            Section(
                "The terms that add most" if result.addition else "The terms that account for most",
                table=distinct,
                rows=_TOP_TERMS,
                brief=["name", "size", "part", "explained"],
                columns=_TERM_COLUMNS,
                file="terms",
                background=background,
            )
        )
    if (blocks := _blocks_by_unexplained(result)) is not None:
        sections.append(
            Section(
                "The blocks, from where most is left unexplained",
                table=blocks,
                rows=_TOP_BLOCKS,
                brief=["block", "size", "labelled", "explained", "unexplained", "members"],
                columns=_BLOCK_COLUMNS,
                file="blocks",
                detail=not _is_related(result),
            )
        )
    return sections


class _Bar(NamedTuple):
    name: str
    value: float
    colour: str


def lead_chart(result: Explanation) -> Chart:
    whole = f"Added to {result.addition.given}" if result.addition else "Explained"
    bars = [_Bar(f"{whole}, in all", result.explained, BLUE)]
    if result.terms is not None and _is_related(result):
        top = result.terms[(result.terms["part"] >= _VISIBLE_PART) & (result.terms["same_as"] == "")].head(_TOP_TERMS)
        bars += [_Bar(f"by {name}", part, PALE_BLUE) for name, part in zip(top["name"], top["part"], strict=True)]
    explained = result.addition.joint_explained if result.addition else result.explained
    bars.append(_Bar("Left unexplained, in all", 1 - explained, DARK_ORANGE))
    if (blocks := _blocks_by_unexplained(result)) is not None:
        for row in blocks[blocks["unexplained"] >= _VISIBLE_PART].head(_TOP_BLOCKS).to_dict("records"):
            best_linked = ", ".join(shorten(visible(name), 20) for name in row["members"][:2])
            name = f"in block {row['block']} ({plural(row['size'], 'node')}, such as {best_linked})"
            bars.append(_Bar(name, row["unexplained"], ORANGE))
    names, values, colours = zip(*bars, strict=True)

    def draw(ax: Any) -> None:
        intervals = np.full((len(bars), 2), np.nan)
        intervals[0] = result.explained_interval or np.nan
        charts.bars(ax, names, values, colours, [share(value) for value in values], intervals)
        charts.share_axis(ax, "share of the pattern found in the links")

    caption = (
        "What the annotation explains, with its 95% interval and the terms that account for most; and what it "
        "leaves unexplained, with the blocks that hold most of that."
    )
    return Chart(caption, draw, charts.bars_size(names))
