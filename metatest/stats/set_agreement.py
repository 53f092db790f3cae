"""Agreement between two families of overlapping sets, each a sparse node-by-set matrix."""

from __future__ import annotations

import math

import numpy as np
from scipy import sparse
from scipy.special import entr

from metatest.model.arrays import Floats, Ints, Sparse, indicator, sorted_distinct
from metatest.runtime.kernels import kernel

SET_SCORES = ("omega", "onmi", "mmr", "accuracy")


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
    both = sparse.hstack([a, b], format="csr")
    by_set = both.tocsc()
    by_set.sort_indices()
    arrays = (both.indptr, both.indices, by_set.indptr, by_set.indices)
    unequal, tallies = _shared_set_tallies(*(array.astype(np.int64) for array in arrays), a.shape[1])
    pairs = a.shape[0] * (a.shape[0] - 1) / 2
    if not unequal:
        return 1.0
    tallies[:, 0] = pairs - tallies[:, 1:].sum(axis=1)
    return float(1 - unequal / pairs / (1 - tallies[0] @ tallies[1] / pairs**2))


@kernel
def _shared_set_tallies(indptr: Ints, sets: Ints, set_indptr: Ints, members: Ints, n_first: int) -> tuple[int, Floats]:
    """Count pairs by their number of shared sets, one node at a time, so that no list of pairs is held."""
    n = len(indptr) - 1
    shared = np.zeros((n, 2), dtype=np.int32)
    touched = np.empty(n + 1, dtype=np.int64)
    tallies = np.zeros((2, np.diff(indptr).max() + 1))
    later = set_indptr[:-1].copy()
    unequal = 0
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
            unequal += shared[other, 0] != shared[other, 1]
            for side in range(2):
                tallies[side, shared[other, side]] += 1
                shared[other, side] = 0
    return unequal, tallies


def _overlapping_nmi(overlaps: Sparse, sizes_a: Floats, sizes_b: Floats, n: int) -> float:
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
    for own, indices in zip(entropies, (rows, columns), strict=True):
        best = np.zeros(len(own))
        np.maximum.at(best, indices, shared)
        information += best.sum() / 2
    largest = max(own.sum() for own in entropies)
    return float(min(information / largest, 1.0)) if largest else 1.0


def _maximum_matching_ratio(overlaps: Sparse, sizes_a: Floats, sizes_b: Floats) -> float:
    """Nepusz, Yu and Paccanaro's score: the best one-to-one pairing, over the number of reference sets."""
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    weights = overlaps.data.astype(float) ** 2 / (sizes_a[overlaps.row] * sizes_b[overlaps.col])
    # Each reference set may take a stand-in partner worth nothing, so a full matching always exists.
    own = np.arange(len(sizes_a))
    real = sparse.csr_array((2 - weights, (overlaps.row, overlaps.col)), shape=overlaps.shape)
    costs = sparse.hstack([real, 2.0 * indicator(own, own, (len(own), len(own)))], format="csr")
    return float(np.mean(2 - costs[min_weight_full_bipartite_matching(costs)]))


def _accuracy(overlaps: Sparse, sizes_a: Floats) -> float:
    """Brohee and van Helden's geometric mean of sensitivity and positive predictive value."""
    if not overlaps.nnz:
        return 0.0
    sensitivity = overlaps.max(axis=1).sum() / sizes_a.sum()
    return math.sqrt(sensitivity * overlaps.max(axis=0).sum() / overlaps.sum())
