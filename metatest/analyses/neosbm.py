"""`neosbm`: at which nodes do the annotation and the network part ways?"""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from metatest.analyses.bestest import MODEL_NAMES, OVERLAP_RULE, coverage_facts
from metatest.analyses.inputs import ASSUMPTION, LabelledNetwork, joined
from metatest.analyses.result import Result, versions
from metatest.io.networks.objects import as_network
from metatest.model.arrays import Frame, Ints, adjacency, indicator
from metatest.model.errors import InputError, check_choice, check_count
from metatest.report import charts
from metatest.report.summary import Chart, Fact, Section, Summary
from metatest.report.text import number, plural
from metatest.runtime.seeds import RandomSource, resolve_seed
from metatest.sbm.library import require_graph_tool
from metatest.sbm.neo import Step, neo_path, slope
from metatest.stats.moves import Likelihood

MAX_GROUPS = 3000
MAX_NODES_TIMES_GROUPS = 30_000_000


def neosbm(
    network: Any,
    annotation: Any,
    *,
    model: str = "dc",
    unlabelled: str = "keep",
    id_map: Any = None,
    rng: RandomSource = None,
    n_jobs: int | None = -1,
) -> NeoPath:
    """Lock the nodes to their labels, then free them at a falling price, and follow the likelihood.

    `model` is "dc" or "bernoulli". Unlabelled nodes join any group at no price, or leave the network
    with `unlabelled="drop"`.
    """
    check_choice("model", model, ("dc", "bernoulli"))
    require_graph_tool()
    seed, network = resolve_seed(rng), as_network(network)
    data = LabelledNetwork.of(network, joined(network, annotation, id_map), unlabelled)
    data.require_groups()
    n_groups = len(data.labels.terms)
    if n_groups > MAX_GROUPS or n_groups * data.network.n_nodes > MAX_NODES_TIMES_GROUPS:
        raise InputError(
            f"neosbm is limited to {MAX_GROUPS:,} groups and {MAX_NODES_TIMES_GROUPS:,} nodes times groups; this has "
            f"{n_groups:,} groups on {data.network.n_nodes:,} nodes. Use coarser labels, such as a GO slim."
        )
    path, version = neo_path(data.network.edges, data.labels.codes, model, seed, n_jobs)
    return NeoPath(
        table=_path_table(path, data.n_labelled),
        disputed=_disputed(data, path, model),
        suggested=_suggested(data, path[0].blocks),
        moves=_moves(data, path),
        nodes=data.node_table(start=data.labels.spell(path[0].blocks), end=data.labels.spell(path[-1].blocks)),
        coverage=data.n_labelled / network.n_nodes,
        n_labelled=data.n_labelled,
        n_groups=n_groups,
        seed=seed,
        options={"model": model, "unlabelled": unlabelled},
        versions=versions(graph_tool=version),
        **data.record(),
    )


def _path_table(path: list[Step], n_labelled: int) -> Frame:
    import pandas as pd

    prices = np.array([np.inf, *itertools.starmap(slope, itertools.pairwise(path))])
    freed = np.array([step.freed for step in path])
    return pd.DataFrame(
        {
            "theta": expit(-prices),
            "q": freed,
            "log_likelihood": [step.log_likelihood for step in path],
            "jump": np.diff(freed, prepend=0) >= max(3, n_labelled / 10),
        }
    )


def _edges_to_labels(data: LabelledNetwork, nodes: Ints, groups: Ints) -> Ints:
    """Each node's edges to the nodes that carry the label beside it: a count that users can check."""
    codes, labelled = data.labels.codes, np.flatnonzero(data.labels.labelled)
    shape = len(codes), len(data.labels.terms)
    counts = adjacency(data.network.edges, len(codes))[nodes] @ indicator(labelled, codes[labelled], shape)
    wanted = indicator(np.arange(len(nodes)), groups, counts.shape)
    return np.asarray((counts * wanted).sum(axis=1), dtype=np.int64)


def _disputed(data: LabelledNetwork, path: list[Step], model: str) -> Frame:
    """Each freed node, as it stands at the step that first frees it."""
    import pandas as pd

    codes, likelihood = data.labels.codes, Likelihood(data.network.edges, data.labels.codes, model)
    step, preferred = np.zeros((2, len(codes)), dtype=np.int64)
    gain = np.zeros(len(codes))
    for index, blocks in enumerate(one.blocks for one in path):
        nodes = np.flatnonzero((step == 0) & data.labels.labelled & (blocks != codes))
        step[nodes], preferred[nodes], gain[nodes] = index, blocks[nodes], likelihood.gains(blocks, nodes)
    nodes = np.flatnonzero(step)
    table = pd.DataFrame(
        {
            "node": [data.network.nodes[node] for node in nodes],
            "label": data.labels.spell(codes[nodes]),
            "preferred": data.labels.spell(preferred[nodes]),
            "gain": gain[nodes],
            "edges_to_label": _edges_to_labels(data, nodes, codes[nodes]),
            "edges_to_preferred": _edges_to_labels(data, nodes, preferred[nodes]),
            "step": step[nodes],
        }
    )
    return table.sort_values(["step", "gain"], ascending=[True, False], ignore_index=True)


def _suggested(data: LabelledNetwork, blocks: Ints) -> Frame:
    """The model must put every node somewhere, so only a group that the node has an edge to is suggested."""
    import pandas as pd

    nodes = np.flatnonzero(~data.labels.labelled)
    support = _edges_to_labels(data, nodes, blocks[nodes])
    table = pd.DataFrame(
        {
            "node": [data.network.nodes[node] for node in nodes],
            "suggested": data.labels.spell(blocks[nodes]),
            "edges_to_suggested": support,
            "degree": data.network.degrees[nodes],
        }
    )
    return table[support > 0].sort_values(["edges_to_suggested", "degree"], ascending=[False, True], ignore_index=True)


