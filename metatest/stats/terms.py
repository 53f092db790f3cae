"""Exact quantities for each of many overlapping terms, given as a sparse term-by-node matrix."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaln

from metatest.model.arrays import Floats, Ints, Mask, Sparse, indicator
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel
from metatest.stats.null import HELD, Null

_TERMS_AT_ONCE = 1024  # bounds the terms-by-strata products: matched cells can number a third of the nodes


def mean_weight(graph: Graph) -> float:
    """The weight that counts as one edge wherever a likelihood needs a unit."""
    return 1.0 if graph.weights is None else float(graph.weights.mean())


def single_links(graph: Graph, nodes: Ints | None = None) -> Sparse:
    """Each linked pair among `nodes` once, with its weight in both directions, under its end of lower degree."""
    from scipy import sparse

    pairs = sparse.triu(graph.links, format="csr").tocoo()
    n_nodes, position = graph.n_nodes, np.arange(graph.n_nodes)
    if nodes is not None:
        n_nodes, position = len(nodes), np.full(graph.n_nodes, -1)
        position[nodes] = np.arange(len(nodes))
    ends = position[np.stack([pairs.row, pairs.col])]
    kept = (ends >= 0).all(axis=0)
    ends = ends[:, kept]
    degrees = np.bincount(ends.ravel(), minlength=n_nodes)
    ends = np.where(degrees[ends[0]] > degrees[ends[1]], ends[::-1], ends)
    return sparse.csr_array((pairs.data[kept], (ends[0], ends[1])), shape=(n_nodes, n_nodes))


def internal_structure(terms: Sparse, links: Sparse) -> tuple[Ints, Ints]:
    """Each term's number of internal links, and the size of its largest connected part."""
    counts, largest = _structure(*wide(terms.indptr, terms.indices, links.indptr, links.indices))
    return counts, largest


def internal_weight(terms: Sparse, links: Sparse) -> Floats:
    """The sum of the entries of `links` between each term's members."""
    return np.bincount(entry_rows(terms), weight_to_own_term(terms, links), terms.shape[0]).astype(float)


def internal_edges(terms: Sparse, graph: Graph) -> Ints:
    """Two opposite arcs count as two."""
    return internal_structure(terms, indicator(graph.edges[:, 0], graph.edges[:, 1], (graph.n_nodes,) * 2))[0]


def wide(*arrays: Ints) -> list[Ints]:
    """Indices of one type, so that each kernel is compiled once."""
    return [array.astype(np.int64, copy=False) for array in arrays]


