"""Exact quantities for each of many overlapping terms, given as a sparse term-by-node matrix."""

from __future__ import annotations

import numpy as np
from scipy.special import gammaln

from metatest.model.arrays import Floats, Ints, Mask, Sparse, indicator
from metatest.runtime.kernels import kernel
from metatest.stats.null import HELD


def internal_structure(terms: Sparse, links: Sparse) -> tuple[Ints, Ints]:
    """Each term's number of internal edges, and the size of its largest connected part."""
    counts, largest = _structure(*_wide(terms.indptr, terms.indices, links.indptr, links.indices))
    return counts, largest


def _wide(*arrays: Ints) -> list[Ints]:
    return [array.astype(np.int64) for array in arrays]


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
                    a, b = _root(parent, node), _root(parent, other)
                    if a != b:
                        parent[a] = b
                        size[b] += size[a]
                        largest[term] = max(largest[term], size[b])
    return counts, largest


@kernel
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def expected_edges(terms: Sparse, edges: Ints, strata: Ints) -> tuple[Floats, Mask]:
    """Each term's mean internal edges over all shuffles within strata, and whether any can change it."""
    nodes = np.flatnonzero(strata != HELD)
    in_stratum = indicator(nodes, strata[nodes], (len(strata), int(strata.max()) + 1))
    sizes = in_stratum.sum(axis=0).astype(float)
    between = in_stratum.T @ indicator(edges[:, 0], edges[:, 1], (len(strata), len(strata))) @ in_stratum
    shares = ((terms @ in_stratum) / sizes).tocsr()
    spread = shares - shares * shares
    # Within a stratum, the second end is drawn without replacement.
    expected = ((shares @ between) * shares).sum(axis=1) - spread @ (between.diagonal() / np.maximum(sizes - 1, 1))
    return np.where(expected > 1e-12, expected, 0.0), spread.sum(axis=1) > 1e-12


def two_block_saving(internal: Ints, ends: Ints, n_edges: int) -> Floats:
    """The nats saved by a degree-corrected SBM of a term against the rest, over one block.

    Degrees and members are given, so the model pays only for its one free count: the internal edges.
    """
    cut, rest = ends - 2 * internal, 2 * n_edges - ends
    outside = n_edges - internal - cut
    one = gammaln(2 * n_edges + 1) - gammaln(n_edges + 1) - n_edges * np.log(2)
    two = gammaln(ends + 1) + gammaln(rest + 1) - gammaln(cut + 1)
    two -= gammaln(internal + 1) + gammaln(outside + 1) + (internal + outside) * np.log(2)
    return np.asarray(one - two - np.log(np.minimum(ends, rest) // 2 + 1))


def non_redundant(terms: Sparse, links: Sparse, folds: Floats) -> Mask:
    """Take terms in order, keeping each one that brings at least half of its evidence anew.

    A term lends ln(fold) to each of its edges, and an edge keeps the most that a kept term lent it. So
    a near copy of a kept term goes, while a much denser part of one stays.
    """
    kept: Mask = _keep_new(*_wide(terms.indptr, terms.indices, links.indptr, links.indices), np.log(folds))
    return kept


@kernel
def _keep_new(indptr: Ints, members: Ints, link_indptr: Ints, neighbours: Ints, evidence: Floats) -> Mask:
    kept = np.zeros(len(evidence), dtype=np.bool_)
    owner, lent = np.full(len(link_indptr) - 1, -1), np.zeros(len(neighbours))
    own = np.empty(len(neighbours), dtype=np.int64)
    for term in range(len(evidence)):
        for node in members[indptr[term] : indptr[term + 1]]:
            owner[node] = term
        n_own, new = 0, 0.0
        for node in members[indptr[term] : indptr[term + 1]]:
            for link in range(link_indptr[node], link_indptr[node + 1]):
                if owner[neighbours[link]] == term:
                    own[n_own] = link
                    n_own += 1
                    new += max(evidence[term] - lent[link], 0.0)
        kept[term] = new >= n_own * evidence[term] / 2 > 0
        if kept[term]:
            for link in own[:n_own]:
                lent[link] = max(lent[link], evidence[term])
    return kept
