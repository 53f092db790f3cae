"""`fit`: the best block model of a network, without or with an annotation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from metatest.analyses.inputs import FITTED_TO, LabelledNetwork, fingerprint, joined, node_table
from metatest.analyses.options.models import FitOptions
from metatest.analyses.result import NetworkRecord, Result, versions
from metatest.analyses.study import Subject
from metatest.io.matching.id_maps import as_id_maps
from metatest.io.matching.joining import symbols_of
from metatest.io.networks.objects import as_network
from metatest.model.arrays import Frame, Ints, Series
from metatest.model.options import takes
from metatest.report import fit as fit_report
from metatest.runtime.seeds import resolve_seed
from metatest.sbm.candidates import Candidate, Model
from metatest.sbm.lengths import check_effort, fit_all


@takes(FitOptions)
def fit(network: Any, annotation: Any = None, *, options: FitOptions) -> Fit:
    """Find the blocks with the shortest description. With an annotation, fit the metadata-aware model.

    Parameters
    ----------
    network : Network, path, graph, matrix or DataFrame
        The network, in any accepted form.
    annotation : Annotation, path, attribute name, Series, dict or sequence
        Labels, terms or numbers for its nodes.

    Returns
    -------
    Fit
        The `partition`, its `description_length`, and the hierarchy above it.

    Examples
    --------
    >>> import metatest as mt
    >>> mt.fit(mt.datasets.karate(), degree_corrected=False, rng=1).n_blocks
    2
    """
    effort, model = check_effort(options.effort), Model(options.degree_corrected, options.nested)
    seed, network = resolve_seed(options.rng), as_network(network)
    if annotation is None:
        fits = fit_all(network.canonical.graph, [], model, effort, seed, options.n_jobs)
        length, columns = fits.plain.length, hierarchy_columns(fits.plain)
        nodes = node_table(network, network.canonical, symbols_of(network, as_id_maps(options.id_map)), **columns)
        inputs: dict[str, Any] = {"network": NetworkRecord.of(network.canonical, drawn=True)}
    else:
        membership = joined(network, annotation, options.id_map, options.numeric)
        data = LabelledNetwork.of(network, membership, options.unlabelled)
        fits = fit_all(data.network.graph, [Subject(data).hypothesis(0, seed)], model, effort, seed, options.n_jobs)
        length, columns = fits.annotations[0].aware, hierarchy_columns(fits.annotations[0].aware_fit)
        nodes, inputs = data.node_table(**columns), data.record(drawn=True)
    return Fit(
        description_length=length,
        null_length=fits.null,
        plain_length=fits.plain.length,
        restart_lengths=fits.restart_lengths,
        levels=[int(blocks.max()) for blocks in columns.values()],
        nodes=nodes,
        seed=seed,
        options=options.recorded(),
        versions=versions(graph_tool=fits.version),
        **inputs,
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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Result):
    """`levels` counts the groups at each level of the hierarchy, and `nodes` gives each node's."""

    verb = "fit"
    view = fit_report.VIEW

    description_length: float
    null_length: float
    plain_length: float
    restart_lengths: list[float]
    levels: list[int]
    nodes: Frame

    @property
    def partition(self) -> Series:
        """A Series of each node's block, numbered from 1, largest first."""
        blocks = self.nodes.set_index("node")["block"]
        if self.network and self.network.nodes is not None and self.network.edges is not None:
            blocks.attrs[FITTED_TO] = fingerprint(self.network.nodes, self.network.edges)
        return blocks

    @property
    def n_blocks(self) -> int:
        return self.levels[0]
