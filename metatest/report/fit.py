"""The words, tables and figures of `fit`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from metatest.model.arrays import Frame
from metatest.report import charts, partitions, version1
from metatest.report.inputs import ASSUMPTION, coverage_facts, input_section
from metatest.report.methods import OVERLAP_RULE
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural
from metatest.report.view import View

if TYPE_CHECKING:
    from metatest.analyses.fit import Fit
    from metatest.analyses.result import NetworkRecord, Result


def model_name(options: Mapping[str, Any]) -> str:
    return (
        f"{'nested' if options['nested'] else 'flat'}, "
        f"{'degree-corrected' if options['degree_corrected'] else 'uncorrected'}"
    )


def search_sentence(options: Mapping[str, Any]) -> str:
    return (
        f"Description lengths were those of the {model_name(options)} stochastic block model (Peixoto 2017), "
        f"minimised by merging and simulated annealing at {options['effort']} effort."
    )


def aware_sentence(result: Result) -> str:
    if result.definitions == 1:
        return version1.AWARE_SENTENCE
    return (
        "In the metadata-aware model, which generalises that of Newman and Clauset 2016, each node's block was coded "
        "by the weighted votes of all its terms, at a cost that included every setting that was tuned."
    )


def partition_charts(record: NetworkRecord | None, nodes: Frame) -> dict[str, Chart]:
    """The figures that set the labels, if there are any, beside the fitted blocks."""
    found = {}
    if "label" in nodes:
        cells = nodes[nodes["label"] != ""].groupby(["label", "block"]).size().reset_index()
        found["contingency"] = partitions.contingency(cells, "labels", "fitted blocks")
    if record is None or record.nodes is None or record.edges is None:
        return found
    ordered = nodes.set_index("node").loc[list(record.nodes)]
    groups = {
        title: ordered[name].astype(str)
        for title, name in (("labels", "label"), ("fitted blocks", "block"))
        if name in nodes
    }
    found = {"adjacency": partitions.adjacency(record.edges, groups), **found}
    if record.n_nodes <= partitions.MOST_DRAWN_NODES:
        found["network"] = partitions.network(record.edges, groups)
    return found


def headline(result: Fit) -> dict[str, Any]:
    return {
        name: getattr(result, name)
        for name in ("annotation", "n_blocks", "description_length", "plain_length", "null_length")
    }


def main_table(result: Fit) -> Frame:
    return result.nodes


def tables(result: Fit) -> dict[str, Frame]:
    return {"nodes": result.nodes}


def summary(result: Fit) -> Summary:
    model = f"{model_name(result.options)} block model" + (
        f" that knows {result.annotation}" if result.annotation else ""
    )
    saved = number(result.null_length - result.description_length)
    lead = (
        f"The {model} finds {result.n_blocks:,} blocks in {result.network_name}, which shorten its "
        f"description by {saved} nats."
    )
    if result.n_blocks == 1:
        lead = (
            f"The {model} finds no blocks in {result.network_name}: no partition saves more than it costs to describe."
        )
    facts = [
        Fact("fit", number(result.description_length), f"with {plural(result.n_blocks, 'block')}"),
        Fact("one block", number(result.null_length), "no structure at all"),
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
    members = result.nodes.sort_values("degree", ascending=False, kind="stable").groupby("block")["node"]
    blocks = members.agg(size="size", members=list).reset_index()
    levels = []
    if len(result.levels) > 1:
        levels.append(f"They nest into {', then '.join(map(str, result.levels[1:]))} groups.")
    sections = [
        Section("Description lengths (nats; shorter is better)", facts=facts),
        Section("Blocks (members from the best linked)", levels, table=blocks, rows=8),
        input_section(result, ASSUMPTION if result.annotation else ""),
    ]
    return Summary(f"The blocks of {result.network_name}", lead, sections)


def figures(result: Fit) -> dict[str, Chart]:
    lengths = {"one block": result.null_length, "plain fit": result.plain_length}
    lengths |= {"aware fit": result.description_length} if result.annotation else {}
    return partition_charts(result.network, result.nodes) | {"lengths": charts.lengths(lengths, list(lengths)[-1:])}


def methods(result: Fit) -> list[str]:
    return [search_sentence(result.options), *([OVERLAP_RULE, aware_sentence(result)] if result.annotation else [])]


VIEW = View(headline=headline, main_table=main_table, tables=tables, summary=summary, charts=figures, methods=methods)