def entry_rows(matrix: Sparse) -> Ints:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def entries(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    return np.asarray(matrix[rows, columns]) if len(rows) else np.zeros(0)


def weight_to_own_term(terms: Sparse, links: Sparse) -> Floats:
    """For each stored entry of `terms`, the weight of that member's links to the term's other members."""
    arrays = wide(terms.indptr, terms.indices, links.indptr, links.indices)
    return np.asarray(_sum_inside(*arrays, links.data.astype(float, copy=False)))


@kernel
def _sum_inside(indptr: Ints, members: Ints, link_indptr: Ints, neighbours: Ints, weights: Floats) -> Floats:
    inside, owner = np.zeros(len(members)), np.full(len(link_indptr) - 1, -1)
    for term in range(len(indptr) - 1):
        for node in members[indptr[term] : indptr[term + 1]]:
            owner[node] = term
        for entry in range(indptr[term], indptr[term + 1]):
            for link in range(link_indptr[members[entry]], link_indptr[members[entry] + 1]):
                if owner[neighbours[link]] == term:
                    inside[entry] += weights[link]
    return inside


@kernel
def _structure(indptr: Ints, members: Ints, link_indptr: Ints, neighbours: Ints) -> tuple[Ints, Ints]:
    n_terms, n_nodes = len(indptr) - 1, len(link_indptr) - 1
    counts, largest = np.zeros(n_terms, dtype=np.int64), np.ones(n_terms, dtype=np.int64)
    owner, parent, size = np.full(n_nodes, -1), np.arange(n_nodes), np.ones(n_nodes, dtype=np.int64)
    for term in range(n_terms):
        for node in members[indptr[term] : indptr[term + 1]]:
            owner[node], parent[node], size[node] = term, node, 1
        for node in members[indptr[term] : indptr[term + 1]]:
            for other in neighbours[link_indptr[node] : link_indptr[node + 1]]:
                if owner[other] == term:
                    counts[term] += 1
                    a, b = root(parent, node), root(parent, other)
                    if a != b:
                        parent[a] = b
                        size[b] += size[a]
                        largest[term] = max(largest[term], size[b])
    return counts, largest


@kernel
def root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def expected_weight(terms: Sparse, links: Sparse, null: Null) -> tuple[Floats, Mask]:
    """Each term's mean internal weight over all shuffles, and whether any shuffle changes its members."""
    strata = null.strata
    nodes = np.flatnonzero(strata != HELD)
    in_stratum = indicator(nodes, strata[nodes], (len(strata), int(strata.max()) + 1))
    sizes = in_stratum.sum(axis=0).astype(float)
    between = (in_stratum.T @ links @ in_stratum).tocsr()
    shares = ((terms @ in_stratum) / sizes).tocsr()
    spread = shares - shares * shares
    chunks = (shares[start : start + _TERMS_AT_ONCE] for start in range(0, terms.shape[0], _TERMS_AT_ONCE))
    with_replacement = np.concatenate([((chunk @ between) * chunk).sum(axis=1) for chunk in chunks])
    # Within a stratum, the second end is drawn without replacement.
    expected = with_replacement - spread @ (between.diagonal() / np.maximum(sizes - 1, 1))
    return np.where(expected > 1e-12 * with_replacement, expected, 0.0), spread.sum(axis=1) > 1e-12


def two_block_saving(terms: Sparse, internal: Floats, graph: Graph, unit: float) -> Floats:
    """The nats saved by a degree-corrected SBM of a term against the rest, over one block.

    Degrees and members are given, so the model pays only for its one free count: the `internal` weight. A weight of
    one `unit` counts as one edge.
    """
    sent, received = (terms @ graph.arcs.sum(axis=axis) / unit for axis in (1, 0))
    return saving_from_totals(internal / unit, sent, received, float(graph.arcs.sum()) / unit, graph.directed)


def saving_from_totals(internal: Floats, sent: Floats, received: Floats, total: float, directed: bool) -> Floats:
    """`total` counts arcs, so an undirected edge counts twice in it, as it does in `sent` and `received`."""

    def log_factorial(value: Floats | float) -> Floats:
        return np.asarray(gammaln(np.maximum(value, 0) + 1))

    if directed:
        counts = (internal, sent - internal, received - internal, total - sent - received + internal)
        margins = (sent, received, total - sent, total - received)
        gain = log_factorial(total) + sum(map(log_factorial, counts)) - sum(map(log_factorial, margins))
        return np.asarray(gain - np.log(np.maximum(np.minimum.reduce(margins), 0) + 1))
    cut, rest, n_edges = sent - 2 * internal, total - sent, total / 2
    outside = n_edges - internal - cut
    one = log_factorial(total) - log_factorial(n_edges) - n_edges * np.log(2)
    two = log_factorial(sent) + log_factorial(rest) - log_factorial(cut)
    two -= log_factorial(internal) + log_factorial(outside) + (internal + outside) * np.log(2)
    return np.asarray(one - two - np.log(np.maximum(np.minimum(sent, rest), 0) // 2 + 1))


def non_redundant(terms: Sparse, links: Sparse, folds: Floats) -> Mask:
    """Take terms in order, keeping each one that brings at least half of its evidence anew.

    A term lends ln(fold) to each of its edges, and an edge keeps the most that a kept term lent it. So
    a near copy of a kept term goes, while a much denser part of one stays.
    """
    kept: Mask = _keep_new(*wide(terms.indptr, terms.indices, links.indptr, links.indices), links.data, np.log(folds))
    return kept


@kernel
def _keep_new(
    indptr: Ints, members: Ints, link_indptr: Ints, neighbours: Ints, weights: Floats, evidence: Floats
) -> Mask:
    kept = np.zeros(len(evidence), dtype=np.bool_)
    owner, lent = np.full(len(link_indptr) - 1, -1), np.zeros(len(neighbours))
    inner = np.empty(len(neighbours), dtype=np.int64)
    for term in range(len(evidence)):
        for node in members[indptr[term] : indptr[term + 1]]:
            owner[node] = term
        n_inner, total, new = 0, 0.0, 0.0
        for node in members[indptr[term] : indptr[term + 1]]:
            for link in range(link_indptr[node], link_indptr[node + 1]):
                if owner[neighbours[link]] == term:
                    inner[n_inner] = link
                    n_inner += 1
                    total += weights[link]
                    new += weights[link] * max(evidence[term] - lent[link], 0.0)
        kept[term] = new >= total * evidence[term] / 2 > 0
        if kept[term]:
            for link in inner[:n_inner]:
                lent[link] = max(lent[link], evidence[term])
    return kept
