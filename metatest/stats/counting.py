"""Counting the edges between groups, for several labellings in one pass."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

from metatest.model.arrays import Floats, Ints
from metatest.runtime.kernels import kernel
from metatest.stats.tallies import LANES, MOST_GROUPS, MOST_NEIGHBOURS, add_counts, shift_words, tally

_MOST_GROUPS_IN_LANES = 100  # with more, the lanes' tables outgrow the processor's cache
_CACHE_LINE = 64


class Rows(NamedTuple):
    """Edges in rows, each under one node, its owner. Weights are floats, or integer ones for a graph without.

    Positions are unsigned, which spares the kernels a check for negative ones.
    """

    owners: Ints
    indptr: Ints
    neighbours: Ints
    weights: Floats

    @classmethod
    def by_source(cls, edges: Ints, weights: Floats, n_nodes: int, directed: bool) -> Rows:
        """Row i holds the arcs from node i."""
        if not directed:
            edges, weights = np.concatenate([edges, edges[:, ::-1]]), np.tile(weights, 2)
        return cls._of(np.arange(n_nodes), edges, weights, n_nodes)

    @classmethod
    def once_each(cls, edges: Ints, weights: Floats, n_nodes: int, directed: bool) -> Rows:
        """An undirected edge goes under its end of higher degree, as a few long rows are quicker than many short."""
        if not directed:
            degrees = np.bincount(edges.ravel(), minlength=n_nodes)
            edges = np.where((degrees[edges[:, 0]] < degrees[edges[:, 1]])[:, None], edges[:, ::-1], edges)
        lengths = np.bincount(edges[:, 0], minlength=n_nodes)
        # In order of length, the rows end where the processor expects them to.
        owners = np.argsort(lengths, kind="stable")
        return cls._of(owners[lengths[owners] > 0], edges, weights, n_nodes)

    @classmethod
    def _of(cls, owners: Ints, edges: Ints, weights: Floats, n_nodes: int) -> Rows:
        from scipy import sparse

        matrix = sparse.csr_array((weights, (edges[:, 0], edges[:, 1])), shape=(n_nodes, n_nodes))[owners]
        indptr, neighbours = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
        return cls(owners.astype(np.uint32), indptr, neighbours, matrix.data)


@kernel
def empty_tables(rows: Rows, n_groups: int) -> Floats:
    """Zeros, for each of the labellings that `count_arcs` takes at once. Rows may be longer than `n_groups`."""
    n_lanes = LANES if n_groups <= _MOST_GROUPS_IN_LANES else 1
    width = n_groups if is_weighted(rows.weights) else max(n_groups, MOST_GROUPS)
    # They start on a cache line, so that no vector straddles two.
    memory = np.zeros(n_lanes * n_groups * width + _CACHE_LINE, dtype=rows.weights.dtype)
    start = -np.int64(memory.ctypes.data) % _CACHE_LINE // memory.itemsize
    return memory[start : start + n_lanes * n_groups * width].reshape(n_lanes, n_groups, width)


@kernel
def count_arcs(rows: Rows, labellings: Ints, tables: Floats) -> None:
    """Add to tables[i, r, s] the edges from an owner in group r to a neighbour in group s, under labelling i."""
    n_lanes, n_groups, width = tables.shape
    if n_lanes == 1:
        _count_one(rows, labellings[0], tables[0])
    elif is_weighted(rows.weights) or width > MOST_GROUPS:
        _count_in_lanes(rows, _side_by_side(labellings), np.uint64(n_groups), tables.ravel())
    else:
        _count_in_vectors(rows, _side_by_side(labellings), n_groups, tables.ravel())


@kernel
def is_weighted(weights: Floats) -> bool:
    """The answer is known when compiling, so the code for the other case falls away."""
    return isinstance(weights.dtype.type(0), float)


@kernel
def _side_by_side(labellings: Ints) -> Ints:
    """A word for each node, with a byte for its label in each lane. Spare lanes repeat the last labelling."""
    words, last = np.empty(labellings.shape[1], dtype=np.uint64), len(labellings) - 1
    for node in range(len(words)):
        word = np.uint64(0)
        for lane in range(LANES):
            word |= np.uint64(labellings[np.uint64(min(lane, last)), node]) << np.uint64(8 * lane)
        words[node] = word
    return words


@kernel
def _count_one(rows: Rows, labels: Ints, table: Floats) -> None:
    owners, indptr, neighbours, weights = rows
    for row in range(len(owners)):
        cells = table[labels[owners[row]]]
        for link in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            cells[labels[neighbours[link]]] += weight_at(weights, link)


@kernel
def weight_at(weights: Floats, link: int) -> float:
    """Integer weights are ones, which need not be loaded."""
    return weights[link] if isinstance(weights.dtype.type(0), float) else np.uint32(1)  # type: ignore[return-value]


@kernel
def _count_in_lanes(rows: Rows, words: Ints, n_groups: np.uint64, cells: Floats) -> None:
    """The lanes share each edge's loads, and their additions do not wait for each other."""
    owners, indptr, neighbours, weights = rows
    labels, lanes = words.view(np.uint8), np.uint64(LANES)
    starts = np.empty(LANES, dtype=np.uint64)
    for row in range(len(owners)):
        for lane in range(lanes):
            starts[lane] = (lane * n_groups + labels[owners[row] * lanes + lane]) * n_groups
        # Unlike the array, a tuple stays in registers.
        row_starts = to_fixed_tuple(starts, LANES)
        for link in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
            neighbour, weight = neighbours[link] * lanes, weight_at(weights, link)
            for lane in range(lanes):
                cells[row_starts[lane] + labels[neighbour + lane]] += weight


@kernel
def _count_in_vectors(rows: Rows, words: Ints, n_groups: int, cells: Ints) -> None:
    owners, indptr, neighbours, _ = rows
    shifts, counts = shift_words(words), np.empty((LANES, MOST_GROUPS), dtype=np.uint8)
    labels = words.view(np.uint8).reshape(-1, LANES)
    for row in range(len(owners)):
        owner, stop = owners[row], np.int64(indptr[row + 1])
        for start in range(np.int64(indptr[row]), stop, MOST_NEIGHBOURS):
            tally(counts, shifts, neighbours, start, min(start + MOST_NEIGHBOURS, stop))
            for lane in range(LANES):
                add_counts(cells, (lane * n_groups + labels[owner, lane]) * MOST_GROUPS, counts, lane)
