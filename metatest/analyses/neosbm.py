"""`neosbm`: at which nodes do the annotation and the network part ways?"""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from metatest.analyses.inputs import LabelledNetwork, joined
from metatest.analyses.options.terms import NeosbmOptions
from metatest.analyses.result import Result, versions
from metatest.io.networks.objects import as_network
from metatest.model.arrays import Frame, Ints, adjacency, indicator
from metatest.model.errors import InputError, check_count
from metatest.model.options import takes
from metatest.report import neosbm as neosbm_report
from metatest.runtime.seeds import resolve_seed
from metatest.sbm.library import require_graph_tool
from metatest.sbm.neo import Step, neo_path, slope
from metatest.stats.moves import Likelihood

MAX_GROUPS = 3000
MAX_NODES_TIMES_GROUPS = 30_000_000


@takes(NeosbmOptions)
def neosbm(network: Any, annotation: Any, *, options: NeosbmOptions) -> NeoPath:
    """Lock the nodes to their labels, then free them at a falling price, and follow the likelihood.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    NeoPath
        A `table` of the steps of the path, and the nodes that move at each.

    Examples
    --------
    >>> import metatest as mt
    >>> mt.neosbm(mt.datasets.karate(), "faction", rng=1).table["q"].tolist()
    [0, 1]
    """
    require_graph_tool()
    seed, network, model = resolve_seed(options.rng), as_network(network), options.model
    data = LabelledNetwork.of(network, joined(network, annotation, options.id_map), options.unlabelled)
    data.require_groups()
    n_groups = len(data.labels.terms)
    if n_groups > MAX_GROUPS or n_groups * data.network.n_nodes > MAX_NODES_TIMES_GROUPS:
        raise InputError(
            f"neosbm is limited to {MAX_GROUPS:,} groups and {MAX_NODES_TIMES_GROUPS:,} nodes times groups; this has "
            f"{n_groups:,} groups on {data.network.n_nodes:,} nodes. Use coarser labels, such as a GO slim."
        )
    path, version = neo_path(data.network.edges, data.labels.codes, model, seed, options.n_jobs)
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
        options=options.recorded(),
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NeoPath(Result):
    """`table` has a row for each step, and `moves` the nodes that change group at each."""

    verb = "neosbm"
    view = neosbm_report.VIEW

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
