"""The block-model entropy H of a partition, for one labelling or for many shuffles of it.

With f(x) = x ln x, every model is a sum over pairs of groups plus a sum over groups:

    dc          H = -1/2 sum f(e_rs) + sum K_r ln K_r
    poisson     H = -1/2 sum f(e_rs) + sum K_r ln n_r
    bernoulli   H =  1/2 sum [f(P_rs) - f(e_rs) - f(P_rs - e_rs)]

Pairs without edges add nothing, which keeps a shuffle linear in nodes and edges.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from metatest.model.arrays import UNLABELLED, Floats, Ints, adjacency, degrees, forward_links, induced_edges
from metatest.runtime.kernels import kernel
from metatest.stats.null import HELD, by_stratum, shuffle_in_place

MODELS = ("dc", "poisson", "bernoulli")
DC, POISSON, BERNOULLI = range(3)


@kernel
def pair_term(model: int, ends: int, pairs: float, x_log_x: Floats) -> float:
    """Twice what an ordered pair of groups adds to H."""
    if model != BERNOULLI or ends == 0:
        return -x_log_x[ends]  # type: ignore[no-any-return]
    absent = (pairs - ends) * math.log1p(-(ends / pairs)) if ends < pairs else 0.0
    return ends * math.log(pairs) - x_log_x[ends] - absent  # type: ignore[no-any-return]


@kernel
def group_term(model: int, total: int, size: float, x_log_x: Floats) -> float:
    """What a group with `total` edge ends adds to H."""
    if model == BERNOULLI or total == 0:
        return 0.0
    return x_log_x[total] if model == DC else total * math.log(size)


def x_log_x_table(n_edges: int) -> Floats:
    values = np.arange(2 * n_edges + 1, dtype=float)
    return np.asarray(xlogy(values, values))


@dataclass(frozen=True)
class ShuffledEntropy:
    """A network and its labels, laid out for shuffling.

    Only labelled nodes are kept, sorted by stratum. The unlabelled group never changes, so all that
    matters of it is each node's number of edges into it. `ends` holds that in its upper 32 bits, and the
    node's degree in the lower, so that one addition sums both.
    """

    model: int
    labels: Ints
    first: Ints
    ends: Ints
    owners: Ints
    indptr: Ints
    neighbours: Ints
    sizes: Floats
    x_log_x: Floats
    constant: float
    dense: bool

    @classmethod
    def build(cls, edges: Ints, labels: Ints, strata: Ints, model_name: str) -> ShuffledEntropy:
        model, x_log_x = MODELS.index(model_name), x_log_x_table(len(edges))
        nodes, first = by_stratum(strata)
        inner = induced_edges(edges, nodes, len(labels))
        degree = degrees(edges, len(labels))[nodes]
        outside = degree - degrees(inner, len(nodes))
        sizes = np.append(np.bincount(labels[nodes]), len(labels) - len(nodes)).astype(float)
        total = 2 * len(edges) - int(degree.sum())
        constant = pair_term(model, total - int(outside.sum()), sizes[-1] * (sizes[-1] - 1), x_log_x) / 2
        constant += group_term(model, total, sizes[-1], x_log_x)
        dense = len(sizes) ** 2 <= min(6 * len(inner) + 1000, 2**20)
        # Under its end of higher degree, as a few long rows are quicker than many short ones.
        links = forward_links(inner, -degree) if dense else adjacency(inner, len(nodes))
        # In order of length, the rows end where the processor expects them to.
        owners = np.argsort(np.diff(links.indptr), kind="stable") if dense else np.arange(len(nodes))
        links = links[owners]
        # Unsigned indices spare the kernels a check for negative ones.
        arrays = (labels[nodes], first, owners, links.indptr, links.indices)
        own, starts, rows, indptr, neighbours = (array.astype(np.uint32) for array in arrays)
        ends = (degree + (outside << 32)).astype(np.uint64)
        return cls(model, own, starts, ends, rows, indptr, neighbours, sizes, x_log_x, constant, dense)

    @property
    def work(self) -> int:
        """Roughly the operations in one shuffle."""
        return len(self.neighbours) + 5 * len(self.labels) + 100

    @property
    def tolerance(self) -> float:
        """Rounding moves H by far less than this, so values within it are ties."""
        return 1e-12 * max(float(self.x_log_x[-1]), 1.0)

    def observed(self) -> float:
        # When each node starts its own stratum, a shuffle moves nothing.
        return float(self._run(np.arange(len(self.labels), dtype=np.uint32), 1, 0)[0])

    def sample(self, n_shuffles: int, seed: int) -> Floats:
        return self._run(self.first, n_shuffles, seed)

    def _run(self, first: Ints, n_shuffles: int, seed: int) -> Floats:
        arrays = (self.ends, self.owners, self.indptr, self.neighbours, self.sizes, self.x_log_x)
        values = _sample(self.model, self.dense, self.labels.copy(), first, *arrays, n_shuffles, np.uint64(seed))
        return np.asarray(values + self.constant)


def entropy(edges: Ints, labels: Ints, model: str) -> float:
    """H of one labelling.

    >>> round(entropy(np.array([[0, 1], [2, 3]]), np.array([0, 0, 1, 1]), "bernoulli"), 9)
    0.0
    """
    return ShuffledEntropy.build(edges, labels, np.where(labels == UNLABELLED, HELD, 0), model).observed()


@kernel
def _sample(
    model: int,
    dense: bool,
    labels: Ints,
    first: Ints,
    ends: Ints,
    owners: Ints,
    indptr: Ints,
    neighbours: Ints,
    sizes: Floats,
    x_log_x: Floats,
    n_shuffles: int,
    state: np.uint64,
) -> Floats:
    n_groups = len(sizes) - 1
    copies = 16 if dense and n_groups <= 16 and len(neighbours) > 5000 else 1
    table = np.zeros((n_groups if dense else 1, n_groups * copies), dtype=np.uint32)
    totals = np.zeros((n_groups, 4), dtype=np.uint64)
    values = np.empty(n_shuffles)
    for shuffle in range(n_shuffles):
        state = shuffle_in_place(labels, first, state)
        if dense:
            value = _pairs_by_table(model, labels, owners, indptr, neighbours, sizes, x_log_x, table)
        else:
            value = _pairs_by_row(model, labels, indptr, neighbours, sizes, x_log_x, table[0])
        totals[:] = 0
        for node in range(len(labels)):
            totals[labels[node], node & 3] += ends[node]
        for r in range(n_groups):
            outside, total = divmod(totals[r, 0] + totals[r, 1] + totals[r, 2] + totals[r, 3], np.uint64(2**32))
            value += group_term(model, total, sizes[r], x_log_x)
            value += pair_term(model, outside, sizes[r] * sizes[n_groups], x_log_x)
        values[shuffle] = value
    return values


@kernel
def _pairs_by_table(
    model: int, labels: Ints, owners: Ints, indptr: Ints, neighbours: Ints, sizes: Floats, x_log_x: Floats, table: Ints
) -> float:
    """For few groups: count each edge once into the whole table."""
    table[:] = 0
    if table.shape[1] == len(table):
        _count_edges(labels, owners, indptr, neighbours, table, np.uint64(0))
    else:
        _count_edges(labels, owners, indptr, neighbours, table, np.uint64(4))
        for r in range(len(table)):
            for s in range(len(table)):
                table[r, s] = table[r, 16 * s : 16 * (s + 1)].sum()
    value = 0.0
    for r in range(len(table)):
        value += pair_term(model, 2 * table[r, r], sizes[r] * (sizes[r] - 1), x_log_x) / 2
        for s in range(r):
            value += pair_term(model, table[r, s] + table[s, r], sizes[r] * sizes[s], x_log_x)
    return value


@kernel
def _count_edges(labels: Ints, owners: Ints, indptr: Ints, neighbours: Ints, table: Ints, shift: np.uint64) -> None:
    """Each cell has 2**shift counters, used in turn: with very few cells, adds would wait for each other."""
    turn = (np.uint64(1) << shift) - np.uint64(1)
    for node in range(len(labels)):
        row = table[labels[owners[node]]]
        for link in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
            row[(np.uint64(labels[neighbours[link]]) << shift) + (np.uint64(link) & turn)] += np.uint32(1)


@kernel
def _pairs_by_row(
    model: int, labels: Ints, indptr: Ints, neighbours: Ints, sizes: Floats, x_log_x: Floats, row: Ints
) -> float:
    """For many groups: count one row at a time, and visit only the cells that it touched."""
    head = np.full(len(row), -1, dtype=np.int32)
    following = np.empty(len(labels), dtype=np.int32)
    for node in range(len(labels)):
        following[node], head[labels[node]] = head[labels[node]], node
    touched = np.empty(len(row) + 1, dtype=np.uint32)
    value = 0.0
    for r in range(len(row)):
        n_touched, node = np.uint64(0), head[r]
        while node >= 0:
            for link in range(np.uint64(indptr[node]), np.uint64(indptr[node + 1])):
                s = labels[neighbours[link]]
                touched[n_touched] = s
                n_touched += np.uint64(row[s] == 0)
                row[s] += np.uint32(1)
            node = following[node]
        for s in touched[:n_touched]:
            value += pair_term(model, row[s], sizes[r] * (sizes[s] - (r == s)), x_log_x)
            row[s] = 0
    return value / 2
