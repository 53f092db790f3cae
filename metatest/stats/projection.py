"""What holds a term together in a two-sided network, where nodes of one side have no edges among them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from metatest.model.arrays import Ints, Sparse
from metatest.model.graph import Graph
from metatest.stats.terms import entry_rows, mean_weight

_MOST_PAIRS = 10_000_000  # past it, pairs are sampled, so that hubs do not make the work quadratic
_SAMPLED_GROUP = 32  # each node is then paired with up to this many of a partner's others


def counted_graph(graph: Graph, memberships: Sequence[Sparse]) -> Graph:
    """The graph in which terms' internal weight is counted: the network itself, unless it has two sides.

    Then two nodes of an annotated side are linked by the partners that they share. A partner with d edges gives each
    pair of its nodes 1 / (d - 1), so a node's weight is still its degree. If a term spans both sides, the edges count
    too. Weights are then in units of their mean.
    """
    from scipy import sparse

    if graph.sides is None:
        return graph
    on_side = np.concatenate([matrix.T @ np.eye(2)[graph.sides] for matrix in memberships]) > 0
    arcs: Sparse = sparse.csr_array(graph.arcs / mean_weight(graph))
    parts = [_shared(by_partner) for side, by_partner in enumerate(_by_partner(arcs)) if on_side[:, side].any()]
    if on_side.all(axis=1).any():
        parts += _by_partner(arcs)
    pairs = sparse.triu(reduce(add, parts), k=1, format="csr").sorted_indices().tocoo()
    return Graph(graph.n_nodes, np.column_stack([pairs.row, pairs.col]), weights=pairs.data.astype(float))


def _by_partner(arcs: Sparse) -> list[Sparse]:
    """For each side, a row for each partner with its edges to that side's nodes."""
    return [arcs.T.tocsr(), arcs]


def _shared(by_partner: Sparse) -> Sparse:
    from scipy import sparse

    groups, degrees = entry_rows(by_partner), np.diff(by_partner.indptr).astype(np.int64)
    if (degrees**2).sum() > 2 * _MOST_PAIRS:
        groups = _dealt(groups, degrees)
    sizes, strengths = np.bincount(groups)[groups], np.bincount(groups, by_partner.data)[groups]
    scaled = by_partner.data * np.sqrt(sizes / np.maximum(sizes - 1, 1) / strengths)
    incidence = sparse.csr_array((scaled, (groups, by_partner.indices)), (int(groups.max()) + 1, by_partner.shape[1]))
    return sparse.csr_array(incidence.T @ incidence)


def _dealt(partners: Ints, degrees: Ints) -> Ints:
    """Deal each partner's nodes into even groups. The deal is fixed and never sees a term, so tests stay valid."""
    n_groups = -(-degrees // _SAMPLED_GROUP)
    order = np.lexsort((np.random.default_rng(0).random(len(partners)), partners))
    groups = np.empty_like(partners)
    groups[order] = (np.cumsum(n_groups) - n_groups)[partners] + np.arange(len(partners)) % n_groups[partners]
    return groups