def _moves(data: LabelledNetwork, path: list[Step]) -> Frame:
    import pandas as pd

    titles = data.labels.titles()
    rows = [
        (index, data.network.nodes[node], titles[after.blocks[node]])
        for index, (before, after) in enumerate(itertools.pairwise(path), 1)
        for node in np.flatnonzero(before.blocks != after.blocks)
    ]
    return pd.DataFrame(rows, columns=["step", "node", "group"]).astype({"step": np.int64})


_COLUMNS = {
    "preferred": "the group that the node joins when it is first freed",
    "gain": "the log-likelihood that it would lose by going back alone",
    "edges_to_label": "its edges to nodes with its own label",
    "edges_to_preferred": "its edges to nodes with the preferred label",
    "edges_to_suggested": "its edges to nodes that carry the suggested label",
    "theta": "the prior chance of being free at which this step becomes the best",
    "q": "the nodes that are off their label",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NeoPath(Result):
    """`table` has a row for each step, and `moves` the nodes that change group at each."""

    verb = "neosbm"

    table: Frame
    disputed: Frame
    suggested: Frame
    moves: Frame
    nodes: Frame
    coverage: float
    n_labelled: int
    n_groups: int

    @property
    def jumps(self) -> Frame:
        """The steps that free at least a tenth of the labelled nodes, and at least three, at once."""
        return self.table[self.table["jump"]]

    def partition(self, step: int = -1) -> Frame:
        """A Series of each node's group at a step of the path; by default the last."""
        check_count("step", step, -len(self.table), len(self.table) - 1)
        moves = self.moves[self.moves["step"] <= step % len(self.table)].drop_duplicates("node", keep="last")
        groups = self.nodes.set_index("node")["start"].rename("group").copy()
        groups.update(moves.set_index("node")["group"])
        return groups

    def headline(self) -> dict[str, Any]:
        return {
            "annotation": self.annotation,
            "freed": int(self.table["q"].iloc[-1]),
            "jumps": len(self.jumps),
            "start": float(self.table["log_likelihood"].iloc[0]),
            "end": float(self.table["log_likelihood"].iloc[-1]),
            "coverage": self.coverage,
        }

    def to_frame(self) -> Frame:
        return self.table

    def tables(self) -> dict[str, Frame]:
        own = {name: getattr(self, name) for name in ("disputed", "suggested", "moves", "nodes")}
        return super().tables() | {"path": self.table.reset_index(names="step"), **own}

    def summary(self) -> Summary:
        row = self.headline()
        rise = (
            f"freeing {row['freed']:,} of {plural(self.n_labelled, 'labelled node')} gains "
            f"{number(row['end'] - row['start'])} nats"
        )
        if not row["freed"]:
            lead = (
                f"The network disputes no label of {self.annotation}: no better partition into as "
                "many groups was found."
            )
        elif row["jumps"]:
            lead = (
                f"{self.annotation} marks a different structure from the network's best one: the path jumps by "
                f"{int(self.table['q'].diff().max()):,} nodes at once, and {rise}."
            )
        else:
            lead = f"{self.annotation} leads to the network's best partition without a jump: {rise}."
        facts = [
            Fact("start", f"{row['start']:,.2f}", "log-likelihood with every labelled node locked to its label"),
            Fact(
                "end",
                f"{row['end']:,.2f}",
                f"with {plural(row['freed'], 'node')} freed, in {plural(len(self.table) - 1, 'step')}",
            ),
            *coverage_facts(self.coverage, self.n_labelled, self.n_groups),
        ]
        caution = ["The path does not test the labels: even random ones have one. For a verdict, use explain."]
        linked = self.disputed["edges_to_preferred"] >= self.disputed["edges_to_label"].clip(lower=1)
        role = [
            "These have no edge to the label that they prefer, or fewer than to their own. They share a role with "
            "its group, such as being a hub or a bridge: do not read that as membership."
        ]
        sections = [Section(f"Path ({self.options['model']} model)", caution, facts)]
        for heading, notes, table, most in (
            ("Disputed nodes whose edges support another label, in the order freed", [], self.disputed[linked], 10),
            ("Disputed nodes that move for a role", role, self.disputed[~linked], 5),
            ("Groups suggested for unlabelled nodes", [], self.suggested, 5),
        ):
            brief = [name for name in table.columns if name != "step"]
            if len(table):
                sections.append(Section(heading, notes, table=table, rows=most, brief=brief, columns=_COLUMNS))
        sections.append(Section("Steps", table=self.tables()["path"], columns=_COLUMNS, report_only=True))
        title = f"Where do {self.annotation} and {self.network_name} part ways?"
        return Summary(title, lead, [*sections, self.input_section(ASSUMPTION)])

    def charts(self) -> dict[str, Chart]:
        return {"path": charts.neo_path(self.table["q"], self.table["log_likelihood"], self.table["jump"].tolist())}

    def method_sentences(self) -> list[str]:
        unlabelled = "were removed" if self.options["unlabelled"] == "drop" else "were free throughout"
        return [
            OVERLAP_RULE,
            f"The neoSBM (Peel et al. 2017) was fitted under the {MODEL_NAMES[self.options['model']]} "
            "block model, with as many "
            "groups as labels, by simulated annealing over a range of prices for freeing a node. "
            f"Unlabelled nodes {unlabelled}.",
            "Its path is the upper concave hull of log-likelihood against the number of freed nodes.",
        ]
