"""Cells of nodes that are about equally well connected, for graphs with direction or weights."""

from __future__ import annotations

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel

_DECIMALS = 9  # strengths that differ only by the order of their sums must tie


def matching_keys(graph: Graph) -> Floats:
    """A row for each node: the log of one plus each kind of degree and strength, in units of the mean weight."""
    keys: list[Ints] = []
    for weights in [None] if graph.weights is None else [None, graph.weights / graph.weights.mean()]:
        sent, received = (np.bincount(ends, weights, graph.n_nodes) for ends in graph.edges.T)
        keys += [sent, received] if graph.directed else [sent + received]
    return np.round(np.log1p(np.column_stack(keys)), _DECIMALS)


@kernel
def split_into_cells(keys: Floats, starts: Ints) -> Ints:
    """Number the cells that result from cutting each run of rows in two, again and again, while that is possible."""
    order, cells = np.arange(len(keys)), np.empty(len(keys), dtype=np.int64)
    pending = [(starts[i], starts[i + 1] if i + 1 < len(starts) else len(keys)) for i in range(len(starts))]
    n_cells = 0
    while pending:
        start, stop = pending.pop()
        key, cut = _widest_cut(keys, order[start:stop])
        if key < 0:
            for position in range(start, stop):
                cells[order[position]] = n_cells
            n_cells += 1
            continue
        middle = start
        for position in range(start, stop):
            if keys[order[position], key] <= cut:
                order[middle], order[position] = order[position], order[middle]
                middle += 1
        pending.append((middle, stop))
        pending.append((start, middle))
    return cells


@kernel
def _widest_cut(keys: Floats, rows: Ints) -> tuple[int, float]:
    """The widest key that can be cut with two rows or more on each side, or -1; and the cut nearest its middle."""
    best_key, best_width, best_cut = -1, 0.0, 0.0
    for key in range(keys.shape[1]):
        lowest, second_lowest, second_highest, highest = np.inf, np.inf, -np.inf, -np.inf
        for row in rows:
            value = keys[row, key]
            lowest, second_lowest = min(lowest, value), min(second_lowest, max(lowest, value))
            highest, second_highest = max(highest, value), max(second_highest, min(highest, value))
        if second_lowest < second_highest and highest - lowest > best_width:
            best_key, best_width = key, highest - lowest
            best_cut = min(max((lowest + highest) / 2, second_lowest), np.nextafter(second_highest, -np.inf))
    return best_key, best_cut
