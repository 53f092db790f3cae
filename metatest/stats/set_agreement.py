"""Agreement between two families of overlapping sets, each a sparse node-by-set matrix."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import entr

from metatest.model.arrays import Floats, Ints, Mask, Sparse, indicator, sorted_distinct
from metatest.runtime.kernels import kernel

Overlaps: TypeAlias = "sparse.coo_array[Any, tuple[int, int]]"  # the nodes that each pair of sets shares
SET_SCORES = ("omega", "onmi", "mmr", "accuracy")
_PAIRS_A_NODE = 32  # with fewer, visiting a set's pairs costs less than one pass over all the nodes
_MOST_KINDS = 1000  # the table of pairs of kinds must stay small


def set_scores(a: Sparse, b: Sparse) -> tuple[float, float, float, float]:
    """The scores named in SET_SCORES, with `a` as the reference."""
    overlaps = (a.T @ b).tocoo()
    sizes = a.sum(axis=0).astype(float), b.sum(axis=0).astype(float)
    return (
        _omega(a, b),
        _overlapping_nmi(overlaps, *sizes, a.shape[0]),
        _maximum_matching_ratio(overlaps, *sizes),
        _accuracy(overlaps, sizes[0]),
    )


def _omega(a: Sparse, b: Sparse) -> float:
    """The share of node pairs that are together in equally many sets, corrected for chance."""
    both = sparse.hstack([a, b], format="csc")
    is_first = np.arange(both.shape[1]) < a.shape[1]
    large, kinds = _large_sets(both)
    # Pairs are counted wholesale by the large sets that they share, and then corrected for the small ones.
    examples, sizes = np.unique(kinds, return_index=True, return_counts=True)[1:]
    in_large = [both[:, large & side].tocsr()[examples].astype(np.int64) for side in (is_first, ~is_first)]
    together = np.stack([(rows @ rows.T).toarray() for rows in in_large], axis=-1)
    n_pairs = (np.outer(sizes, sizes) - np.diag(sizes)) / 2
    most = int(np.diff(both.tocsr().indptr).max())
    tallies = np.stack([np.bincount(together[..., side].ravel(), n_pairs.ravel(), most + 1) for side in range(2)])
    unequal = n_pairs[together[..., 0] != together[..., 1]].sum()
    by_set = both[:, ~large].sorted_indices()
    by_node = by_set.tocsr()
    arrays = (array.astype(np.int64) for array in (by_node.indptr, by_node.indices, by_set.indptr, by_set.indices))
    unequal += _add_small_sets(*arrays, np.sum(is_first & ~large), kinds, together, tallies)
    if not unequal:
        return 1.0
    pairs = n_pairs.sum()
    return float(1 - unequal / pairs / (1 - tallies[0] @ tallies[1] / pairs**2))


def _large_sets(both: sparse.csc_array[Any]) -> tuple[Mask, Ints]:
    """The sets whose pairs are too many to visit, and each node's kind: the choice of those sets that it is in."""
    n_nodes, sizes = both.shape[0], np.diff(both.indptr).astype(np.int64)
    large, kinds = np.zeros(len(sizes), dtype=bool), np.zeros(n_nodes, dtype=np.int64)
    for column in np.argsort(-sizes, kind="stable"):
        if sizes[column] ** 2 < _PAIRS_A_NODE * n_nodes:
            break
        split = 2 * kinds
        split[both.indices[both.indptr[column] : both.indptr[column + 1]]] += 1
        present = np.bincount(split) > 0
        if present.sum() > _MOST_KINDS:
            break
        large[column], kinds = True, (np.cumsum(present) - 1)[split]
    return large, kinds


