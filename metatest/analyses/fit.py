"""`fit`: the best block model of a network, without or with an annotation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from metatest.analyses.bestest import OVERLAP_RULE, coverage_facts
from metatest.analyses.inputs import ASSUMPTION, LabelledNetwork, joined, node_table
from metatest.analyses.result import NetworkRecord, Result, versions
from metatest.io.networks.objects import as_network
from metatest.model.arrays import Frame, Ints
from metatest.report import charts, partitions
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural
from metatest.runtime.seeds import RandomSource, resolve_seed
from metatest.sbm.codes import DirichletCode
from metatest.sbm.lengths import Hypothesis, check_effort, fit_all
from metatest.sbm.state import Candidate, Model


def fit(
    network: Any,
    annotation: Any = None,
    *,
    effort: str = "normal",
    degree_corrected: bool = True,
    nested: bool = True,
    unlabelled: str = "keep",
    id_map: Any = None,
    rng: RandomSource = None,
    n_jobs: int | None = -1,
) -> Fit:
    """Find the blocks with the shortest description. With an annotation, fit the metadata-aware model.

    `effort` is "quick", "normal" or "thorough".
    """
    budget, seed, network = check_effort(effort), resolve_seed(rng), as_network(network)
    data = None if annotation is None else LabelledNetwork.of(network, joined(network, annotation, id_map), unlabelled)
    analysed = data.network if data else network.canonical
    hypotheses = [Hypothesis(DirichletCode(data.labels.codes), label_lengths=False)] if data else []
    fits = fit_all(analysed.graph, hypotheses, Model(degree_corrected, nested), budget, seed, n_jobs)
    best, length = (
        (fits.annotations[0].aware_fit, fits.annotations[0].aware) if data else (fits.plain, fits.plain.length)
    )
    columns = hierarchy_columns(best)
    return Fit(
        description_length=length,
        null_length=fits.null,
        plain_length=fits.plain.length,
        restart_lengths=fits.restart_lengths,
        levels=[int(blocks.max()) for blocks in columns.values()],
        nodes=data.node_table(**columns) if data else node_table(network, analysed, **columns),
        seed=seed,
        options={
            "effort": effort,
            "degree_corrected": degree_corrected,
            "nested": nested,
            "unlabelled": unlabelled,
        },
        versions=versions(graph_tool=fits.version),
        **(data.record(drawn=True) if data else {"network": NetworkRecord.of(analysed, drawn=True)}),
    )


def by_size(blocks: Ints) -> Ints:
    """Number the blocks from 1, largest first."""
    _, first, codes, sizes = np.unique(blocks, return_index=True, return_inverse=True, return_counts=True)
    return np.asarray(np.argsort(np.lexsort((first, -sizes)))[codes] + 1)


def hierarchy_columns(candidate: Candidate) -> dict[str, Ints]:
    """Each node's block, and its group at each higher level that merges some but not all."""
    blocks = candidate.blocks
    columns = {"block": by_size(blocks)}
    for level in candidate.levels[1:]:
        merges, blocks = level.max() < len(level) - 1, level[blocks]
        if merges and level.max() > 0:
            columns[f"level_{len(columns) + 1}"] = by_size(blocks)
    return columns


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


AWARE_SENTENCE = (
    "In the metadata-aware model each label had its own distribution over blocks (Newman and Clauset 2016), "
    "integrated out under a Dirichlet prior."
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Result):
    """`levels` counts the groups at each level of the hierarchy, and `nodes` gives each node's."""

    verb = "fit"

    description_length: float
    null_length: float
    plain_length: float
    restart_lengths: list[float]
    levels: list[int]
    nodes: Frame

    @property
    def partition(self) -> Frame:
        """A Series of each node's block, numbered from 1, largest first."""
        return self.nodes.set_index("node")["block"]

    @property
    def n_blocks(self) -> int:
        return self.levels[0]

    def headline(self) -> dict[str, Any]:
        return {
            name: getattr(self, name)
            for name in ("annotation", "n_blocks", "description_length", "plain_length", "null_length")
        }

    def to_frame(self) -> Frame:
        return self.nodes

    def tables(self) -> dict[str, Frame]:
        return super().tables() | {"nodes": self.nodes}

    def summary(self) -> Summary:
        model = f"{model_name(self.options)} block model" + (
            f" that knows {self.annotation}" if self.annotation else ""
        )
        saved = number(self.null_length - self.description_length)
        lead = (
            f"The {model} finds {self.n_blocks:,} blocks in {self.network_name}, which shorten its "
            f"description by {saved} nats."
        )
        if self.n_blocks == 1:
            lead = (
                f"The {model} finds no blocks in {self.network_name}: no partition saves more than "
                "it costs to describe."
            )
        facts = [
            Fact("fit", number(self.description_length), f"with {plural(self.n_blocks, 'block')}"),
            Fact("one block", number(self.null_length), "no structure at all"),
        ]
        if self.annotation:
            labels = self.nodes["label"][self.nodes["label"] != ""]
            facts.append(Fact("plain", number(self.plain_length), "the best fit found without the annotation"))
            facts += coverage_facts(len(labels) / len(self.matches), len(labels), labels.nunique())
        if len(self.restart_lengths) > 1:
            facts.append(
                Fact(
                    "search noise",
                    number(np.ptp(self.restart_lengths)),
                    f"the range of {len(self.restart_lengths)} restarts",
                )
            )
        members = self.nodes.sort_values("degree", ascending=False, kind="stable").groupby("block")["node"]
        blocks = members.agg(size="size", members=list).reset_index()
        levels = [f"They nest into {', then '.join(map(str, self.levels[1:]))} groups."] * (len(self.levels) > 1)
        sections = [
            Section("Description lengths (nats; shorter is better)", facts=facts),
            Section("Blocks (members from the best linked)", levels, table=blocks, rows=8),
            self.input_section(ASSUMPTION if self.annotation else ""),
        ]
        return Summary(f"The blocks of {self.network_name}", lead, sections)

    def charts(self) -> dict[str, Chart]:
        lengths = {"one block": self.null_length, "plain fit": self.plain_length}
        lengths |= {"aware fit": self.description_length} if self.annotation else {}
        return partition_charts(self.network, self.nodes) | {"lengths": charts.lengths(lengths, list(lengths)[-1:])}

    def method_sentences(self) -> list[str]:
        return [search_sentence(self.options), *([OVERLAP_RULE, AWARE_SENTENCE] if self.annotation else [])]
