"""Average precision over all node-term pairs, without listing the pairs that score nothing."""

from __future__ import annotations

import numpy as np

from metatest.model.arrays import Floats, Ints, Mask, Sparse
from metatest.stats.terms import entry_rows


def average_precision(groups: Ints, scores: Floats, listed: Mask, n_listed: Ints, n_pairs: int) -> Floats:
    """For each group of `n_pairs` pairs, `n_listed` of them true. Pairs that are not given tie at a score of zero.

    Tied pairs share the precision at the end of their tie, as in scikit-learn.
    """
    positive = np.flatnonzero(scores > 0)
    order = positive[np.lexsort((-scores[positive], groups[positive]))]
    groups, scores, listed = groups[order], scores[order], listed[order]
    hits = np.append(0, np.cumsum(listed))
    ends = np.flatnonzero((np.diff(scores, append=-1) != 0) | (np.diff(groups, append=-1) != 0)) + 1
    starts = np.searchsorted(groups, groups[ends - 1])
    precision = (hits[ends] - hits[starts]) / (ends - starts)
    total = np.bincount(groups[ends - 1], precision * np.diff(hits[ends], prepend=0), len(n_listed))
    unscored = n_listed - np.bincount(groups, listed, len(n_listed))
    return np.asarray((total + unscored * n_listed / n_pairs) / n_listed)


def precision_by_degree(terms: Sparse, degrees: Ints, judged: Mask) -> tuple[float, Floats]:
    """Overall and for each term, when every pair is scored by its node's degree. Members must all be judged."""
    rows, member_degrees = entry_rows(terms), degrees[terms.indices]
    nodes_as_high = judged.sum() - np.searchsorted(np.sort(degrees[judged]), member_degrees)
    pairs_as_high = terms.nnz - np.searchsorted(np.sort(member_degrees), member_degrees)
    keys = rows * (int(degrees.max()) + 1) + member_degrees
    members_as_high = terms.indptr[1:][rows] - np.searchsorted(np.sort(keys), keys)
    overall = np.mean(pairs_as_high / nodes_as_high) / terms.shape[0]
    return float(overall), np.bincount(rows, members_as_high / nodes_as_high) / np.diff(terms.indptr)
