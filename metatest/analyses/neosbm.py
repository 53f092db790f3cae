"""`neosbm`: at which nodes do the annotation and the network part ways?"""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from metatest.analyses.inputs import LabelledNetwork, joined
from metatest.analyses.neosbm_tables import Groups, disputed_table, moves_table, suggested_table
from metatest.analyses.options.terms import NeosbmOptions
from metatest.analyses.result import Result
from metatest.io.networks.objects import as_network
from metatest.model.arrays import Frame, Series
from metatest.model.errors import UnusableAnnotationError, check_count
from metatest.model.options import takes
from metatest.report import neosbm as neosbm_report
from metatest.runtime.seeds import resolve_seed
from metatest.sbm.neo import Problem, Step, neo_path, slope
from metatest.stats.entropy import check_model

MAX_GROUPS = 3000  # each search holds a dense table of groups by groups
_FEWEST_IN_A_JUMP = 3
_LEAST_GAIN_OF_A_JUMP = 5.0  # nats: a likelihood ratio of about 150, the bar that a saving must also clear


@takes(NeosbmOptions)
def neosbm(network: Any, annotation: Any, *, options: NeosbmOptions) -> NeoPath:
    """Lock the nodes to their labels, then free them at a falling price, and follow the likelihood.

    The path shows whether the labels mark the network's best partition or another. For lists of nodes, use `audit`.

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
    seed, network = resolve_seed(options.rng), as_network(network)
    check_model(options.model, network.graph)
    data = LabelledNetwork.of(network, joined(network, annotation, options.id_map, options.numeric), options.unlabelled)
    data.require_groups()
    groups = Groups.of(data)
    if len(groups.titles) > MAX_GROUPS:
        raise UnusableAnnotationError(
            f"neosbm is limited to {MAX_GROUPS:,} groups, and {data.membership.name} has {len(groups.titles):,}. "
            "Use audit, or coarser labels such as a GO slim."
        )
    problem = Problem(data.network.graph, groups.codes, groups.sides, options.model)
    path = neo_path(problem, seed, options.n_jobs)
    return NeoPath(
        table=_path_table(path, data),
        disputed=disputed_table(data, groups, path, problem.likelihood),
        suggested=suggested_table(data, groups, path[0].blocks),
        moves=moves_table(data, groups, path),
        nodes=data.node_table(start=groups.spell(path[0].blocks), end=groups.spell(path[-1].blocks)),
        coverage=data.n_labelled / network.n_nodes,
        n_labelled=data.n_labelled,
        n_groups=len(data.labels.terms),
        numeric=data.membership.values is not None,
        overlapping=data.membership.overlapping,
        seed=seed,
        options=options.recorded(),
        **data.record(drawn=True),
    )


def _path_table(path: list[Step], data: LabelledNetwork) -> Frame:
    import pandas as pd

    prices = np.array([np.inf, *itertools.starmap(slope, itertools.pairwise(path))])
    freed = np.array([step.freed for step in path])
    values = np.array([step.log_likelihood for step in path])
    many = np.diff(freed, prepend=0) >= max(_FEWEST_IN_A_JUMP, data.n_labelled / 10)
    real = np.diff(values, prepend=values[0]) >= _LEAST_GAIN_OF_A_JUMP
    return pd.DataFrame({"theta": expit(-prices), "q": freed, "log_likelihood": values, "jump": many & real})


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
    numeric: bool = False
    overlapping: bool | None = None

    @property
    def jumps(self) -> Frame:
        """The steps that free at least a tenth of the labelled nodes, and at least three, at once, and gain 5 nats."""
        return self.table[self.table["jump"]]

    def partition(self, step: int = -1) -> Series:
        """A Series of each node's group at a step of the path; by default the last."""
        check_count("step", step, -len(self.table), len(self.table) - 1)
        moves = self.moves[self.moves["step"] <= step % len(self.table)].drop_duplicates("node", keep="last")
        groups = self.nodes.set_index("node")["start"].rename("group").copy()
        groups.update(moves.set_index("node")["group"])
        return groups
