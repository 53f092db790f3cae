"""Cells of nodes that are about equally well connected, for graphs with direction or weights."""

from __future__ import annotations

import math

import numpy as np

from metatest.model.arrays import Floats, Ints
from metatest.model.graph import Graph
from metatest.runtime.kernels import kernel

_DECIMALS = 9  # strengths that differ only by the order of their sums must tie
# Pairing off the outliers too lets labels that follow strength pass for structure in up to 9% of runs. So a cell spans
# at most the first of these factors, in any key, that leaves enough nodes with a partner. A small network needs every
# pair that it can get: in a connectome of 213 cells, a limit leaves too few to test the cell types at all.
_FACTORS = (1.5, 2, 3, 5, math.inf)
_ENOUGH_NODES = 250


def matching_keys(graph: Graph) -> Floats:
    """A row for each node: the log of one plus each kind of degree and strength, in units of the mean weight."""
    keys: list[Ints] = []
    for weights in [None] if graph.weights is None else [None, graph.weights / graph.weights.mean()]:
        sent, received = (np.bincount(ends, weights, graph.n_nodes) for ends in graph.edges.T)
        keys += [sent, received] if graph.directed else [sent + received]
    return np.round(np.log1p(np.column_stack(keys)), _DECIMALS)


def split_into_cells(keys: Floats, starts: Ints) -> Ints:
    """Number the cells of similar rows within each run of rows. A row that is like no other gets a cell of its own."""
    for factor in _FACTORS:
        cells: Ints = _cut_repeatedly(keys, starts, math.log(factor) + 10 ** (1 - _DECIMALS))
        sizes = np.bincount(cells)
        if sizes[sizes > 1].sum() >= _ENOUGH_NODES:
            break
    return cells


@kernel
def _cut_repeatedly(keys: Floats, starts: Ints, most_width: float) -> Ints:
    order, cells = np.arange(len(keys)), np.empty(len(keys), dtype=np.int64)
    pending = [(starts[i], starts[i + 1] if i + 1 < len(starts) else len(keys)) for i in range(len(starts))]
    n_cells = 0
    while pending:
        start, stop = pending.pop()
        key, cut = _widest_cut(keys, order[start:stop], most_width)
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
def _widest_cut(keys: Floats, rows: Ints, most_width: float) -> tuple[int, float]:
    """A key to cut, or -1, and where.

    It is the widest that can be cut with two rows or more on each side, as near its middle as that allows. Failing
    that, it is the widest of those that exceed `most_width`, at its middle.
    """
    best_key, best_width, best_cut = -1, 0.0, 0.0
    widest_key, widest_width, widest_cut = -1, most_width, 0.0
    for key in range(keys.shape[1]):
        lowest, second_lowest, second_highest, highest = np.inf, np.inf, -np.inf, -np.inf
        for row in rows:
            value = keys[row, key]
            lowest, second_lowest = min(lowest, value), min(second_lowest, max(lowest, value))
            highest, second_highest = max(highest, value), max(second_highest, min(highest, value))
        width, middle = highest - lowest, (lowest + highest) / 2
        if second_lowest < second_highest and width > best_width:
            best_key, best_width = key, width
            best_cut = min(max(middle, second_lowest), np.nextafter(second_highest, -np.inf))
        if width > widest_width:
            widest_key, widest_width, widest_cut = key, width, middle
    return (best_key, best_cut) if best_key >= 0 else (widest_key, widest_cut)