@kernel
def _add_small_sets(
    indptr: Ints,
    sets: Ints,
    set_indptr: Ints,
    members: Ints,
    n_first: int,
    kinds: Ints,
    together: Ints,
    tallies: Floats,
) -> int:
    """Move the pairs that share a small set to their true tallies, and return the change in unequal pairs.

    It takes one node at a time, so that no list of pairs is held.
    """
    n = len(indptr) - 1
    shared = np.zeros((n, 2), dtype=np.int32)
    touched = np.empty(n + 1, dtype=np.int64)
    later = set_indptr[:-1].copy()
    change = 0
    for node in range(n):
        n_touched = 0
        for group in sets[indptr[node] : indptr[node + 1]]:
            later[group] += 1
            side = int(group >= n_first)
            for other in members[later[group] : set_indptr[group + 1]]:
                touched[n_touched] = other
                n_touched += shared[other, 0] + shared[other, 1] == 0
                shared[other, side] += 1
        for other in touched[:n_touched]:
            first, second = together[kinds[node], kinds[other], 0], together[kinds[node], kinds[other], 1]
            change += int(first + shared[other, 0] != second + shared[other, 1]) - int(first != second)
            for side, count in enumerate((first, second)):
                tallies[side, count] -= 1
                tallies[side, count + shared[other, side]] += 1
                shared[other, side] = 0
    return change


def _overlapping_nmi(overlaps: Overlaps, sizes_a: Floats, sizes_b: Floats, n: int) -> float:
    """McDaid, Greene and Hurley's version, normalised by the larger entropy."""
    # Disjoint sets can inform each other only if together they cover half of the nodes.
    large_a, large_b = np.flatnonzero(sizes_a >= n / 4), np.flatnonzero(sizes_b >= n / 4)
    keys = [overlaps.row.astype(np.int64) * len(sizes_b) + overlaps.col]
    keys += [row * len(sizes_b) + np.flatnonzero(sizes_a[row] + sizes_b >= n / 2) for row in large_a]
    keys += [np.flatnonzero(sizes_a + sizes_b[column] >= n / 2) * len(sizes_b) + column for column in large_b]
    cells = sorted_distinct(np.concatenate(keys))
    rows, columns = np.divmod(cells, len(sizes_b))
    both = np.zeros(len(cells))
    both[np.searchsorted(cells, keys[0])] = overlaps.data
    x, y = sizes_a[rows], sizes_b[columns]
    agree, differ = entr(both / n) + entr((n - x - y + both) / n), entr((x - both) / n) + entr((y - both) / n)
    entropies = [entr(sizes / n) + entr(1 - sizes / n) for sizes in (sizes_a, sizes_b)]
    shared = np.where(agree >= differ, entropies[0][rows] + entropies[1][columns] - agree - differ, 0)
    information = 0.0
    for side, indices in zip(entropies, (rows, columns), strict=True):
        best = np.zeros(len(side))
        np.maximum.at(best, indices, shared)
        information += best.sum() / 2
    largest = max(side.sum() for side in entropies)
    return float(min(information / largest, 1.0)) if largest else 1.0


def _maximum_matching_ratio(overlaps: Overlaps, sizes_a: Floats, sizes_b: Floats) -> float:
    """Nepusz, Yu and Paccanaro's score: the best one-to-one pairing, over the number of reference sets."""
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    weights = overlaps.data.astype(float) ** 2 / (sizes_a[overlaps.row] * sizes_b[overlaps.col])
    # Each reference set may take a stand-in partner worth nothing, so a full matching always exists.
    each = np.arange(len(sizes_a))
    real = sparse.csr_array((2 - weights, (overlaps.row, overlaps.col)), shape=overlaps.shape)
    costs = sparse.hstack([real, 2.0 * indicator(each, each, (len(each), len(each)))], format="csr")
    return float(np.mean(2 - costs[min_weight_full_bipartite_matching(costs)]))


def _accuracy(overlaps: Overlaps, sizes_a: Floats) -> float:
    """Brohee and van Helden's geometric mean of sensitivity and positive predictive value."""
    if not overlaps.nnz:
        return 0.0
    sensitivity = overlaps.max(axis=1).sum() / sizes_a.sum()
    return math.sqrt(sensitivity * overlaps.max(axis=0).sum() / overlaps.sum())
