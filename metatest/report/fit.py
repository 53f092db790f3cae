"""The words, tables and figures of `fit`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report import charts, partitions, version1
from metatest.report.edge_charts import edge_charts
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.links import members_by_block
from metatest.report.map_files import MAP_SECTION
from metatest.report.methods import label_sentence
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.explanation import Explanation
    from metatest.analyses.fit import Fit
    from metatest.analyses.result import Result

_BACKGROUND = (
    "A block is a group of nodes that link to the rest of the network in the same way. A dense complex can be a "
    "block, but so can a set of hubs, or many nodes with few links that have none to each other."
)


def model_name(options: Mapping[str, Any]) -> str:
    return (
        f"{'nested' if options['nested'] else 'flat'}, "
        f"{'degree-corrected' if options['degree_corrected'] else 'uncorrected'}"
    )


def search_sentence(options: Mapping[str, Any]) -> str:
    return (
        f"Description lengths were those of the {model_name(options)} stochastic block model (Peixoto 2017), "
        f"minimised by simulated annealing with merges and splits, at {options['effort']} effort."
    )


def aware_sentence(result: Result) -> str:
    if result.definitions == 1:
        return version1.AWARE_SENTENCE
    return (
        "In the metadata-aware model, which generalises that of Newman and Clauset 2016, each node's block was coded "
        "by the weighted votes of all its terms, at a cost that included every setting that was tuned."
    )


def weights_sentence(result: Result) -> str:
    if result.network is None or not result.network.weighted:
        return ""
    return (
        "Edge weights were modelled as normal within each pair of blocks (Peixoto 2018), after conversion to normal "
        "scores and removal of each node's own effect."
    )


EDGES_SECTION = Section(
    "The edges, with the nodes in groups",
    figures=["adjacency", "adjacency_blocks", "network", "network_blocks"],
    report_only=True,
)


def _has_values(nodes: Frame) -> bool:
    return "value" in nodes and bool(nodes["value"].notna().any())


def values_section(nodes: Frame) -> list[Section]:
    return [Section("The values in each block", figures=["values"], report_only=True)] if _has_values(nodes) else []


def partition_charts(result: Fit | Explanation) -> dict[str, Chart]:
    """The figures that set the labels, if there are any, beside the fitted blocks."""
    nodes, figures = result.nodes, edge_charts(result.network, result.nodes)
    if "label" in nodes:
        cells = nodes[nodes["label"] != ""].groupby(["label", "block"]).size().reset_index()
        figures["contingency"] = partitions.contingency(cells, "labels", "fitted blocks", "block")
    if _has_values(nodes):
        figures["values"] = partitions.values_by_block(nodes.dropna(subset="value"), str(result.annotation))
    return figures


def headline(result: Fit) -> dict[str, Any]:
    return {
        name: getattr(result, name)
        for name in ("annotation", "n_blocks", "description_length", "plain_length", "null_length")
    }


def main_table(result: Fit) -> Frame:
    return result.nodes


def tables(result: Fit) -> dict[str, Frame]:
    return {"nodes": result.nodes}


def _is_structured(result: Fit) -> bool:
    """A two-sided network has a block on each side to begin with."""
    return result.n_blocks > (2 if result.network and result.network.two_sided else 1)


def summary(result: Fit) -> Summary:
    model = f"{model_name(result.options)} block model" + (
        f" that knows {result.annotation}" if result.annotation else ""
    )
    saved = number(result.null_length - result.description_length)
    lead = (
        f"The {model} finds {result.n_blocks:,} blocks in {result.network_name}, which shorten its "
        f"description by {saved} nats."
    )
    if not _is_structured(result):
        lead = (
            f"The {model} finds no blocks in {result.network_name}: no partition saves more than it costs to describe."
        )
    facts = [
        Fact("fit", number(result.description_length), f"with {plural(result.n_blocks, 'block')}"),
        Fact("null", number(result.null_length), "no structure at all"),
    ]
    if result.annotation:
        labels = result.nodes["label"][result.nodes["label"] != ""]
        facts.append(Fact("plain", number(result.plain_length), "the best fit found without the annotation"))
        facts += coverage_facts(
            len(labels) / len(result.nodes if result.matches is None else result.matches), len(labels), labels.nunique()
        )
    if len(result.restart_lengths) > 1:
        facts.append(
            Fact(
                "search noise",
                number(np.ptp(result.restart_lengths)),
                f"the range of {len(result.restart_lengths)} restarts",
            )
        )
    blocks = result.nodes.groupby("block").size().reset_index(name="size")
    blocks["members"] = blocks["block"].map(members_by_block(result.nodes))
    levels = []
    if len(result.levels) > 1:
        levels.append(f"They nest into {', then '.join(plural(level, 'group') for level in result.levels[1:])}.")
    sections = [
        Section(
            "Blocks (members from the best linked)", levels, table=blocks, rows=8, file="nodes", background=_BACKGROUND
        ),
        MAP_SECTION,
        *values_section(result.nodes),
        Section("Description lengths (nats; shorter is better)", facts=facts, figures=["lengths"]),
        Section("The labels against the blocks", figures=["contingency"], report_only=True),
        EDGES_SECTION,
        input_section(result, ASSUMPTION if result.annotation else ""),
    ]
    return Summary(f"The blocks of {result.network_name}", lead, sections)


def figures(result: Fit) -> dict[str, Chart]:
    lengths = {"null: no structure": result.null_length}
    if result.annotation:
        lengths["plain: the best fit without the annotation"] = result.plain_length
    lengths[f"fit: {plural(result.n_blocks, 'block')}"] = result.description_length
    return partition_charts(result) | {"lengths": charts.lengths(lengths, list(lengths)[-1:])}


def methods(result: Fit) -> list[str]:
    sentences = [search_sentence(result.options), weights_sentence(result)]
    if result.annotation:
        sentences += [aware_sentence(result), label_sentence(result)]
    return sentences


VIEW = View(headline=headline, main_table=main_table, tables=tables, summary=summary, charts=figures, methods=methods)
